#pragma once

#include "densify/surface/octree_math.h"

namespace resurface {

// What the votes say at a cell's centre. All 0 where none arrive.
struct CellVote {
  float distance;   // to the voted surface, positive outside
  float saliency;   // of that surface: about 1 where points cover it, less at its rim or where they disagree
  float footprint;  // of the voters
  Rgba colour;
};

namespace kernels {

// A weighted mean of points, which is a point again. Its normal is short where theirs disagree.
class PointSum {
 public:
  RS_SHARED explicit PointSum(const Vec3f& origin) : origin_(origin) {}

  RS_SHARED void add(const Point& point, float weight) {
    offset_ += (point.position - origin_) * weight;
    normal_ += point.normal * weight;
    colour_ += Vec3i{point.colour.r, point.colour.g, point.colour.b}.as<float>() * weight;
    footprint_ += point.footprint * weight;
    weight_ += weight;
  }

  [[nodiscard]] RS_SHARED float weight() const { return weight_; }

  [[nodiscard]] RS_SHARED Point mean() const {
    const float share = 1 / weight_;
    const auto byte = [&](float sum) { return static_cast<uint8_t>(clampTo(sum * share + 0.5F, 0.0F, 255.0F)); };
    return {origin_ + offset_ * share,
            normal_ * share,
            footprint_ * share,
            weight_,
            {byte(colour_.x), byte(colour_.y), byte(colour_.z), 255}};
  }

 private:
  Vec3f origin_;
  Vec3f offset_{}, normal_{}, colour_{};
  float footprint_ = 0;
  float weight_ = 0;
};

// Per brick: where each of its cells' points start, and where the last one's end.
struct FindPointsOfCells {
  const uint64_t* brickKeys;
  const uint64_t* pointKeys;
  uint32_t pointCount;
  uint32_t* bounds;
  uint32_t* occupied;

  RS_SHARED void operator()(uint32_t brick) const {
    uint32_t* bound = bounds + static_cast<size_t>(brick) * 9;
    bound[0] = gpu::lowerBound(pointKeys, 0, pointCount, finestKeysIn(brickKeys[brick]).begin);
    for (uint32_t octant = 0; octant < 8; ++octant) {
      const uint64_t end = finestKeysIn(brickKeys[brick] << 3U | octant).end;
      bound[octant + 1] = gpu::lowerBoundNear(pointKeys, pointCount, bound[octant], end);
      occupied[brick * 8 + octant] = bound[octant + 1] > bound[octant] ? 1 : 0;
    }
  }
};

// Each cell that holds points has one token that stands for them all.
struct Tokens {
  const uint32_t* tokensBefore;  // per cell, and one more
  const Point* tokens;

  [[nodiscard]] RS_SHARED const Point* of(int32_t cell) const {
    return tokensBefore[cell + 1] > tokensBefore[cell] ? tokens + tokensBefore[cell] : nullptr;
  }
};

// Runs on one level, after the one below it.
struct SumTokens {
  OctreeView tree;
  const Point* points;
  const uint32_t* bounds;
  int32_t firstCell;
  Tokens tokens;
  Point* storage;

  RS_SHARED void operator()(uint32_t i) const {
    const int32_t cell = firstCell + static_cast<int32_t>(i);
    if (tokens.of(cell) == nullptr) return;
    PointSum sum(tree.centreOf(cell));
    if (tree.isLeaf(cell)) {
      const uint32_t* bound = bounds + cell + (cell >> 3);
      for (uint32_t point = bound[0]; point < bound[1]; ++point) sum.add(points[point], points[point].area);
    } else {
      for (int octant = 0; octant < 8; ++octant) {
        if (const Point* part = tokens.of(tree.children[cell] * 8 + octant)) sum.add(*part, part->area);
      }
    }
    storage[tokens.tokensBefore[cell]] = sum.mean();
  }
};

// Dense voting. Each leaf collects stick votes from the tokens of its own size around it, so sigma follows the
// cell. The saliency peaks across the surface where the weighted distance to the voters' planes is zero.
struct CollectCellVotes {
  static constexpr float kSigma = 0.7F;  // in cells

  OctreeView tree;
  Tokens tokens;
  CellVote* votes;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    votes[cell] = {};
    if (!tree.isLeaf(cell)) return;
    const Vec3f centre = tree.centreOf(cell);
    const float perSigmaSquared = 1 / square(kSigma * tree.sizeOf(cell));
    PointSum sum(centre);
    float distanceSum = 0;
    float agreementSum = 0;
    for (int k = 0; k < 27; ++k) {
      const Neighbour other = tree.neighbour(cell, neighbourOffset(k));
      const Point* voter = other.cell == kNoCell ? nullptr : tokens.of(other.cell);
      if (voter == nullptr) continue;
      const Vec3f offset = centre - voter->position;
      const float weight = voter->area * decay(dot(offset, offset) * perSigmaSquared);
      sum.add(*voter, weight);
      distanceSum += weight * dot(voter->normal, offset);
      agreementSum += weight * norm(voter->normal);
    }
    if (!(agreementSum > 0)) return;
    const float distance = distanceSum / agreementSum;
    const Point mean = sum.mean();
    // Undoes the decay across the surface, up to a cell away.
    const float across = decay(lesser(square(distance) * perSigmaSquared, 1 / square(kSigma)));
    const float saliency = norm(mean.normal) * sum.weight() * perSigmaSquared / (static_cast<float>(kPi) * across);
    votes[cell] = {distance, lesser(saliency, 1.0F), mean.footprint, mean.colour};
  }
};

}  // namespace kernels
}  // namespace resurface
