// OneLane's operations (lanes.h) on the widest vectors that this file is compiled for.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include "gpu/launch/device.h"
#include "gpu/launch/lanes.h"

#if defined(__AVX512BW__)
#define RS_LANE_COUNT 16
#define RS_INSTRUCTION_SET Avx512
#define RS_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define RS_LANE_COUNT 8
#define RS_INSTRUCTION_SET Avx2
#define RS_INTRINSIC(name) _mm256_##name
#else
#define RS_LANE_COUNT 4
#define RS_INSTRUCTION_SET Baseline
#define RS_INTRINSIC(name) _mm_##name
#endif

namespace resurface::gpu {
inline namespace RS_INSTRUCTION_SET {

struct SimdLanes {
  static constexpr InstructionSet kSet = InstructionSet::RS_INSTRUCTION_SET;
  static constexpr int kCount = RS_LANE_COUNT;
  using Float = float __attribute__((vector_size(4 * kCount)));
  using Int = int32_t __attribute__((vector_size(4 * kCount)));
  using Bits = uint32_t __attribute__((vector_size(4 * kCount)));
  using Mask = Int;

  static RS_SHARED Int laneIndex() {
    Int index{};
    for (int lane = 0; lane < kCount; ++lane) index[lane] = lane;
    return index;
  }
#ifdef __aarch64__
  static RS_SHARED Float all(float value) { return vdupq_n_f32(value); }
  static RS_SHARED Float load(const float* first) { return vld1q_f32(first); }
  static RS_SHARED void store(float* first, Float values) { vst1q_f32(first, values); }
#else
  static RS_SHARED Float all(float value) { return RS_INTRINSIC(set1_ps)(value); }
  static RS_SHARED Float load(const float* first) { return RS_INTRINSIC(loadu_ps)(first); }
  static RS_SHARED void store(float* first, Float values) { RS_INTRINSIC(storeu_ps)(first, values); }
#endif
  static RS_SHARED Float toFloat(Int value) { return __builtin_convertvector(value, Float); }
  static RS_SHARED Int toInt(Float value) { return __builtin_convertvector(value, Int); }

  static RS_SHARED Float sqrt(Float value) {
#if RS_LANE_COUNT == 16
    return _mm512_maskz_sqrt_ps(0xffff, value);
#elif defined(__aarch64__)
    return vsqrtq_f32(value);
#else
    return RS_INTRINSIC(sqrt_ps)(value);
#endif
  }

  static RS_SHARED bool any(Mask mask) {
#if RS_LANE_COUNT == 16
    return _mm512_movepi32_mask(raw(mask)) != 0;
#elif defined(__aarch64__)
    return vminvq_s32(mask) < 0;
#else
    return RS_INTRINSIC(movemask_ps)(bitCast<Float>(mask)) != 0;
#endif
  }

  static RS_SHARED Int gatherInt(const void* base, Int index) {
#if RS_LANE_COUNT == 16
    return bitCast<Int>(_mm512_mask_i32gather_epi32(Raw{}, 0xffff, raw(index), base, 4));
#elif RS_LANE_COUNT == 8
    return bitCast<Int>(_mm256_i32gather_epi32(static_cast<const int*>(base), raw(index), 4));
#else
    Int words{};
    for (int lane = 0; lane < kCount; ++lane) {
      int32_t word = 0;
      memcpy(&word, static_cast<const int32_t*>(base) + index[lane], 4);
      words[lane] = word;
    }
    return words;
#endif
  }
  static RS_SHARED Float gatherFloat(const void* base, Int index) { return bitCast<Float>(gatherInt(base, index)); }

  // Asks for the words of a later gather. OneLane has none of this, since a GPU hides the wait behind other threads.
  static RS_SHARED void prefetch(const void* base, Int index) {
    for (int lane = 0; lane < kCount; ++lane) __builtin_prefetch(static_cast<const int32_t*>(base) + index[lane]);
  }

  template <class Value>
  static RS_SHARED void scatter(void* base, Int index, Value value, Mask mask) {
    for (int lane = 0; lane < kCount; ++lane) {
      const auto word = value[lane];
      if (mask[lane] != 0) memcpy(static_cast<int32_t*>(base) + index[lane], &word, 4);
    }
  }

#if RS_LANE_COUNT > 4
  static RS_SHARED Float fma(Float a, Float b, Float c) { return RS_INTRINSIC(fmadd_ps)(a, b, c); }

  static RS_SHARED Int dotBytes(Int unsignedBytes, int32_t signedBytes, Int sum) {
    const Raw pairs = RS_INTRINSIC(maddubs_epi16)(raw(unsignedBytes), raw(Int{} + signedBytes));
    return sum + bitCast<Int>(RS_INTRINSIC(madd_epi16)(pairs, raw(Int{} + 0x10001)));
  }

  static RS_SHARED Int sampleQuads(const int32_t* quads, int stride, Int origin, Int position) {
    const Raw whole = RS_INTRINSIC(srli_epi16)(raw(position), 8);
    const Raw offset = RS_INTRINSIC(madd_epi16)(whole, raw(Int{} + (stride * 65536 + 1)));
    const Int quad = gatherInt(quads, origin + bitCast<Int>(offset));
    // Spread each fraction over its word; 255 - f is f with its bits flipped.
    const Int firstByte = (laneIndex() & 3) * 4;
    const Int across = shuffleBytes(position, firstByte * 0x01010101) ^ 0x00ff00ff;
    const Int down = shuffleBytes(position, ((firstByte + 2) * 0x00010001) | ~0x7fff7fff) ^ 0xff;
    const Raw rows = RS_INTRINSIC(maddubs_epi16)(raw(across), raw(quad));
    return bitCast<Int>(RS_INTRINSIC(madd_epi16)(rows, raw(down)));
  }
#elif defined(__aarch64__)
  static RS_SHARED Float fma(Float a, Float b, Float c) { return vfmaq_f32(c, a, b); }

  static RS_SHARED Int dotBytes(Int unsignedBytes, int32_t signedBytes, Int sum) {
    const auto bytes = bitCast<uint8x16_t>(unsignedBytes);
    const int16x8_t factors = vmovl_s8(bitCast<int8x8_t>(vdup_n_s32(signedBytes)));
    const int16x8_t low = bitCast<int16x8_t>(vmovl_u8(vget_low_u8(bytes))) * factors;
    const int16x8_t high = bitCast<int16x8_t>(vmovl_high_u8(bytes)) * factors;
    return vpadalq_s16(sum, vpaddq_s16(low, high));
  }

  static RS_SHARED Int sampleQuads(const int32_t* quads, int stride, Int origin, Int position) {
    const Int quad = gatherInt(quads, origin + (position >> 24) * stride + ((position >> 8) & 255));
    const auto pixel = [&](int index) { return bitCast<Int>(bitCast<Bits>(quad) << (24 - 8 * index)) >> 24; };
    const Int right = position & 255;
    const Int down = (position >> 16) & 255;
    const Int top = (255 - right) * pixel(0) + right * pixel(1);
    const Int bottom = (255 - right) * pixel(2) + right * pixel(3);
    return top * (255 - down) + bottom * down;
  }
#else
  static RS_SHARED Float fma(Float a, Float b, Float c) {
    for (int lane = 0; lane < kCount; ++lane) c[lane] = OneLane::fma(a[lane], b[lane], c[lane]);
    return c;
  }

  static RS_SHARED Int dotBytes(Int unsignedBytes, int32_t signedBytes, Int sum) {
    for (int lane = 0; lane < kCount; ++lane) {
      sum[lane] = OneLane::dotBytes(unsignedBytes[lane], signedBytes, sum[lane]);
    }
    return sum;
  }

  static RS_SHARED Int sampleQuads(const int32_t* quads, int stride, Int origin, Int position) {
    Int samples{};
    for (int lane = 0; lane < kCount; ++lane) {
      samples[lane] = OneLane::sampleQuads(quads, stride, origin[lane], position[lane]);
    }
    return samples;
  }
#endif

 private:
  using Raw = long long __attribute__((vector_size(4 * kCount)));
  static RS_SHARED Raw raw(Int value) { return bitCast<Raw>(value); }
#if RS_LANE_COUNT > 4
  static RS_SHARED Int shuffleBytes(Int value, Int order) {
    return bitCast<Int>(RS_INTRINSIC(shuffle_epi8)(raw(value), raw(order)));
  }
#endif
};

}  // namespace RS_INSTRUCTION_SET
}  // namespace resurface::gpu
