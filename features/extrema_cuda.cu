#include "features/extrema_math.h"
#include "gpu/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::FindExtrema);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeyByKindAndPlace);
