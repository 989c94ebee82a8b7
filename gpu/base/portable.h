// What code shared by the host and the GPU needs from its compiler.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define RS_SHARED __host__ __device__ __forceinline__
#else
#define RS_SHARED __attribute__((always_inline)) inline
#endif

// Small arrays stay in registers only if the loops that index them are unrolled.
#if defined(__CUDA_ARCH__)
#define RS_UNROLL _Pragma("unroll")
#define RS_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define RS_UNROLL
#define RS_NO_UNROLL
#else
#define RS_UNROLL _Pragma("GCC unroll 64")
#define RS_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace resurface {

inline constexpr bool kHasCuda = RESURFACE_HAS_CUDA != 0;

template <class To, class From>
RS_SHARED To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

RS_SHARED int countBits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

// The position of the highest set bit. There must be one.
RS_SHARED int highestBit(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(bits);
#else
  return 63 - __builtin_clzll(bits);
#endif
}

}  // namespace resurface
