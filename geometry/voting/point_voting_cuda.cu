#include "geometry/voting/point_voting_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_LANE_KERNEL(resurface::kernels::CollectVotes);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagOwnedPoints);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeyByFootprint);
RS_CUDA_ITEM_KERNEL(resurface::kernels::RoundPoints);
