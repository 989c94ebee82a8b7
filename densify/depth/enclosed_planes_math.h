// The kernel that gives an unmatched cell the plane through the matched cells all round it, its anchors (Wang et al.
// 2023).
#pragma once

#include "densify/depth/weak_texture_math.h"

namespace resurface::kernels {

struct EnclosedFit {
  Vec3f plane;     // the gradient over cells, and the inverse depth at the cell
  float variance;  // of that, in squared pixels of disparity; 0 if there is no plane
};

// The anchors round one cell per lane, one on each ray.
template <class L>
struct AnchorRing {
  using Float = typename L::Float;
  using Int = typename L::Int;
  using Mask = typename L::Mask;
  static constexpr int kRays = 24;
  // In rays, between one inlier and the next: just over half a turn. With more, planes run out past their edges.
  static constexpr int kMaxGap = 13;

  struct Anchor {
    Vec3<Float> offset;  // in cells, then 1. All members are 0 if the ray found no anchor
    Float inverseDepth;
    Float weight;  // one over twice the standard deviation
  };

  std::array<Anchor, kRays> anchors;
  Int found;  // a bit per ray, as all sets of anchors are

  static RS_SHARED Int countOf(Int set) {
    Int count{};
    for (int ray = 0; ray < kRays; ++ray) count += set >> ray & 1;
    return count;
  }

  // Returns whether no run of kMaxGap rays is without a member.
  static RS_SHARED Mask surround(Int set) {
    Int reached{};
    for (int k = 0; k < kMaxGap; ++k) reached |= set >> k | (set & ((1 << k) - 1)) << (kRays - k);
    return reached == (1 << kRays) - 1;
  }

  // Returns the inliers of the best plane through three anchors. An anchor in front of a plane may be an occluder's
  // outline, but nothing explains one behind it.
  [[nodiscard]] RS_SHARED Int bestConsensus() const {
    Int best{};
    Float bestScore{};
    RS_NO_UNROLL
    for (int k = 0; k < 3 * kRays; ++k) {
      const int step = 3 + 2 * (k / kRays);
      const Anchor& a = anchors[k % kRays];
      const Anchor& b = anchors[(k + step) % kRays];
      const Anchor& c = anchors[(k + 2 * step + 1) % kRays];
      const Mat3<Float> offsets{a.offset, b.offset, c.offset};
      const Mask isPlane = offsets.determinant() != 0.0F;  // else a ray found no anchor, or the three lie on a line
      if (!L::any(isPlane)) continue;
      const Vec3<Float> plane = offsets.inverse() * Vec3<Float>{a.inverseDepth, b.inverseDepth, c.inverseDepth};
      Int inliers{};
      Float score{};
      RS_UNROLL
      for (int ray = 0; ray < kRays; ++ray) {
        const Anchor& anchor = anchors[ray];
        const Float residual = (anchor.inverseDepth - dot(plane, anchor.offset)) * anchor.weight;
        inliers |= square(residual) < 1.0F ? Int{} + (1 << ray) : Int{};
        score += residual < -2.0F ? L::all(-1) : greater(anchor.offset.z - 0.5F * square(residual), Float{});
      }
      const Mask isBetter = isPlane & (score > bestScore) & surround(inliers & found);
      best = isBetter ? inliers & found : best;
      bestScore = isBetter ? score : bestScore;
    }
    return best;
  }

  // Returns how many inliers lie off the line in the image that holds the most of them.
  [[nodiscard]] RS_SHARED Int countOffOneEdge(Int inliers) const {
    constexpr float kHalfWidth = 2;  // cells
    // The line's own direction is uncertain, which shows far along it.
    std::array<Float, kRays> slacks;
    for (int ray = 0; ray < kRays; ++ray) {
      const Float slack = kHalfWidth + 0.05F * L::sqrt(dot(anchors[ray].offset, anchors[ray].offset));
      slacks[ray] = (inliers >> ray & 1) != 0 ? square(slack) : L::all(1e18F);
    }
    Int fewest = Int{} + kRays;
    RS_NO_UNROLL
    for (int k = 0; k < 2 * kRays; ++k) {
      const int first = k % kRays;
      const int second = (k + (k < kRays ? 4 : 7)) % kRays;
      const Mask isLine = (inliers >> first & inliers >> second & 1) != 0;
      if (!L::any(isLine)) continue;
      const Vec3<Float> line = cross(anchors[first].offset, anchors[second].offset);
      const Float lengthSquared = square(line.x) + square(line.y);
      Int count{};
      for (int ray = 0; ray < kRays; ++ray)
        count += square(dot(line, anchors[ray].offset)) > slacks[ray] * lengthSquared ? Int{} + 1 : Int{};
      fewest = isLine ? lesser(fewest, count) : fewest;
    }
    return fewest;
  }
};

struct FitEnclosedPlanes {
  static constexpr int kMinInliers = 10;
  // A straight edge and any one anchor always share a plane, so more inliers than that must lie off the edge.
  static constexpr int kMinOffEdge = 3;
  static constexpr int kCellWords = sizeof(CoarseCell) / 4;

  ImageView<const CoarseCell> cells;
  const int32_t* distances;  // per cell: chessboard, to the nearest anchor
  const Vec2<int>* starts;   // the cells to fit at
  int count;
  float tolerance;  // a pixel of disparity, in inverse depth
  EnclosedFit* fits;

  // The rays are 15 degrees apart, and scaled so that a step of one is one on the chessboard.
  static RS_SHARED Vec2f directionOf(int ray) {
    const int fromAxis = (ray + 3) % 6 - 3;
    const int size = magnitude(fromAxis);
    const float steepness = size < 2 ? 0.268F * static_cast<float>(size) : (size == 2 ? 0.577F : 1);
    const float slope = fromAxis < 0 ? -steepness : steepness;
    const int quarter = (ray + 3) / 6 % 4;
    return (quarter % 2 == 0 ? Vec2f{1, slope} : Vec2f{-slope, 1}) * (quarter < 2 ? 1.0F : -1.0F);
  }

  template <class L>
  [[nodiscard]] RS_SHARED typename AnchorRing<L>::Anchor anchorAlong(const Vec2<typename L::Int>& start,
                                                                     int ray) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    const auto rounded = [](Float value) { return L::toInt(value + 16384.5F) - 16384; };
    const Vec2f direction = directionOf(ray);
    Int cell = start.y * cells.width + start.x;
    Int along{};
    Int step = L::gatherInt(distances, cell);
    Vec2<Int> offset{};
    typename L::Mask isInside = cell >= 0;
    while (L::any(step > 0)) {
      along += step;
      offset = {rounded(L::toFloat(along) * direction.x), rounded(L::toFloat(along) * direction.y)};
      const Vec2<Int> at = start + offset;
      isInside = (at.x >= 0) & (at.y >= 0) & (at.x < cells.width) & (at.y < cells.height);
      cell = isInside ? at.y * cells.width + at.x : cell;
      step = isInside ? L::gatherInt(distances, cell) : Int{};
    }
    const Float found = isInside ? L::all(1) : Float{};
    const Float deviation = L::gatherFloat(&cells.pixels->deviation, cell * kCellWords);
    return {Vec3<Float>{L::toFloat(offset.x), L::toFloat(offset.y), L::all(1)} * found,
            L::gatherFloat(&cells.pixels->inverseDepth, cell * kCellWords) * found,
            0.5F * found / L::sqrt(anchorVariance(tolerance, deviation))};
  }

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    using Ring = AnchorRing<L>;
    const Int slot = lesser(L::laneIndex() + first, Int{} + (count - 1));
    const Vec2<Int> start{L::gatherInt(starts, 2 * slot), L::gatherInt(starts, 2 * slot + 1)};
    Ring ring{};
    RS_NO_UNROLL
    for (int ray = 0; ray < Ring::kRays; ++ray) {
      ring.anchors[ray] = anchorAlong<L>(start, ray);
      ring.found |= ring.anchors[ray].weight > 0.0F ? Int{} + (1 << ray) : Int{};
    }
    const bool mayFit = L::any((Ring::countOf(ring.found) >= kMinInliers) & Ring::surround(ring.found));
    const Int inliers = mayFit ? ring.bestConsensus() : Int{};
    typename L::Mask holds = Ring::countOf(inliers) >= kMinInliers;
    if (L::any(holds)) holds &= ring.countOffOneEdge(inliers) >= kMinOffEdge;
    Mat3<Float> moments{};
    Vec3<Float> sums{};
    for (int ray = 0; ray < Ring::kRays; ++ray) {
      const typename Ring::Anchor& anchor = ring.anchors[ray];
      const Float weight = (inliers >> ray & 1) != 0 ? square(2 * tolerance * anchor.weight) : Float{};
      moments = moments + outer(anchor.offset * weight, anchor.offset);
      sums += anchor.offset * (weight * anchor.inverseDepth);
    }
    const Mat3<Float> covariance = moments.inverse();
    const Vec3<Float> plane = covariance * sums;
    holds &= (plane.z > 0.0F) & (covariance.z.z > 0.0F);
    const typename L::Mask isLive = L::laneIndex() + first < count;
    gpu::scatterVec3<L>(fits, 4 * slot, plane, isLive);
    L::scatter(fits, 4 * slot + 3, holds ? covariance.z.z : Float{}, isLive);
  }
};

}  // namespace resurface::kernels
