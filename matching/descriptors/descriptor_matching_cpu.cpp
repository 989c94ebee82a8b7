#include "gpu/launch/launch_simd.h"
#include "matching/descriptors/descriptor_matching_math.h"

RS_SIMD_KERNEL(resurface::kernels::FindNearest<16>);
RS_SIMD_KERNEL(resurface::kernels::FindNearest<32>);
