#include "features/keypoints/sift_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::TakeEverySecond);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::Subtract);
RS_CUDA_ITEM_KERNEL(resurface::kernels::DescribeSift);
