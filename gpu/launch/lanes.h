// Lane kernels are templates over a type L that says how many items one call handles.
// A GPU thread is OneLane; a CPU thread is SimdLanes (lanes_simd.h). Operators, comparisons and `?:` work on both;
// the rest is below, and this scalar form is the definition that the vector forms must match bit for bit.
#pragma once

#include "gpu/base/linear.h"

namespace resurface::gpu {

struct OneLane {
  static constexpr int kCount = 1;
  using Float = float;
  using Int = int32_t;
  using Bits = uint32_t;
  using Mask = bool;

  static RS_SHARED Int laneIndex() { return 0; }
  static RS_SHARED Float all(float value) { return value; }
  static RS_SHARED bool any(Mask mask) { return mask; }
  static RS_SHARED Float toFloat(Int value) { return static_cast<float>(value); }
  // Rounds towards zero. The value must fit: devices disagree on what overflow gives.
  static RS_SHARED Int toInt(Float value) { return static_cast<int32_t>(value); }
  static RS_SHARED Float sqrt(Float value) { return sqrtf(value); }
  static RS_SHARED Float fma(Float a, Float b, Float c) { return fmaf(a, b, c); }

  // The 32-bit word at `index`, counted in words from `base`.
  static RS_SHARED Int gatherInt(const void* base, Int index) { return static_cast<const int32_t*>(base)[index]; }
  static RS_SHARED Float gatherFloat(const void* base, Int index) { return static_cast<const float*>(base)[index]; }

  template <class Value>
  static RS_SHARED void scatter(void* base, Int index, Value value, Mask mask) {
    if (mask) static_cast<Value*>(base)[index] = value;
  }

  // sum + four unsigned bytes times four signed bytes. Each two neighbouring products must add up within 16 bits.
  static RS_SHARED Int dotBytes(Int unsignedBytes, int32_t signedBytes, Int sum) {
    for (int shift = 0; shift < 32; shift += 8) {
      sum += ((unsignedBytes >> shift) & 255) * static_cast<int8_t>(signedBytes >> shift);
    }
    return sum;
  }

  // Bilinear sample, times 255 * 255, of an image whose words hold a pixel's 2x2 neighbourhood as signed bytes.
  // `position` is x (low half) and y (high half) in 8.8 fixed point, from the word `origin`; stride < 32768.
  static RS_SHARED Int sampleQuads(const int32_t* quads, int stride, Int origin, Int position) {
    const int32_t quad = quads[origin + (position >> 24) * stride + ((position >> 8) & 255)];
    const int32_t right = position & 255;
    const int32_t down = (position >> 16) & 255;
#ifdef __CUDA_ARCH__
    const int32_t weights = 255 + right * 65535;
    const int32_t top = __dp2a_lo(weights, quad, 0);
    const int32_t bottom = __dp2a_hi(weights, quad, 0);
#else
    const int32_t top = (255 - right) * static_cast<int8_t>(quad) + right * static_cast<int8_t>(quad >> 8);
    const int32_t bottom = (255 - right) * static_cast<int8_t>(quad >> 16) + right * (quad >> 24);
#endif
    return top * (255 - down) + bottom * down;
  }
};

// The same value in every lane.
template <class L>
RS_SHARED Vec3<typename L::Float> broadcast(const Vec3f& v) {
  return {L::all(v.x), L::all(v.y), L::all(v.z)};
}

template <class L>
RS_SHARED Vec3<typename L::Float> gatherVec3(const void* base, typename L::Int index) {
  return {L::gatherFloat(base, index), L::gatherFloat(base, index + 1), L::gatherFloat(base, index + 2)};
}

template <class L>
RS_SHARED void scatterVec3(void* base, typename L::Int index, const Vec3<typename L::Float>& v, typename L::Mask mask) {
  L::scatter(base, index, v.x, mask);
  L::scatter(base, index + 1, v.y, mask);
  L::scatter(base, index + 2, v.z, mask);
}

}  // namespace resurface::gpu
