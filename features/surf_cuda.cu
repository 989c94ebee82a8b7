#include "features/surf_math.h"
#include "gpu/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::HessianResponse);
RS_CUDA_ITEM_KERNEL(resurface::kernels::DescribeSurf);
