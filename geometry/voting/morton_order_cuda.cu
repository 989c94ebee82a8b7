#include "geometry/voting/morton_order_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_ITEM_KERNEL(resurface::kernels::BoundRuns);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeyPoints);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeyCellsOfPoints);
