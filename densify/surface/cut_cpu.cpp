#include "densify/surface/cut_math.h"
#include "gpu/launch/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::CountSights);
