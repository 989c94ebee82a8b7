// The kernels of dense voting: they merge the points of each cell into one token, and collect the tokens' votes.
#pragma once

#include "densify/depth/depth_map.h"
#include "densify/surface/octree_math.h"

namespace resurface {

// What the votes say at a cell's centre. All 0 where none arrive.
struct CellVote {
  float distance;      // to the voted surface, positive outside
  float saliency;      // of that surface: about 1 where points cover it, less at its boundary or where they disagree
  float footprint;     // of the voters
  Rgba colour;         // its alpha is the share of the voters that were measured
  int32_t normal = 0;  // of that surface, packed as a depth map's
};

namespace kernels {

// A weighted mean of points, which is a point again. Its normal is short where their normals disagree.
class PointSum {
 public:
  RS_SHARED explicit PointSum(const Vec3f& origin) : origin_(origin) {}

  RS_SHARED void add(const Point& point, float weight) {
    offset_ += (point.position - origin_) * weight;
    normal_ += point.normal * weight;
    colour_ += Vec3i{point.colour.r, point.colour.g, point.colour.b}.as<float>() * weight;
    alpha_ += static_cast<float>(point.colour.a) * weight;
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
            {byte(colour_.x), byte(colour_.y), byte(colour_.z), byte(alpha_)}};
  }

 private:
  Vec3f origin_;
  Vec3f offset_{}, normal_{}, colour_{};
  float alpha_ = 0;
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

// Each cell that holds points has one token, as tensor voting calls a voter: their mean, weighted by area.
struct Tokens {
  const uint32_t* tokensBefore;  // per cell, and one more
  const Point* tokens;

  [[nodiscard]] RS_SHARED const Point* of(int32_t cell) const {
    return tokensBefore[cell + 1] > tokensBefore[cell] ? tokens + tokensBefore[cell] : nullptr;
  }
};

// Makes the tokens of one level, from the points or from the tokens of the level below, which must be done.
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

// Dense voting. Each cell collects stick votes from the tokens of its own size around it, so sigma follows the
// cell. The saliency peaks across the surface where the weighted distance to the voters' planes is zero. Where few
// votes arrive, the parent's plane stands in. Runs on one level, after the one above it.
struct CollectCellVotes {
  // This is in cells. Only the 27 cells around vote, so a wider Gaussian would be cut off; a narrower one is noisier.
  static constexpr float kSigma = 0.7F;
  // Under this, the parent's plane is blended in. A higher limit blurs detail; a lower one leaves sparse parts ragged.
  static constexpr float kEnoughSaliency = 0.4F;
  // Confidence comes from cells this wide. Its border keeps faces from merging, so it must not be speckled.
  static constexpr float kConfidenceFootprints = 10;

  OctreeView tree;
  const int32_t* parents;
  int32_t firstCell;
  Tokens tokens;
  CellVote* votes;

  RS_SHARED void operator()(uint32_t i) const {
    const int32_t cell = firstCell + static_cast<int32_t>(i);
    const Vec3f centre = tree.centreOf(cell);
    const float size = tree.sizeOf(cell);
    const CellVote own = collect(cell, centre, size);
    votes[cell] =
        cell < 8 || own.saliency >= kEnoughSaliency ? own : blendedWithParent(own, parents[cell >> 3], centre, size);
    if (cell >= 8 && size < kConfidenceFootprints * votes[cell].footprint && votes[parents[cell >> 3]].saliency > 0)
      votes[cell].colour.a = votes[parents[cell >> 3]].colour.a;
  }

  [[nodiscard]] RS_SHARED CellVote blendedWithParent(const CellVote& own, int32_t parent, const Vec3f& centre,
                                                     float size) const {
    const CellVote& coarse = votes[parent];
    if (coarse.saliency == 0) return own;
    const Vec3f normal = unpackNormal<gpu::OneLane>(coarse.normal);
    // Points whose footprint is about as wide as the cell say as much here as in the parent. Where the points are
    // finer, the parent's plane is only a guess.
    const float inherited = coarse.saliency * (size < 1.5F * coarse.footprint ? 0.9F : 0.15F);
    const float weight = (1 - own.saliency / kEnoughSaliency) * inherited;
    const float share = weight / (weight + own.saliency);
    if (!(share > 0)) return own;
    const float distance = coarse.distance + dot(normal, centre - tree.centreOf(parent));
    const Vec3f mixed = normalized(normal * share + unpackNormal<gpu::OneLane>(own.normal) * (1 - share));
    const CellVote& stronger = share > 0.5F ? coarse : own;
    return {own.distance + (distance - own.distance) * share, own.saliency + weight, stronger.footprint,
            stronger.colour, packNormalAndCost<gpu::OneLane>(mixed, 0)};
  }

  [[nodiscard]] RS_SHARED CellVote collect(int32_t cell, const Vec3f& centre, float size) const {
    const float perSigmaSquared = 1 / square(kSigma * size);
    std::array<const Point*, 27> voters;
    std::array<float, 27> weights;
    int count = 0;
    int strongest = 0;
    for (int n = 0; n < 27; ++n) {
      const Neighbour other = tree.neighbour(cell, neighbourOffset(n));
      const Point* voter = other.cell == kNoCell ? nullptr : tokens.of(other.cell);
      if (voter == nullptr) continue;
      const Vec3f offset = centre - voter->position;
      voters[count] = voter;
      weights[count] = voter->area * decay(dot(offset, offset) * perSigmaSquared);
      if (weights[count] > weights[strongest]) strongest = count;
      ++count;
    }
    PointSum sum(centre);
    float distanceSum = 0;
    float agreementSum = 0;
    for (int n = 0; n < count; ++n) {
      // A normal over 120 degrees from the strongest voter's is on the far side of a thin wall, and says nothing here.
      if (dot(voters[n]->normal, voters[strongest]->normal) < -0.5F) continue;
      sum.add(*voters[n], weights[n]);
      distanceSum += weights[n] * dot(voters[n]->normal, centre - voters[n]->position);
      agreementSum += weights[n] * norm(voters[n]->normal);
    }
    if (!(agreementSum > 0)) return {};
    const float distance = distanceSum / agreementSum;
    const Point mean = sum.mean();
    // This undoes the Gaussian's decay across the surface, up to a cell away, so that saliency measures coverage alone.
    const float across = decay(lesser(square(distance) * perSigmaSquared, 1 / square(kSigma)));
    const float saliency =
        norm(mean.normal) * lesser(sum.weight() * perSigmaSquared / (static_cast<float>(kPi) * across), 1.2F);
    return {distance, lesser(saliency, 1.0F), mean.footprint, mean.colour,
            packNormalAndCost<gpu::OneLane>(normalized(mean.normal), 0)};
  }
};

}  // namespace kernels
}  // namespace resurface
