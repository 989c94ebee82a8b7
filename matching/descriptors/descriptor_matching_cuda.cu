#include "gpu/launch/launch_cuda.cuh"
#include "matching/descriptors/descriptor_matching_math.h"

RS_CUDA_LANE_KERNEL(resurface::kernels::FindNearest<16>);
RS_CUDA_LANE_KERNEL(resurface::kernels::FindNearest<32>);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MergeSlices);
