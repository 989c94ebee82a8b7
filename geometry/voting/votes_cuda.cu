#include "geometry/voting/structure_math.h"
#include "geometry/voting/votes_math.h"
#include "gpu/launch/launch_cuda.cuh"

#define RS_VOTING_KERNELS(D)                             \
  RS_CUDA_LANE_KERNEL(resurface::kernels::Decompose<D>); \
  RS_CUDA_LANE_KERNEL(resurface::kernels::SumVotes<D>);  \
  RS_CUDA_LANE_KERNEL(resurface::kernels::SumPulls<D>);

RS_EACH_DIMENSION(RS_VOTING_KERNELS)
RS_CUDA_ITEM_KERNEL(resurface::kernels::Compose);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeySites);
RS_CUDA_ITEM_KERNEL(resurface::kernels::BoundBranches);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindNeighbours);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeepLikeliest);
RS_CUDA_ITEM_KERNEL(resurface::kernels::JudgeInliers);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ScaleSaliencies);
RS_CUDA_ITEM_KERNEL(resurface::kernels::TakeLastColumn);
RS_CUDA_ITEM_KERNEL(resurface::kernels::TakeFinerDirections);
RS_CUDA_ITEM_KERNEL(resurface::kernels::InvertOrder);
