#include "geometry/voting/votes_math.h"
#include "gpu/launch/launch_simd.h"

#define RS_VOTING_KERNELS(D)                        \
  RS_SIMD_KERNEL(resurface::kernels::Decompose<D>); \
  RS_SIMD_KERNEL(resurface::kernels::SumVotes<D>);  \
  RS_SIMD_KERNEL(resurface::kernels::SumPulls<D>);

RS_EACH_DIMENSION(RS_VOTING_KERNELS)
