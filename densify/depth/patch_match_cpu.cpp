#include "densify/depth/patch_match_math.h"
#include "gpu/launch/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::ChooseSources);
RS_SIMD_KERNEL(resurface::kernels::SweepPlanes);
