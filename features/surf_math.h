#pragma once

#include "features/extrema_math.h"
#include "features/integral_image.h"

namespace resurface::kernels {

// A third of the box filter's side: 9, 15, 21 and 27 in the first octave, 15 to 51 in the second, and so on.
template <class T>
RS_SHARED T surfLobe(int octave, T layer) {
  return (layer + 1) * static_cast<T>(2 << octave) + 1;
}

// det H = Dxx Dyy - (0.9 Dxy)^2 from box filters, or 0 where that is negative, with the sign of the Laplacian.
struct HessianResponse {
  ImageView<const uint32_t> sums;
  ImageView<float> responses;
  int step;
  int lobe;
  int border;

  RS_SHARED void operator()(int column, int row) const {
    const int x = (column + border) * step;
    const int y = (row + border) * step;
    const int far = (3 * lobe) / 2;
    const int near = lobe / 2;
    const int across = lobe - 1;
    const auto centred = [&](int dx, int dy) { return boxSum(sums, x - dx, y - dy, x + dx + 1, y + dy + 1); };
    const auto quadrant = [&](int left, int top) { return boxSum(sums, left, top, left + lobe, top + lobe); };
    const float perArea = 1.0F / static_cast<float>(9 * lobe * lobe);
    const float dxx = static_cast<float>(centred(far, across) - 3 * centred(near, across)) * perArea;
    const float dyy = static_cast<float>(centred(across, far) - 3 * centred(across, near)) * perArea;
    const float dxy = static_cast<float>(quadrant(x - lobe, y - lobe) + quadrant(x + 1, y + 1) -
                                         quadrant(x + 1, y - lobe) - quadrant(x - lobe, y + 1)) *
                      perArea;
    const float determinant = dxx * dyy - 0.81F * dxy * dxy;
    responses(column + border, row + border) = copysignf(greater(determinant, 0.0F), dxx + dyy);
  }
};

// Haar wavelet responses of side 2 * half about the pixel corner nearest to `at`; zero outside the image.
RS_SHARED Vec2f haarResponse(const ImageView<const uint32_t>& sums, Vec2f at, int half) {
  const int x = roundToInt(at.x + 0.5F);
  const int y = roundToInt(at.y + 0.5F);
  if (x < half || y < half || x + half >= sums.width || y + half >= sums.height) return {0, 0};
  const int32_t whole = boxSum(sums, x - half, y - half, x + half, y + half);
  return {static_cast<float>(whole - 2 * boxSum(sums, x - half, y - half, x, y + half)),
          static_cast<float>(whole - 2 * boxSum(sums, x - half, y - half, x + half, y))};
}

// The longest sum of wavelet responses within a window of pi / 3, which slides by about 0.2 radians.
RS_SHARED Vec2f surfDirection(const ImageView<const uint32_t>& sums, Vec2f centre, float scale) {
  constexpr int kBins = 30;
  constexpr int kRadius = 6;
  std::array<Vec2f, kBins> bins{};
  for (int j = -kRadius; j <= kRadius; ++j) {
    for (int i = -kRadius; i <= kRadius; ++i) {
      if (i * i + j * j >= kRadius * kRadius) continue;
      const Vec2f offset{static_cast<float>(i), static_cast<float>(j)};
      const Vec2f response = haarResponse(sums, centre + offset * scale, roundToInt(2 * scale));
      Vec2f& bin = bins[directionBin(response, kBins)];

      bin = bin + response * decay(dot(offset, offset) * 0.125F);
    }
  }
  return longestWindow(bins, std::array<float, kBins / 6>{1, 1, 1, 1, 1});
}

// Sums of dx, dy, |dx| and |dy| in 4x4 cells of 5 scales. Each sample is shared bilinearly among the cells
// around it, so that a small shift changes the sums little.
RS_SHARED std::array<float, 64> surfDescriptor(const ImageView<const uint32_t>& sums, const Keypoint& keypoint) {
  constexpr int kSamples = 22;
  const Vec2f along = keypoint.direction;
  const Vec2f across{-along.y, along.x};
  const int half = greater(roundToInt(keypoint.scale), 1);
  const auto share = [](float offset, int cell) {
    return greater(1 - magnitude(offset * 0.2F + 1.5F - static_cast<float>(cell)), 0.0F) *
           decay(offset * offset * (0.5F / 64));
  };
  std::array<std::array<float, 4>, kSamples> shares{};
  for (int i = 0; i < kSamples; ++i) {
    for (int cell = 0; cell < 4; ++cell) shares[i][cell] = share(static_cast<float>(i) - 10.5F, cell);
  }
  std::array<float, 64> values{};
  for (int j = 0; j < kSamples; ++j) {
    std::array<float, 16> row{};
    const Vec2f rowCentre = keypoint.position + across * ((static_cast<float>(j) - 10.5F) * keypoint.scale);
    for (int i = 0; i < kSamples; ++i) {
      const Vec2f response =
          haarResponse(sums, rowCentre + along * ((static_cast<float>(i) - 10.5F) * keypoint.scale), half);
      const float dx = dot(response, along);
      const float dy = dot(response, across);
      const std::array<float, 4> terms{dx, dy, magnitude(dx), magnitude(dy)};
      RS_UNROLL
      for (int k = 0; k < 16; ++k) row[k] += terms[k % 4] * shares[i][k / 4];
    }
    for (int cell = 0; cell < 4; ++cell) {
      RS_UNROLL
      for (int k = 0; k < 16; ++k) values[cell * 16 + k] += row[k] * shares[j][cell];
    }
  }
  return values;
}

struct DescribeSurf {
  static constexpr uint32_t kDimensions = 64;

  ImageView<const uint32_t> sums;
  ResponsePyramid pyramid;
  const uint64_t* keys;
  Keypoint* keypoints;
  int8_t* descriptors;

  RS_SHARED void operator()(uint32_t i) const {
    const auto index = static_cast<uint32_t>(keys[i]);
    const ScaleSample sample = pyramid.sampleAt(index);
    const Vec3f peak = pyramid.peakAt(index);

    Keypoint keypoint{};
    keypoint.position = Vec2f{peak.x, peak.y} * static_cast<float>(1 << sample.octave);
    keypoint.scale = 0.4F * surfLobe(sample.octave, peak.z);  // the 9x9 filter stands for sigma 1.2
    keypoint.response = magnitude(pyramid.responses[index]);
    keypoint.direction = surfDirection(sums, keypoint.position, keypoint.scale);
    keypoints[i] = keypoint;
    quantiseDescriptor(surfDescriptor(sums, keypoint), descriptors + static_cast<size_t>(i) * kDimensions);
  }
};

}  // namespace resurface::kernels
