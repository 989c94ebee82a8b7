#include "densify/graphcut/tile_push_relabel_math.h"
#include "gpu/launch/crew_cuda.cuh"

#define RS_TILE_KERNEL(N) RS_CUDA_CREW_KERNEL(resurface::kernels::TilePushRelabel<N>);

RS_EACH_CONNECTIVITY(RS_TILE_KERNEL)
