#include "features/surf_math.h"
#include "gpu/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::HessianResponses);
