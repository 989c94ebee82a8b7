#include "densify/graphcut/max_flow_math.h"
#include "gpu/launch_cuda.cuh"

RS_CUDA_ITEM_KERNEL(resurface::kernels::FindOpposites);
RS_CUDA_ITEM_KERNEL(resurface::kernels::StartSearch);
RS_CUDA_ITEM_KERNEL(resurface::kernels::WidenSearch);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ListActive);
RS_CUDA_ITEM_KERNEL(resurface::kernels::Push);
RS_CUDA_ITEM_KERNEL(resurface::kernels::Relabel);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MarkSinkSide);
