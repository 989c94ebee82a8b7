// Blobs as extrema in scale space: non-maximum suppression, a quadratic fit for sub-pixel position and scale, and the
// rejection of edge responses (Lowe 2004). The helpers that both descriptors use follow.
#pragma once

#include <array>

#include "features/keypoints/features.h"
#include "gpu/base/atomic.h"
#include "gpu/launch/lane_rows.h"

namespace resurface::kernels {

inline constexpr int kMaxOctaves = 8;
inline constexpr int kMaxLayers = 5;

// Layers of one size, one after another. The response's sign is the Laplacian's.
struct Octave {
  uint32_t first;  // index of its first response among those of all octaves
  int width;
  int height;

  [[nodiscard]] RS_SHARED int layerSize() const { return width * height; }
};

// The second-order Taylor expansion of the response in x, y and scale, from finite differences.
struct PeakFit {
  Mat3f hessian;
  Vec3f offset;  // of the peak from the sample; not finite if there is none
};

RS_SHARED PeakFit fitPeak(const float* centre, const Octave& octave) {
  const auto at = [&](int offset) { return magnitude(centre[offset]); };
  const auto derivative = [&](int a) { return (at(a) - at(-a)) * 0.5F; };
  const auto secondDerivative = [&](int a) { return at(a) + at(-a) - 2 * at(0); };
  const auto mixedDerivative = [&](int a, int b) { return (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) * 0.25F; };
  const int row = octave.width;
  const int layer = octave.layerSize();
  const Mat3f hessian{{secondDerivative(1), mixedDerivative(1, row), mixedDerivative(1, layer)},
                      {mixedDerivative(1, row), secondDerivative(row), mixedDerivative(row, layer)},
                      {mixedDerivative(1, layer), mixedDerivative(row, layer), secondDerivative(layer)}};
  return {hessian, -(hessian.inverse() * Vec3f{derivative(1), derivative(row), derivative(layer)})};
}

struct ScaleSample {
  int octave, layer, x, y;
};

struct ResponsePyramid {
  float* responses;
  std::array<Octave, kMaxOctaves> octaves;
  int octaveCount;
  int layerCount;
  int layerRows;  // the heights of all octaves together, so that one launch can cover them

  [[nodiscard]] RS_SHARED ImageView<float> layer(int octave, int index) const {
    const Octave& grid = octaves[octave];
    return {responses + grid.first + static_cast<size_t>(index) * grid.layerSize(), grid.width, grid.height};
  }

  // Turns one of layerRows into a row of the octave that it returns.
  RS_SHARED int octaveOfRow(int& row) const {
    int octave = 0;
    for (; row >= octaves[octave].height; ++octave) row -= octaves[octave].height;
    return octave;
  }

  [[nodiscard]] RS_SHARED ScaleSample sampleAt(uint32_t index) const {
    int octave = octaveCount - 1;
    while (index < octaves[octave].first) --octave;
    const Octave& grid = octaves[octave];
    const int offset = static_cast<int>(index - grid.first);
    return {octave, offset / grid.layerSize(), offset % grid.width, offset % grid.layerSize() / grid.width};
  }

  // Returns the peak's column, row and layer within its octave, to a fraction of a sample.
  [[nodiscard]] RS_SHARED Vec3f peakAt(uint32_t index) const {
    const ScaleSample sample = sampleAt(index);
    return Vec3i{sample.x, sample.y, sample.layer}.as<float>() +
           fitPeak(responses + index, octaves[sample.octave]).offset;
  }
};

struct ExtremumCriteria {
  // How far inside each layer to search, at least 1. The first and last layers are not searched.
  std::array<std::array<int, kMaxLayers>, kMaxOctaves> borders;
  float threshold;
  float maxCurvatureRatio;  // between the principal curvatures, which rejects edges; 0 for no limit
};

// 3x3x3 non-maximum suppression. Keys sort the strongest first, and end in the response's index.
struct FindExtrema {
  ResponsePyramid pyramid;
  ExtremumCriteria criteria;
  uint64_t* keys;
  uint32_t* count;

  template <class L>
  RS_SHARED void run(int x, int y) const {
    using Float = typename L::Float;
    const int octave = pyramid.octaveOfRow(y);
    const Octave& grid = pyramid.octaves[octave];
    for (int layer = 1; layer + 1 < pyramid.layerCount; ++layer) {
      const int border = criteria.borders[octave][layer];
      if (y < border || y >= grid.height - border || x + L::kCount <= border || x >= grid.width - border) continue;
      const float* centre = &pyramid.layer(octave, layer)(x, y);
      const auto at = [&](int offset) { return magnitude(gpu::loadLanes<Float>(centre + offset)); };
      const auto maxOfThree = [&](int offset) { return greater(greater(at(offset - 1), at(offset)), at(offset + 1)); };
      const auto maxOfNine = [&](int offset) {
        return greater(greater(maxOfThree(offset - grid.width), maxOfThree(offset)), maxOfThree(offset + grid.width));
      };
      // Of equal neighbours, the first wins.
      const Float strength = at(0);
      typename L::Mask wins = (L::laneIndex() + x >= border) & (L::laneIndex() + x < grid.width - border) &
                              (strength >= criteria.threshold) & (strength > greater(maxOfThree(-grid.width), at(-1))) &
                              (strength >= greater(maxOfThree(grid.width), at(1)));
      if (!L::any(wins)) continue;
      wins &= (strength > maxOfNine(-grid.layerSize())) & (strength >= maxOfNine(grid.layerSize()));
      for (int lane = 0; lane < L::kCount && L::any(wins); ++lane) {
        if (L::any(wins & (L::laneIndex() == lane))) addIfWellLocalised(centre + lane, grid);
      }
    }
  }

  // Rejects a peak on an edge, or one whose fit lands a whole sample away, since neither is well localised.
  RS_SHARED void addIfWellLocalised(const float* centre, const Octave& grid) const {
    const auto [hessian, peak] = fitPeak(centre, grid);
    const float determinant = hessian.x.x * hessian.y.y - square(hessian.x.y);
    const float ratio = criteria.maxCurvatureRatio;
    if (ratio > 0 && square(hessian.x.x + hessian.y.y) * ratio > square(ratio + 1) * determinant) return;
    if (!(magnitude(peak.x) < 1 && magnitude(peak.y) < 1 && magnitude(peak.z) < 1)) return;
    keys[gpu::fetchAdd(count, 1U)] =
        static_cast<uint64_t>(~bitCast<uint32_t>(magnitude(*centre))) << 32U | (centre - pyramid.responses);
  }
};

// This key sorts dark blobs first, and then by index, which keeps the descriptors' reads close together.
RS_SHARED uint64_t keyBySignAndIndex(const float* responses, uint64_t keyByStrength) {
  const auto index = static_cast<uint32_t>(keyByStrength);
  return (responses[index] < 0 ? uint64_t{1} << 32U : 0) | index;
}

RS_SHARED bool isDark(uint64_t key) { return key >> 32U == 0; }

struct FeatureCounts {
  uint32_t found;      // extrema
  uint32_t all, dark;  // of those selected
};

// Of the extrema found, the `maximum` strongest go to `keys`, sorted by keyBySignAndIndex.
struct Selection {
  const float* responses;
  uint64_t* found;
  uint32_t maximum;
  uint64_t* keys;
  FeatureCounts* counts;
};

void selectOnCuda(const Selection& selection);

// What a describing kernel reads and writes. It runs on `capacity` items, and skips those from counts->all on.
struct FeatureSlots {
  ResponsePyramid pyramid;
  uint32_t capacity;
  const FeatureCounts* counts;
  const uint64_t* keys;
  Keypoint* keypoints;
  int8_t* descriptors;
};

RS_SHARED int directionBin(const Vec2f& vector, int bins) {
  const float turns = angleOf(vector.y, vector.x) * static_cast<float>(0.5 / kPi) + 0.5F;
  return clampTo(static_cast<int>(turns * static_cast<float>(bins)), 0, bins - 1);
}

// Returns the dominant orientation: that of the longest weighted sum over a sliding window of bins.
template <size_t Bins, size_t Width>
RS_SHARED Vec2f dominantOrientation(const std::array<Vec2f, Bins>& bins, const std::array<float, Width>& weights) {
  Vec2f longest{1e-6F, 0};
  for (size_t first = 0; first < Bins; ++first) {
    Vec2f sum{0, 0};
    for (size_t k = 0; k < Width; ++k) sum = sum + bins[(first + k) % Bins] * weights[k];
    if (dot(sum, sum) > dot(longest, longest)) longest = sum;
  }
  return longest * (1 / norm(longest));
}

template <size_t N>
RS_SHARED float sumOfMagnitudes(const std::array<float, N>& values) {
  float total = 1e-20F;
  for (const float value : values) total += magnitude(value);
  return total;
}

// Takes the signed square root of the L1-normalised value, as RootSIFT does, so that a few strong gradients do not rule
// the distance.
RS_SHARED int8_t descriptorByte(float value, float total) {
  const int level = lesser(roundToInt(sqrtf(magnitude(value) / total) * kDescriptorLength), +kDescriptorBound);
  return static_cast<int8_t>(value < 0 ? -level : level);
}

}  // namespace resurface::kernels
