// Blobs as extrema of a response over position and scale.
#pragma once

#include <array>

#include "features/features.h"
#include "gpu/atomic.h"
#include "gpu/image.h"

namespace resurface::kernels {

inline constexpr int kMostOctaves = 8;

// Layers of one size, one after another. The response's sign is the Laplacian's.
struct Octave {
  uint32_t first;  // index of its first response among those of all octaves
  int width;
  int height;

  [[nodiscard]] RS_SHARED int layerSize() const { return width * height; }
};

// The quadratic through a response and its neighbours in x, y and scale.
struct PeakFit {
  Mat3f curvature;
  Vec3f offset;  // of the peak from the sample; not finite if there is none
};

RS_SHARED PeakFit fitPeak(const float* centre, const Octave& octave) {
  const auto at = [&](int offset) { return magnitude(centre[offset]); };
  const auto slope = [&](int a) { return (at(a) - at(-a)) * 0.5F; };
  const auto bend = [&](int a) { return at(a) + at(-a) - 2 * at(0); };
  const auto twist = [&](int a, int b) { return (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) * 0.25F; };
  const int row = octave.width;
  const int layer = octave.layerSize();
  const Mat3f curvature{{bend(1), twist(1, row), twist(1, layer)},
                        {twist(1, row), bend(row), twist(row, layer)},
                        {twist(1, layer), twist(row, layer), bend(layer)}};
  return {curvature, -(curvature.inverse() * Vec3f{slope(1), slope(row), slope(layer)})};
}

struct ScaleSample {
  int octave, layer, x, y;
};

struct ResponsePyramid {
  const float* responses;
  std::array<Octave, kMostOctaves> octaves;
  int octaveCount;

  [[nodiscard]] RS_SHARED ScaleSample sampleAt(uint32_t index) const {
    int octave = octaveCount - 1;
    while (index < octaves[octave].first) --octave;
    const Octave& grid = octaves[octave];
    const int offset = static_cast<int>(index - grid.first);
    return {octave, offset / grid.layerSize(), offset % grid.width, offset % grid.layerSize() / grid.width};
  }

  // Column, row and layer within its octave, to a fraction of a sample.
  [[nodiscard]] RS_SHARED Vec3f peakAt(uint32_t index) const {
    const ScaleSample sample = sampleAt(index);
    return Vec3i{sample.x, sample.y, sample.layer}.as<float>() +
           fitPeak(responses + index, octaves[sample.octave]).offset;
  }
};

// 3x3x3 non-maximum suppression in one layer. Keys sort the strongest first, and end in the response's index.
struct FindExtrema {
  const float* responses;
  Octave octave;
  int layer;
  int border;
  float threshold;
  float longestRidge;
  uint64_t* keys;
  uint32_t* count;

  RS_SHARED void operator()(int x, int y) const {
    const uint32_t index = octave.first + layer * octave.layerSize() + (y + border) * octave.width + x + border;
    const float* centre = responses + index;
    const float strength = magnitude(*centre);
    if (strength < threshold || strength <= magnitude(centre[-1]) || strength < magnitude(centre[1])) return;
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      const int offset =
          (neighbour / 9 - 1) * octave.layerSize() + (neighbour / 3 % 3 - 1) * octave.width + neighbour % 3 - 1;
      const float other = magnitude(centre[offset]);
      // Of equal neighbours, the first wins.
      if (offset < 0 ? other >= strength : other > strength) return;
    }
    const auto [curvature, peak] = fitPeak(centre, octave);
    const float determinant = curvature.x.x * curvature.y.y - square(curvature.x.y);
    if (square(curvature.x.x + curvature.y.y) * longestRidge > square(longestRidge + 1) * determinant &&
        longestRidge > 0)
      return;
    if (!(magnitude(peak.x) < 1 && magnitude(peak.y) < 1 && magnitude(peak.z) < 1)) return;
    keys[gpu::fetchAdd(count, 1U)] = static_cast<uint64_t>(~bitCast<uint32_t>(strength)) << 32U | index;
  }
};

// Rewrites keys so that they sort dark blobs first, and then by place, which keeps later reads close together.
struct KeyByKindAndPlace {
  const float* responses;
  const uint64_t* strongestFirst;
  uint64_t* keys;

  RS_SHARED void operator()(uint32_t i) const {
    const auto index = static_cast<uint32_t>(strongestFirst[i]);
    keys[i] = (responses[index] < 0 ? uint64_t{1} << 32U : 0) | index;
  }
};

RS_SHARED int directionBin(const Vec2f& vector, int bins) {
  const float turns = angleOf(vector.y, vector.x) * static_cast<float>(0.5 / kPi) + 0.5F;
  return clampTo(static_cast<int>(turns * static_cast<float>(bins)), 0, bins - 1);
}

// The direction of the longest weighted sum over neighbouring bins of vectors.
template <size_t Bins, size_t Width>
RS_SHARED Vec2f longestWindow(const std::array<Vec2f, Bins>& bins, const std::array<float, Width>& weights) {
  Vec2f longest{1e-6F, 0};
  for (size_t first = 0; first < Bins; ++first) {
    Vec2f sum{0, 0};
    for (size_t k = 0; k < Width; ++k) sum = sum + bins[(first + k) % Bins] * weights[k];
    if (dot(sum, sum) > dot(longest, longest)) longest = sum;
  }
  return longest * (1 / norm(longest));
}

// Takes signed square roots, so that a few strong gradients do not rule the distance, and scales to bytes.
template <size_t N>
RS_SHARED void quantiseDescriptor(const std::array<float, N>& values, int8_t* bytes) {
  float total = 1e-20F;
  for (const float value : values) total += magnitude(value);
  for (size_t i = 0; i < N; ++i) {
    const int level = lesser(roundToInt(sqrtf(magnitude(values[i]) / total) * kDescriptorLength), +kDescriptorBound);
    bytes[i] = static_cast<int8_t>(values[i] < 0 ? -level : level);
  }
}

}  // namespace resurface::kernels
