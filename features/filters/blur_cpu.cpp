#include "features/filters/blur_math.h"
#include "gpu/launch/lanes_simd.h"

namespace resurface::kernels {
namespace {

using L = gpu::SimdLanes;

// Four vectors side by side, so that four chains of multiply-adds overlap.
struct FourVectors {
  static constexpr int kCount = 4 * L::kCount;

  struct Float {
    L::Float a, b, c, d;

    RS_SHARED Float operator+(const Float& other) const { return {a + other.a, b + other.b, c + other.c, d + other.d}; }
    RS_SHARED Float operator*(float factor) const { return {a * factor, b * factor, c * factor, d * factor}; }
  };

  static RS_SHARED L::Float all(float value) { return L::all(value); }
  static RS_SHARED Float fma(const Float& x, L::Float factor, const Float& y) {
    return {L::fma(x.a, factor, y.a), L::fma(x.b, factor, y.b), L::fma(x.c, factor, y.c), L::fma(x.d, factor, y.d)};
  }
  static RS_SHARED Float load(const float* first) {
    return {L::load(first), L::load(first + L::kCount), L::load(first + 2 * L::kCount), L::load(first + 3 * L::kCount)};
  }
  static RS_SHARED void store(float* first, const Float& x) {
    L::store(first, x.a);
    L::store(first + L::kCount, x.b);
    L::store(first + 2 * L::kCount, x.c);
    L::store(first + 3 * L::kCount, x.d);
  }
};

// at(k) is where the values k steps from the centre start.
template <class At>
RS_SHARED void convolveLine(std::span<const float> weights, int width, const At& at, float* output) {
  const int radius = static_cast<int>(weights.size()) - 1;
  if (width < FourVectors::kCount) {
    for (int x = 0; x < width; ++x)
      output[x] = convolveSymmetric<gpu::OneLane>(weights, radius, [&](int k) { return at(k)[x]; });
    return;
  }
  for (int next = 0; next < width; next += FourVectors::kCount) {
    const int x = lesser(next, width - FourVectors::kCount);
    FourVectors::store(output + x, convolveSymmetric<FourVectors>(weights, radius,
                                                                  [&](int k) { return FourVectors::load(at(k) + x); }));
  }
}

}  // namespace

// Rows are blurred into a ring that stays in the cache, and the columns from there.
template <>
__attribute__((flatten)) void blurRows<L::kSet>(const BlurJob& job, int firstRow, int endRow) {
  const ImageView<const float> input = job.input;
  const std::span<const float> weights = job.weights;
  const int radius = static_cast<int>(weights.size()) - 1;
  const int ringRows = lesser(2 * radius + 1, input.height);
  const size_t stride = (input.width | 15) + 17;  // not a power of two, which would put the rows in one cache set
  Buffer<float> ring(Device::Cpu, stride * ringRows);
  Buffer<float> padded(Device::Cpu, input.width + 2 * radius);
  Buffer<const float*> rows(Device::Cpu, 2 * radius + 1);
  float* line = padded.data() + radius;
  const float** centre = rows.data() + radius;
  int nextInputRow = greater(firstRow - radius, 0);
  for (int y = firstRow; y < endRow; ++y) {
    for (; nextInputRow <= lesser(y + radius, input.height - 1); ++nextInputRow) {
      memcpy(line, &input(0, nextInputRow), input.width * sizeof(float));
      for (int k = 1; k <= radius; ++k) {
        line[-k] = line[0];
        line[input.width - 1 + k] = line[input.width - 1];
      }
      convolveLine(
          weights, input.width, [&](int k) { return line + k; }, ring.data() + nextInputRow % ringRows * stride);
    }
    for (int k = -radius; k <= radius; ++k)
      centre[k] = ring.data() + clampTo(y + k, 0, input.height - 1) % ringRows * stride;
    convolveLine(
        weights, input.width, [&](int k) { return centre[k]; }, &job.output(0, y));
  }
}

}  // namespace resurface::kernels
