#include "features/filters/grey_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::ToGrey);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::Halve);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ToFloats);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ToBytes);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::EnlargeTwice);
