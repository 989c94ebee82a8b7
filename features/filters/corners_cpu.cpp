#include "features/filters/corners_math.h"
#include "gpu/launch/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::AddGradientProducts);
