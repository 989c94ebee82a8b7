#include "densify/depth/enclosed_planes_math.h"
#include "gpu/launch/launch_simd.h"

RS_SIMD_KERNEL(resurface::kernels::FitEnclosedPlanes);
