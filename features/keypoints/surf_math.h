// The kernels of SURF (Bay, Ess, Tuytelaars, Van Gool 2008): the fast-Hessian detector, and the orientation and
// descriptor from Haar wavelets.
#pragma once

#include "features/filters/integral_image.h"
#include "features/keypoints/extrema_math.h"

namespace resurface::kernels {

inline constexpr int kSurfOctaves = 4;
inline constexpr int kSurfLayers = 4;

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
    if (octave == 0) runIn<L, 0>(first, row);
    if (octave == 1) runIn<L, 1>(first, row);
    if (octave == 2) runIn<L, 2>(first, row);
    if (octave == 3) runIn<L, 3>(first, row);
  }

  // With the octave and the layer known to the compiler, every box's corner is a constant offset.
  template <class L, int Octave>
  RS_SHARED void runIn(int first, int row) const {
    const int x = L::kCount == 1 ? first << Octave : first;
    const int width = pyramid.octaves[Octave].width;
    if (x >> Octave >= width || x % (1 << Octave) != 0) return;
    const typename L::Int column = (L::laneIndex() + x) >> Octave;
    RS_UNROLL
    for (int layer = Octave == 0 ? 0 : 2; layer < kSurfLayers; ++layer) {
      const ImageView<float> target = pyramid.layer(Octave, layer);
      const int border = surfBorder(Octave, layer);
      const typename L::Mask fits = (column >= border) & (column < width - border);
      typename L::Float response{};
      if (row >= border && row < target.height - border && L::any(fits)) {
        response = fits ? responseAt<L>(x, row << Octave, surfLobe(Octave, layer)) : response;
      }
      store<L, Octave>(target, x, row, response);
      // The next octave's first two filters are this one's second and fourth, and so on for the one after.
      if (layer % 2 == 0 || row % 2 != 0 || Octave + 1 >= pyramid.octaveCount) continue;
      store<L, Octave + 1>(pyramid.layer(Octave + 1, layer / 2), x, row / 2, response);
      if (layer == 1 || row % 4 != 0 || Octave + 2 >= pyramid.octaveCount) continue;
      store<L, Octave + 2>(pyramid.layer(Octave + 2, 0), x, row / 4, response);
    }
  }

  // Keeps the lanes that lie on the octave's grid; `x` is in pixels.
  template <class L, int Octave>
  static RS_SHARED void store(const ImageView<float>& target, int x, int row, typename L::Float response) {
    if (x % (1 << Octave) != 0 || x >> Octave >= target.width || row >= target.height) return;
    if constexpr (Octave == 0 || L::kCount == 1) {
      gpu::storeInRow<L>(target, x >> Octave, row, response);
    } else {
      RS_UNROLL
      for (int lane = 0; lane < L::kCount; lane += 1 << Octave) {
        if ((x + lane) >> Octave < target.width) target((x + lane) >> Octave, row) = response[lane];
      }
    }
  }

  // Lanes where the filter does not fit read from the rows before and after, which exist.
  template <class L>
  [[nodiscard]] RS_SHARED typename L::Float responseAt(int x, int y, int lobe) const {
    using Float = typename L::Float;
    const uint32_t* centre = &sums(x, y);
    const auto at = [&](int dx, int dy) { return gpu::loadLanes<typename L::Bits>(centre + dy * sums.width + dx); };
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

// Haar wavelets of side 2 * half. Finding a sample's index and reading it are separate steps, so that a CPU vectorises
// the first and has many of the second's cache misses under way at once.
struct HaarWavelets {
  ImageView<const uint32_t> sums;
  int half;

  // The index of the pixel corner nearest to `at`; 0 if the wavelet would leave the image.
  [[nodiscard]] RS_SHARED int indexOf(Vec2f at) const {
    constexpr Vec2f kHalfPixel{0.5F, 0.5F};
    const auto [x, y] = (at + kHalfPixel + kHalfPixel).as<int>();  // to corner coordinates, then rounded

    const bool fits = (x >= half) & (y >= half) & (x + half < sums.width) & (y + half < sums.height);
    return fits ? y * sums.width + x : 0;
  }

  [[nodiscard]] RS_SHARED Vec2<int32_t> responseAt(int index) const {
    if (index == 0) return {0, 0};
    const uint32_t* middle = sums.pixels + index;
    const uint32_t* top = middle - half * sums.width;
    const uint32_t* bottom = middle + half * sums.width;
    const uint32_t rising = top[half] - bottom[-half];
    const uint32_t falling = bottom[half] - top[-half];
    return Vec2<uint32_t>{falling - rising - 2 * (bottom[0] - top[0]),
                          falling + rising - 2 * (middle[half] - middle[-half])}
        .as<int32_t>();
  }
};

struct DescribeSurf {
  static constexpr uint32_t kDimensions = 64;
  static constexpr int kDiscSide = 11;  // samples across the disc of radius 6 that gives the direction
  static constexpr int kBins = 30;
  static constexpr int kSide = 22;  // samples across the descriptor's square

  struct Scratch {
    Keypoint keypoint;
    std::array<int, kSide * kSide> indices;
    std::array<Vec2<int32_t>, kSide * kSide> wavelets;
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
    findOrientation(team, scratch);
    sumCells(team, scratch);
    team.share(1, [&](int /*only*/) {
      scratch.total = sumOfMagnitudes(scratch.values);
      slots.keypoints[item] = scratch.keypoint;
    });
    int8_t* bytes = slots.descriptors + static_cast<size_t>(item) * kDimensions;
    team.share(kDimensions, [&](int k) { bytes[k] = descriptorByte(scratch.values[k], scratch.total); });
  }

  // The orientation is that of the longest sum of wavelet responses within a window of pi / 3, which slides by about
  // 0.2 radians.
  template <class Team>
  RS_SHARED void findOrientation(const Team& team, Scratch& scratch) const {
    const Vec2f centre = scratch.keypoint.position;
    const float scale = scratch.keypoint.scale;
    const HaarWavelets haar{sums, roundToInt(2 * scale)};
    const auto offsetOf = [](int k) {
      return Vec2<int>{k % kDiscSide - kDiscSide / 2, k / kDiscSide - kDiscSide / 2}.as<float>();
    };
    team.share(kDiscSide * kDiscSide, [&](int k) {
      scratch.wavelets[k] =
          haar.responseAt(dot(offsetOf(k), offsetOf(k)) < 36 ? haar.indexOf(centre + offsetOf(k) * scale) : 0);
      if (k < kBins) scratch.bins[k] = {};
    });
    team.share(kDiscSide * kDiscSide, [&](int k) {
      const Vec2f response = scratch.wavelets[k].as<float>();
      scratch.binOfSample[k] = directionBin(response, kBins);
      scratch.responses[k] = response * decay(dot(offsetOf(k), offsetOf(k)) * 0.125F);
    });

    team.share(1, [&](int /*only*/) {
      for (int k = 0; k < kDiscSide * kDiscSide; ++k) {
        Vec2f& bin = scratch.bins[scratch.binOfSample[k]];
        bin = bin + scratch.responses[k];
      }
      scratch.keypoint.direction = dominantOrientation(scratch.bins, std::array<float, kBins / 6>{1, 1, 1, 1, 1});
    });
  }

  // Sums of dx, dy, |dx| and |dy| in 4x4 cells of 5 scales. Each sample is shared bilinearly among the cells
  // around it, so that a small shift changes the sums little.
  template <class Team>
  RS_SHARED void sumCells(const Team& team, Scratch& scratch) const {
    const Keypoint keypoint = scratch.keypoint;
    const Vec2f along = keypoint.direction;
    const Vec2f across{-along.y, along.x};
    const HaarWavelets haar{sums, greater(roundToInt(keypoint.scale), 1)};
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
      scratch.indices[k] = haar.indexOf(at);
    });
    team.share(kSide * kSide, [&](int k) { scratch.wavelets[k] = haar.responseAt(scratch.indices[k]); });
    team.share(kSide * kSide, [&](int k) {
      const Vec2f response = scratch.wavelets[k].as<float>();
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
