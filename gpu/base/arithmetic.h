// Elementary functions built from +, -, *, / and sqrt alone, which round alike on every device.
// libm's and CUDA's own differ in the last bit.
#pragma once

#include <cmath>
#include <type_traits>

#include "gpu/base/portable.h"

namespace resurface {

inline constexpr double kPi = 3.14159265358979323846;

// These five take numbers or SIMD vectors. Given a NaN, lesser and greater return their second argument.
template <class T>
RS_SHARED T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
RS_SHARED T greater(T a, T b) {
  return a > b ? a : b;
}

// A NaN becomes `low`, so the result is always safe to convert to an integer.
template <class T, class Bound>
RS_SHARED T clampTo(T value, Bound low, Bound high) {
  return lesser(greater(value, T{} + low), T{} + high);
}

template <class T>
RS_SHARED T magnitude(T value) {
  // For sm_90, nvcc 13.0 gets the greater of several whole numbers' greater(value, -value) wrong.
  if constexpr (std::is_integral_v<T>) {
    return std::abs(value);
  } else {
    return greater(value, -value);
  }
}

template <class T>
RS_SHARED T square(T value) {
  return value * value;
}

RS_SHARED int roundToInt(float value) { return static_cast<int>(floorf(value + 0.5F)); }

// Rounds to so many bits after the leading one. Bits that hold only noise would not compress in the stage cache.
template <int Bits>
RS_SHARED float withPrecision(float value) {
  constexpr uint32_t kUnit = 1U << (23 - Bits);
  return bitCast<float>((bitCast<uint32_t>(value) + kUnit / 2) & ~(kUnit - 1));
}

// exp(-x) for x >= 0, to 1e-5; from x = 16 on it stays at exp(-16). Takes a float or a SIMD vector.
template <class T>
RS_SHARED T decay(T x) {
  const T y = lesser(x, T{} + 16.0F) * -0.0625F;
  T value = y * (1.0F / 5040) + 1.0F / 720;
  value = (((((value * y + 1.0F / 120) * y + 1.0F / 24) * y + 1.0F / 6) * y + 0.5F) * y + 1.0F) * y + 1.0F;
  return square(square(square(square(value))));
}

// atan2, to within the type's rounding.
template <class T>
RS_SHARED T angleOf(T y, T x) {
  const T large = greater(magnitude(x), magnitude(y));
  if (large == 0) return 0;
  const T ratio = lesser(magnitude(x), magnitude(y)) / large;
  const bool shifted = ratio > static_cast<T>(0.4142135623730951);  // tan(pi / 8)
  const T t = shifted ? (ratio - 1) / (ratio + 1) : ratio;
  constexpr int kTerms = sizeof(T) == 4 ? 8 : 20;
  T series = 0;
  RS_UNROLL
  for (int k = kTerms - 1; k >= 0; --k) series = static_cast<T>(1) / static_cast<T>(2 * k + 1) - t * t * series;
  T angle = t * series + static_cast<T>(shifted ? kPi / 4 : 0);
  if (magnitude(y) > magnitude(x)) angle = static_cast<T>(kPi / 2) - angle;
  if (x < 0) angle = static_cast<T>(kPi) - angle;
  return y < 0 ? -angle : angle;
}

struct SineCosine {
  double sine, cosine;
};

RS_SHARED SineCosine sineCosine(double angle) {
  const double turns = floor(angle / (2 * kPi) + 0.5);
  const double half = (angle - turns * 2 * kPi) / 2;
  double sine = 1;
  double cosine = 1;
  for (int k = 12; k >= 1; --k) {
    sine = 1 - sine * half * half / ((2 * k) * (2 * k + 1));
    cosine = 1 - cosine * half * half / ((2 * k - 1) * (2 * k));
  }
  sine *= half;
  return {2 * sine * cosine, (cosine - sine) * (cosine + sine)};
}

RS_SHARED constexpr double radians(double degrees) { return degrees * (kPi / 180); }

// The natural logarithm of a positive number.
inline double logarithm(double value) {
  int exponent = 0;
  const double mantissa = std::frexp(value, &exponent);
  const double t = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int k = 17; k >= 0; --k) series = 1.0 / (2 * k + 1) + t * t * series;
  return 2 * t * series + exponent * 0.6931471805599453;
}

inline double exponential(double value) {
  const double doublings = std::floor(clampTo(value, -700.0, 700.0) / 0.6931471805599453 + 0.5);
  const double rest = value - doublings * 0.6931471805599453;
  double series = 1;
  for (int k = 14; k >= 1; --k) series = 1 + series * rest / k;
  return std::ldexp(series, static_cast<int>(doublings));
}

// Scrambles 32 bits (Wellons's "lowbias32" constants). Takes a uint32_t or a SIMD vector of them.
template <class T>
RS_SHARED T mixBits(T bits) {
  bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15U)) * 0x846ca68bU;
  return bits ^ (bits >> 16U);
}

// Random numbers as a function of seed, item and step, so that no order of evaluation can change them.
class Random {
 public:
  RS_SHARED explicit Random(uint32_t seed, uint32_t item = 0) : key_(mixBits(mixBits(seed + 0x9e3779b9U) + item)) {}

  RS_SHARED uint32_t bits() { return mixBits(key_ ^ mixBits(++step_)); }
  RS_SHARED int below(size_t limit) { return static_cast<int>((static_cast<uint64_t>(bits()) * limit) >> 32U); }
  RS_SHARED double uniform(double low = 0, double high = 1) { return low + (high - low) * (bits() * 0x1p-32); }

 private:
  uint32_t key_;
  uint32_t step_ = 0;
};

}  // namespace resurface
