#include "features/surf_math.h"
#include "gpu/team_cuda.cuh"

RS_CUDA_LANE_KERNEL(resurface::kernels::HessianResponses);
RS_CUDA_TEAM_KERNEL(resurface::kernels::DescribeSurf);
