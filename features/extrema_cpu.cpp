#include "features/extrema_math.h"
#include "gpu/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::FindExtrema);
