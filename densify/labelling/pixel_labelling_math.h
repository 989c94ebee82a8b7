// The kernels that write the costs of stereo and denoising, and fill the occlusions of a disparity map.
#pragma once

#include "densify/graphcut/topology_math.h"
#include "gpu/memory/image.h"

namespace resurface::kernels {

RS_SHARED int largestDifference(Rgb a, Rgb b) {
  return greater(magnitude(a.r - b.r), greater(magnitude(a.g - b.g), magnitude(a.b - b.b)));
}

// What stereo compares of a pixel.
struct alignas(16) StereoPixel {
  uint32_t darker, lighter;  // a ternary census transform: a bit for each of the 24 pixels around that is clearly so
  // The range of its colour within half a pixel along the row (Birchfield and Tomasi 1998).
  Rgb low, high;
  int16_t gradientX;  // along the row, in quarters of a grey level
};

struct DescribePixels {
  static constexpr int kCensusThreshold =
      384;  // a grey level and a half, so that noise on a plain surface sets few bits

  ImageView<const Rgb> photo;
  ImageView<StereoPixel> described;

  RS_SHARED void operator()(int x, int y) const {
    const Rgb own = photo(x, y);
    StereoPixel pixel{0, 0, own, own, 0};
    for (int k = 0; k < 25; ++k) {
      const int difference = scaledLuma(photo.clamped(x + k % 5 - 2, y + k / 5 - 2)) - scaledLuma(own);
      pixel.darker |= (difference < -kCensusThreshold ? 1U : 0U) << k;
      pixel.lighter |= (difference > kCensusThreshold ? 1U : 0U) << k;
    }
    for (int side = -1; side <= 1; side += 2) {
      const Rgb other = photo.clamped(x + side, y);
      const auto widen = [](uint8_t& low, uint8_t& high, int sum) {
        low = lesser<int>(low, sum / 2);
        high = greater<int>(high, sum / 2);
      };
      widen(pixel.low.r, pixel.high.r, own.r + other.r);
      widen(pixel.low.g, pixel.high.g, own.g + other.g);
      widen(pixel.low.b, pixel.high.b, own.b + other.b);
      pixel.gradientX += side * scaledLuma(other) / 64;
    }
    described(x, y) = pixel;
  }
};

// The data term sums the census's Hamming distance, the colour difference and the gradient difference. Each is
// truncated, since an occluded pixel matches nothing. The weights give the three about the same range.
struct WriteStereoCosts {
  LatticeView<4> grid;
  ImageView<const StereoPixel> left, right;
  int disparities;
  uint16_t* data;

  RS_SHARED void operator()(int x, int y) const {
    uint16_t* cost = data + grid.nodeAt({x, y, 0});
    for (int disparity = 0; disparity < disparities; ++disparity, cost += grid.nodeCount()) {
      // Where the right photo ends, the cost is that of the first pixel that it does see.
      const StereoPixel own = left(lesser(greater(x, disparity), left.width - 1), y);
      const StereoPixel other = right(greater(x - disparity, 0), y);
      const int census = countBits(own.darker ^ other.darker) + countBits(own.lighter ^ other.lighter);
      const auto gap = [](int lowA, int highA, int lowB, int highB) {
        return greater(greater(lowA - highB, lowB - highA), 0);
      };
      const int colour = gap(own.low.r, own.high.r, other.low.r, other.high.r) +
                         gap(own.low.g, own.high.g, other.low.g, other.high.g) +
                         gap(own.low.b, own.high.b, other.low.b, other.high.b);
      *cost =
          5 * lesser(census, 14) + 4 * lesser(colour, 20) + 4 * lesser(magnitude(own.gradientX - other.gradientX), 16);
    }
  }
};

// Contrast-sensitive smoothness weights: depth mostly jumps where colour does.
struct WriteEdgeWeights {
  static constexpr int kHalfway = 10;  // the difference in colour whose weight is between the two

  LatticeView<4> grid;
  ImageView<const Rgb> photo;  // may be null
  int alike, unlike;
  int32_t* weights;

  RS_SHARED void operator()(int x, int y) const {
    for (int direction = 0; direction < 2; ++direction) {
      const Vec3i other = Vec3i{x, y, 0} + LatticeView<4>::stepOf(direction);
      if (!grid.holds(other)) continue;
      const int difference = photo.pixels == nullptr ? 0 : largestDifference(photo(x, y), photo(other.x, other.y));
      weights[grid.arcAt(grid.nodeAt({x, y, 0}), direction)] =
          unlike + (alike - unlike) * kHalfway * kHalfway / (kHalfway * kHalfway + square(difference));
    }
  }
};

struct WriteGreyCosts {
  LatticeView<4> grid;
  ImageView<const uint8_t> noisy, known;
  uint16_t* data;

  RS_SHARED void operator()(uint32_t node, int grey) const {
    const Vec3i position = grid.placeOf(node);
    const bool isKnown = grid.holds(position) && (known.pixels == nullptr || known(position.x, position.y) != 0);
    data[static_cast<size_t>(grey) * grid.nodeCount() + node] =
        isKnown ? square(grey - noisy(position.x, position.y)) : 0;
  }
};

struct WriteLabelImage {
  LatticeView<4> grid;
  const uint16_t* labels;
  ImageView<uint16_t> image;

  RS_SHARED void operator()(int x, int y) const { image(x, y) = labels[grid.nodeAt({x, y, 0})]; }
};

// Writes the mean, over a window, of the data cost of the middle pixel's disparity.
struct RateMatches {
  static constexpr int kRadius = 3;

  LatticeView<4> grid;
  const uint16_t* data;
  ImageView<const uint16_t> disparities;
  ImageView<uint16_t> windowCosts;

  RS_SHARED void operator()(int x, int y) const {
    const uint16_t* costs = data + static_cast<size_t>(disparities(x, y)) * grid.nodeCount();
    int sum = 0;
    for (int dy = -kRadius; dy <= kRadius; ++dy) {
      for (int dx = -kRadius; dx <= kRadius; ++dx) {
        sum += costs[grid.nodeAt({clampTo(x + dx, 0, grid.size.x - 1), clampTo(y + dy, 0, grid.size.y - 1), 0})];
      }
    }
    windowCosts(x, y) = sum / square(2 * kRadius + 1);
  }
};

// Finds the occluded pixels of one row by the uniqueness constraint, and gives them the background's disparity.
struct FillOcclusions {
  ImageView<const uint16_t> disparities, windowCosts;
  ImageView<int32_t> claimants;  // per right pixel; all -1 at first
  ImageView<uint16_t> filled;

  RS_SHARED void operator()(uint32_t row) const {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < filled.width; ++x) {
      if (x < disparities(x, y)) continue;
      int32_t& claimant = claimants(x - disparities(x, y), y);
      if (claimant < 0 || windowCosts(x, y) < windowCosts(claimant, y)) claimant = x;
    }
    // Neighbours on a slanted surface share a right pixel and hide nothing.
    const auto isSeen = [&](int x) {
      return x >= disparities(x, y) && magnitude(claimants(x - disparities(x, y), y) - x) <= 1;
    };
    for (int x = 0; x < filled.width;) {
      int end = x;
      while (end < filled.width && !isSeen(end)) ++end;
      const int before = x > 0 ? disparities(x - 1, y) : UINT16_MAX;
      const int after = end < filled.width ? disparities(end, y) : (x > 0 ? UINT16_MAX : 0);
      for (; x < end; ++x) filled(x, y) = lesser(before, after);
      for (; x < filled.width && isSeen(x); ++x) filled(x, y) = disparities(x, y);
    }
  }
};

}  // namespace resurface::kernels
