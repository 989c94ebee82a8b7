#include "gpu/launch/launch_simd.h"
#include "matching/descriptors/descriptor_matching_math.h"

namespace resurface::kernels {

template <int Words>
using FindNearestPlainly = FindNearest<Words, false>;
template <int Words>
using FindNearestByVnni = FindNearest<Words, true>;

}  // namespace resurface::kernels

RS_SIMD_KERNEL(resurface::kernels::FindNearestPlainly<16>);
RS_SIMD_KERNEL(resurface::kernels::FindNearestPlainly<32>);
RS_SIMD_KERNEL(resurface::kernels::FindNearestByVnni<16>);
RS_SIMD_KERNEL(resurface::kernels::FindNearestByVnni<32>);
