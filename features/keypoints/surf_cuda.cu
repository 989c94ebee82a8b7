#include "features/keypoints/surf_math.h"
#include "gpu/launch/team_cuda.cuh"

RS_CUDA_LANE_KERNEL(resurface::kernels::HessianResponses);
RS_CUDA_TEAM_KERNEL(resurface::kernels::DescribeSurf);
