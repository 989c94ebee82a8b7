#pragma once

#include "features/extrema_math.h"
#include "features/integral_image.h"

namespace resurface::kernels {

// A third of the box filter's side: 9, 15, 21 and 27 in the first octave, 15 to 51 in the second, and so on.
template <class T>
RS_SHARED T surfLobe(int octave, T layer) {
  return (layer + 1) * static_cast<T>(2 << octave) + 1;
}

// How many samples from the edge a layer's filter first fits.
RS_SHARED int surfBorder(int octave, int layer) { return ((3 * surfLobe(octave, layer) / 2) >> octave) + 1; }

// det H = Dxx Dyy - (0.9 Dxy)^2 from box filters, or 0 where that is negative or the filter does not fit, with the
// sign of the Laplacian. In the coarser octaves a CPU's lanes still take neighbouring pixels and most are thrown
// away, since plain loads are so much quicker than gathers.
struct HessianResponses {
  ImageView<const uint32_t> sums;
  ResponsePyramid pyramid;

  template <class L>
  RS_SHARED void run(int first, int row) const {
    const int octave = pyramid.octaveOfRow(row);
    const int x = L::kCount == 1 ? first << octave : first;
    const int width = pyramid.octaves[octave].width;
    if (x >> octave >= width) return;
    for (int layer = 0; layer < pyramid.layerCount; ++layer) {
      const ImageView<float> target = pyramid.layer(octave, layer);
      const int border = surfBorder(octave, layer);
      const typename L::Int pixel = L::laneIndex() + x;
      const typename L::Int column = pixel >> octave;
      const typename L::Mask fits = (column >= border) & (column < width - border);
      typename L::Float response{};
      if (row >= border && row < target.height - border && L::any(fits)) {
        response = fits ? responseAt<L>(x, row << octave, surfLobe(octave, layer)) : response;
      }
      if (octave == 0) {
        gpu::storeInRow<L>(target, x, row, response);
      } else {
        L::scatter(&target(0, row), column, response, (column << octave == pixel) & (column < width));
      }
    }
  }

  // Lanes where the filter does not fit read from the rows before and after, which exist.
  template <class L>
  [[nodiscard]] RS_SHARED typename L::Float responseAt(int x, int y, int lobe) const {
    using Float = typename L::Float;
    const uint32_t* centre = &sums(x, y);
    const auto at = [&](int dx, int dy) { return gpu::loadLanes<typename L::Bits>(centre + (dy * sums.width + dx)); };
    const auto box = [&](int left, int top, int right, int bottom) {
      return bitCast<typename L::Int>(at(right, bottom) - at(left, bottom) - at(right, top) + at(left, top));
    };
    const auto centred = [&](int dx, int dy) { return box(-dx, -dy, dx + 1, dy + 1); };
    const auto quadrant = [&](int left, int top) { return box(left, top, left + lobe, top + lobe); };
    const int far = (3 * lobe) / 2;
    const int near = lobe / 2;
    const int across = lobe - 1;
    const float perArea = 1.0F / static_cast<float>(9 * lobe * lobe);
    const Float dxx = L::toFloat(centred(far, across) - 3 * centred(near, across)) * perArea;
    const Float dyy = L::toFloat(centred(across, far) - 3 * centred(across, near)) * perArea;
    const Float dxy =
        L::toFloat(quadrant(-lobe, -lobe) + quadrant(1, 1) - quadrant(1, -lobe) - quadrant(-lobe, 1)) * perArea;
    const Float determinant = greater(dxx * dyy - 0.81F * dxy * dxy, Float{});
    return dxx + dyy < 0.0F ? -determinant : determinant;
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

struct DescribeSurf {
  static constexpr uint32_t kDimensions = 64;
  static constexpr int kDiscSide = 11;  // samples across the disc of radius 6 that gives the direction
  static constexpr int kBins = 30;
  static constexpr int kSide = 22;  // samples across the descriptor's square

  struct Scratch {
    Keypoint keypoint;
    std::array<int, kDiscSide * kDiscSide> binOfSample;
    std::array<Vec2f, kSide * kSide> responses;
    std::array<Vec2f, kBins> bins;
    std::array<std::array<float, 4>, kSide> shares;
    std::array<std::array<float, 16>, kSide> rows;
    std::array<float, kDimensions> values;
    float total;
  };

  ImageView<const uint32_t> sums;
  FeatureSlots slots;

  template <class Team>
  RS_SHARED void operator()(const Team& team, uint32_t item, Scratch& scratch) const {
    if (item >= slots.counts->all) return;
    team.share(1, [&](int /*only*/) {
      const auto index = static_cast<uint32_t>(slots.keys[item]);
      const int octave = slots.pyramid.sampleAt(index).octave;
      const Vec3f peak = slots.pyramid.peakAt(index);
      const float scale = 0.4F * surfLobe(octave, peak.z);  // the 9x9 filter stands for sigma 1.2
      scratch.keypoint = {Vec2f{peak.x, peak.y} * static_cast<float>(1 << octave),
                          {},
                          scale,
                          magnitude(slots.pyramid.responses[index])};
    });
    findDirection(team, scratch);
    sumCells(team, scratch);
    team.share(1, [&](int /*only*/) {
      scratch.total = sumOfMagnitudes(scratch.values);
      slots.keypoints[item] = scratch.keypoint;
    });
    int8_t* bytes = slots.descriptors + static_cast<size_t>(item) * kDimensions;
    team.share(kDimensions, [&](int k) { bytes[k] = descriptorByte(scratch.values[k], scratch.total); });
  }

  // The longest sum of wavelet responses within a window of pi / 3, which slides by about 0.2 radians.
  template <class Team>
  RS_SHARED void findDirection(const Team& team, Scratch& scratch) const {
    const Vec2f centre = scratch.keypoint.position;
    const float scale = scratch.keypoint.scale;
    team.share(kDiscSide * kDiscSide, [&](int k) {
      const Vec2f offset = Vec2<int>{k % kDiscSide - kDiscSide / 2, k / kDiscSide - kDiscSide / 2}.as<float>();
      const Vec2f response =
          dot(offset, offset) < 36 ? haarResponse(sums, centre + offset * scale, roundToInt(2 * scale)) : Vec2f{};
      scratch.binOfSample[k] = directionBin(response, kBins);
      scratch.responses[k] = response * decay(dot(offset, offset) * 0.125F);
      if (k < kBins) scratch.bins[k] = {};
    });
    team.share(1, [&](int /*only*/) {
      for (int k = 0; k < kDiscSide * kDiscSide; ++k) {
        Vec2f& bin = scratch.bins[scratch.binOfSample[k]];
        bin = bin + scratch.responses[k];
      }
      scratch.keypoint.direction = longestWindow(scratch.bins, std::array<float, kBins / 6>{1, 1, 1, 1, 1});
    });
  }

  // Sums of dx, dy, |dx| and |dy| in 4x4 cells of 5 scales. Each sample is shared bilinearly among the cells
  // around it, so that a small shift changes the sums little.
  template <class Team>
  RS_SHARED void sumCells(const Team& team, Scratch& scratch) const {
    const Keypoint keypoint = scratch.keypoint;
    const Vec2f along = keypoint.direction;
    const Vec2f across{-along.y, along.x};
    const int half = greater(roundToInt(keypoint.scale), 1);
    const auto offsetOf = [](int sample) { return static_cast<float>(sample) - 10.5F; };
    team.share(kSide, [&](int i) {
      for (int cell = 0; cell < 4; ++cell) {
        scratch.shares[i][cell] = greater(1 - magnitude(offsetOf(i) * 0.2F + 1.5F - static_cast<float>(cell)), 0.0F) *
                                  decay(square(offsetOf(i)) * (0.5F / 64));
      }
    });
    team.share(kSide * kSide, [&](int k) {
      const Vec2f at = keypoint.position + across * (offsetOf(k / kSide) * keypoint.scale) +
                       along * (offsetOf(k % kSide) * keypoint.scale);
      const Vec2f response = haarResponse(sums, at, half);
      scratch.responses[k] = {dot(response, along), dot(response, across)};
    });
    // Only eleven samples along a side can have a share in a cell.
    const auto firstSampleOf = [](int cell) { return clampTo(5 * cell - 2, 0, kSide - 11); };
    team.share(kSide * 4, [&](int k) {
      std::array<float, 4> sum{};
      for (int i = firstSampleOf(k % 4); i < firstSampleOf(k % 4) + 11; ++i) {
        const Vec2f response = scratch.responses[k / 4 * kSide + i];
        const std::array<float, 4> terms{response.x, response.y, magnitude(response.x), magnitude(response.y)};
        for (int term = 0; term < 4; ++term) sum[term] += terms[term] * scratch.shares[i][k % 4];
      }
      for (int term = 0; term < 4; ++term) scratch.rows[k / 4][k % 4 * 4 + term] = sum[term];
    });
    team.share(kDimensions, [&](int k) {
      float sum = 0;
      for (int j = firstSampleOf(k / 16); j < firstSampleOf(k / 16) + 11; ++j)
        sum += scratch.rows[j][k % 16] * scratch.shares[j][k / 16];
      scratch.values[k] = sum;
    });
  }
};

}  // namespace resurface::kernels
