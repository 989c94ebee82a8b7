#include "densify/depth/enclosed_planes.h"

#include <optional>

#include "densify/depth/plane_proposals.h"
#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

using kernels::CellPlane;
using kernels::CoarseCell;

// Gives an unmatched cell the plane through the matched cells all round it, its anchors (Wang et al. 2023). It stays on
// the host: as a kernel built by nvcc 13.0 for sm_90, its result varied from run to run, for a reason that is not
// known.
struct FitEnclosedPlanes {
  static constexpr int kRays = 24;
  static constexpr int kMinInliers = 10;
  // A straight edge and any one anchor always share a plane, so more inliers than that must lie off the edge.
  static constexpr int kMinOffEdge = 3;
  // In rays, between one inlier and the next: just over half a turn. With more, planes run out past their edges.
  static constexpr int kMaxGap = 13;
  static constexpr int kMaxContrast = 60;  // L1 in RGB; a cell with more would have matched, if the plane were right
  // The fit's standard deviation grows by this, since anchors on one edge share their errors.
  static constexpr float kInflation = 2;

  ImageView<const CoarseCell> cells;
  ImageView<const uint8_t> distances;  // chessboard, to the nearest anchor
  float tolerance;                     // a pixel of disparity, in inverse depth
  int side;
  ImageView<CellPlane> planes;

  struct Anchor {
    Vec3f offset;  // in cells, then 1
    float inverseDepth;
    float deviation;  // 0 if the ray found none
  };
  using Anchors = std::array<Anchor, kRays>;

  struct Consensus {
    uint32_t inliers = 0;  // a bit per ray
    float score = 0;
  };

  // A square of 2x2 cells shares one fit, which is most of the work.
  void fillSquare(int left, int top) const {
    std::optional<CellPlane> fit;
    for (int k = 0; k < 4; ++k) {
      const Vec2<int> at{left + k % 2, top + k / 2};
      if (at.x >= cells.width || at.y >= cells.height || !needsPlane(at.x, at.y)) continue;
      if (!fit) fit = fitAt(at.x, at.y);
      const CoarseCell& own = cells(at.x, at.y);
      const Vec2f centre = kernels::centreOfCell(at, side);
      const float residual = own.inverseDepth - fit->plane.movedBy(centre.x, centre.y).inverseDepth;
      if (own.inverseDepth == 0 || magnitude(residual) <= 2 * (tolerance + own.deviation)) planes(at.x, at.y) = *fit;
    }
  }

  [[nodiscard]] bool needsPlane(int x, int y) const {
    const Rgba colour = cells(x, y).colour;
    if (distances(x, y) == 0 || planes(x, y).deviation > 0 || colour.a != kUsable) return false;
    const int contrast = kernels::colourDistance(cells.clamped(x - 1, y).colour, cells.clamped(x + 1, y).colour) +
                         kernels::colourDistance(cells.clamped(x, y - 1).colour, cells.clamped(x, y + 1).colour);
    return contrast <= kMaxContrast && !mayBeSky(colour) && scaledLuma(colour) >= 256 * kernels::kBlackLevel;
  }

  [[nodiscard]] CellPlane fitAt(int x, int y) const {
    Anchors anchors;
    for (int ray = 0; ray < kRays; ++ray) anchors[ray] = anchorAlong(x, y, ray);
    const auto isFound = [](const Anchor& anchor) { return anchor.deviation > 0; };
    if (std::ranges::count_if(anchors, isFound) < kMinInliers) return {};
    const Consensus best = bestOfTriples(anchors);
    if (countBits(best.inliers) < kMinInliers || countOffOneEdge(anchors, best.inliers) < kMinOffEdge) return {};
    Mat3f moments{};
    Vec3f sums{};
    for (int ray = 0; ray < kRays; ++ray) {
      if ((best.inliers >> ray & 1) == 0) continue;
      const Vec3f weighted = anchors[ray].offset * square(tolerance / anchors[ray].deviation);
      moments = moments + outer(weighted, anchors[ray].offset);
      sums += weighted * anchors[ray].inverseDepth;
    }
    const Mat3f covariance = moments.inverse();
    const Vec3f fit = covariance * sums;
    if (!(fit.z > 0 && covariance.z.z > 0)) return {};
    const auto width = static_cast<float>(side);
    const Vec2f centre = kernels::centreOfCell({x, y}, side);
    return {kernels::Plane<float>{fit.z, fit.x / width, fit.y / width}.movedBy(-centre.x, -centre.y),
            kInflation * tolerance * std::sqrt(covariance.z.z), true};
  }

  // The rays are 15 degrees apart, and scaled so that a step of one is one on the chessboard.
  static Vec2f directionOf(int ray) {
    const std::array<float, 6> slopes{-1, -0.577F, -0.268F, 0, 0.268F, 0.577F};
    const float slope = slopes[(ray + 3) % 6];
    const int quarter = (ray + 3) / 6 % 4;
    return (quarter % 2 == 0 ? Vec2f{1, slope} : Vec2f{-slope, 1}) * (quarter < 2 ? 1.0F : -1.0F);
  }

  [[nodiscard]] Anchor anchorAlong(int x, int y, int ray) const {
    const Vec2f direction = directionOf(ray);
    for (int along = distances(x, y);;) {
      const Vec2<int> offset{roundToInt(direction.x * static_cast<float>(along)),
                             roundToInt(direction.y * static_cast<float>(along))};
      const Vec2<int> at{x + offset.x, y + offset.y};
      if (at.x < 0 || at.y < 0 || at.x >= cells.width || at.y >= cells.height) return {};
      along += distances(at.x, at.y);
      if (distances(at.x, at.y) > 0) continue;
      const CoarseCell& cell = cells(at.x, at.y);
      return {Vec3i{offset.x, offset.y, 1}.as<float>(), cell.inverseDepth,
              std::sqrt(square(0.4F * tolerance) + square(0.7F * cell.deviation))};
    }
  }

  static Consensus bestOfTriples(const Anchors& anchors) {
    Consensus best;
    for (int k = 0; k < 3 * kRays; ++k) {
      const int step = 3 + 2 * (k / kRays);
      const Anchor& a = anchors[k % kRays];
      const Anchor& b = anchors[(k + step) % kRays];
      const Anchor& c = anchors[(k + 2 * step + 1) % kRays];
      const Mat3f offsets{a.offset, b.offset, c.offset};
      if (offsets.determinant() == 0) continue;  // a ray found no anchor, or the three lie on a line
      const Consensus found =
          consensusOn(anchors, offsets.inverse() * Vec3f{a.inverseDepth, b.inverseDepth, c.inverseDepth});
      if (found.score > best.score && surround(found.inliers)) best = found;
    }
    return best;
  }

  // An anchor in front of the plane may be an occluder's outline. Nothing explains one behind it.
  static Consensus consensusOn(const Anchors& anchors, const Vec3f& plane) {
    Consensus found;
    for (int ray = 0; ray < kRays; ++ray) {
      if (anchors[ray].deviation == 0) continue;
      const float residual =
          (anchors[ray].inverseDepth - dot(plane, anchors[ray].offset)) / (2 * anchors[ray].deviation);
      found.inliers |= magnitude(residual) < 1 ? 1U << ray : 0;
      found.score += residual < -2 ? -1 : greater(1 - 0.5F * square(residual), 0.0F);
    }
    return found;
  }

  // Returns how many inliers lie off the line in the image that holds the most of them.
  static int countOffOneEdge(const Anchors& anchors, uint32_t inliers) {
    constexpr float kHalfWidth = 2;  // cells
    int fewest = kRays;
    for (int k = 0; k < 2 * kRays; ++k) {
      const int first = k % kRays;
      const int second = (k + (k < kRays ? 4 : 7)) % kRays;
      if ((inliers >> first & inliers >> second & 1) == 0) continue;
      const Vec3f line = cross(anchors[first].offset, anchors[second].offset);
      const float length = std::sqrt(square(line.x) + square(line.y));
      int count = 0;
      for (int ray = 0; ray < kRays; ++ray) {
        // The line's own direction is uncertain, which shows far along it.
        const float slack = kHalfWidth + 0.05F * norm(anchors[ray].offset);
        count += (inliers >> ray & 1) != 0 && magnitude(dot(line, anchors[ray].offset)) > slack * length ? 1 : 0;
      }
      fewest = lesser(fewest, count);
    }
    return fewest;
  }

  // Returns whether no run of kMaxGap rays is without an inlier.
  static bool surround(uint32_t inliers) {
    const uint64_t twice = inliers | uint64_t{inliers} << kRays;
    uint64_t reached = 0;
    for (int k = 0; k < kMaxGap; ++k) reached |= twice >> k;
    return (~reached & ((1U << kRays) - 1)) == 0;
  }
};

}  // namespace

void addEnclosedPlanes(const CoarseView& own, float tolerance, Image<kernels::CellPlane>& planes) {
  constexpr float kMaxAnchorUncertainty = 0.007F;  // of the depth; looser matches are mostly noise on plain surfaces
  Image<uint8_t> isUnmatched(Device::Cpu, planes.width, planes.height);
  for (size_t i = 0; i < planes.pixels.size(); ++i) {
    const kernels::CoarseCell& cell = own.cells.pixels.data()[i];
    isUnmatched.pixels.data()[i] = cell.deviation < kMaxAnchorUncertainty * cell.inverseDepth ? 0 : 1;
  }
  const Image<uint8_t> distances = distancesFromBoundary(isUnmatched);
  const FitEnclosedPlanes fit{own.cells.view(), distances.view(), tolerance, cellSideOf(own.camera), planes.view()};
  gpu::forEachOnHost((planes.height + 1) / 2, 2, [&](int row) {
    for (int x = 0; x < planes.width; x += 2) fit.fillSquare(x, 2 * row);
  });
}

}  // namespace resurface
