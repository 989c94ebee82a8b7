#include <array>

#include "features/filters/blur_math.h"
#include "gpu/launch/launch_cuda.cuh"

namespace resurface::kernels {
namespace {

using gpu::OneLane;

constexpr int kLargestFusedRadius = 10;  // the registers that a strip's window takes grow with the radius

// A thread walks down four columns, with the rows that it has blurred in registers. So the image is read once
// and written once, in 16-byte pieces where the rows are aligned.
template <int Radius>
struct BlurStrip {
  static constexpr int kWindow = 2 * Radius + 1;
  static constexpr int kApron = (Radius + 3) / 4 * 4;

  ImageView<const float> input;
  ImageView<float> output;
  std::array<float, Radius + 1> weights;
  int stripRows;
  bool aligned;

  __device__ __forceinline__ void blurRow(int x, int y, float* blurred) const {
    const float* row = &input.clamped(0, y);
    float values[4 + 2 * kApron];
    if (aligned && x >= kApron && x + 4 + kApron <= input.width) {
      RS_UNROLL
      for (int i = 0; i < 4 + 2 * kApron; i += 4) {
        const float4 four = __ldg(reinterpret_cast<const float4*>(row + x - kApron + i));
        values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
      }
    } else {
      RS_UNROLL
      for (int i = kApron - Radius; i < 4 + kApron + Radius; ++i)
        values[i] = __ldg(row + clampTo(x - kApron + i, 0, input.width - 1));
    }
    RS_UNROLL
    for (int i = 0; i < 4; ++i)
      blurred[i] = convolveSymmetric<OneLane>(weights, Radius, [&](int k) { return values[kApron + i + k]; });
  }

  __device__ void operator()(int column, int strip) const {
    const int x = 4 * column;
    const int firstRow = strip * stripRows;
    const int endRow = lesser(firstRow + stripRows, input.height);
    float window[kWindow][4];
    RS_UNROLL
    for (int i = 0; i < kWindow - 1; ++i) blurRow(x, firstRow - Radius + i, window[i]);
    for (int top = firstRow; top < endRow; top += kWindow) {
      // Unrolled over one turn of the window, so that every index into it is a constant.
      RS_UNROLL
      for (int phase = 0; phase < kWindow; ++phase) {
        const int y = top + phase;
        if (y >= endRow) return;
        blurRow(x, y + Radius, window[(phase + kWindow - 1) % kWindow]);
        float sums[4];
        RS_UNROLL
        for (int i = 0; i < 4; ++i) {
          sums[i] = convolveSymmetric<OneLane>(weights, Radius,
                                               [&](int k) { return window[(phase + Radius + k) % kWindow][i]; });
        }
        if (aligned) {
          *reinterpret_cast<float4*>(&output(x, y)) = {sums[0], sums[1], sums[2], sums[3]};
        } else {
          RS_UNROLL
          for (int i = 0; i < 4; ++i) {
            if (x + i < output.width) output(x + i, y) = sums[i];
          }
        }
      }
    }
  }
};

// Blurs in one direction, with any radius.
struct BlurAlong {
  ImageView<const float> input;
  ImageView<float> output;
  const float* weights;
  int radius;
  int dx, dy;

  __device__ void operator()(int x, int y) const {
    output(x, y) =
        convolveSymmetric<OneLane>(weights, radius, [&](int k) { return input.clamped(x + k * dx, y + k * dy); });
  }
};

void blurInTwoPasses(const BlurJob& job) {
  const auto [pixels, width, height] = job.input;
  const Buffer<float> weights(Device::Cuda, job.weights);
  const int radius = static_cast<int>(weights.size()) - 1;
  Image<float> rows(Device::Cuda, width, height);
  gpu::detail::launchPixels(width, height, BlurAlong{job.input, rows.view(), weights.data(), radius, 1, 0});
  gpu::detail::launchPixels(width, height, BlurAlong{rows.constView(), job.output, weights.data(), radius, 0, 1});
}

template <int Radius>
void blurWithRadiusFrom(const BlurJob& job) {
  if constexpr (Radius > kLargestFusedRadius) {
    blurInTwoPasses(job);
  } else {
    if (job.weights.size() > Radius + 1) return blurWithRadiusFrom<Radius + 1>(job);
    const auto [pixels, width, height] = job.input;
    const bool aligned =
        width % 4 == 0 && (bitCast<uintptr_t>(pixels) | bitCast<uintptr_t>(job.output.pixels)) % 16 == 0;
    // Long strips blur fewer rows twice; short ones keep more loads in flight. One turn of the window measured best.
    const int stripRows = static_cast<int>(clampTo(int64_t{width} * height >> 18, 4, greater(2 * Radius + 1, 8)));
    BlurStrip<Radius> kernel{job.input, job.output, {}, stripRows, aligned};
    std::copy(job.weights.begin(), job.weights.end(), kernel.weights.begin());
    gpu::detail::launchPixels((width + 3) / 4, (height + stripRows - 1) / stripRows, kernel);
  }
}

}  // namespace

void blurOnCuda(const BlurJob& job) { blurWithRadiusFrom<1>(job); }

}  // namespace resurface::kernels
