#pragma once

#include "geometry/voting/morton_order_math.h"
#include "gpu/lanes.h"
#include "gpu/primitives_math.h"

namespace resurface::kernels {

// Votes end at this many sigmas.
inline constexpr float kVoteReach = 1.5F;

template <class Float>
struct StickVote {
  Vec3<Float> normal;
  Float strength;
};

// A stick's vote at `offset` sigmas from it: the normal of the circle that leaves the voter square to its normal,
// with strength exp(-(arc^2 + c curvature^2)). Nothing beyond 45 degrees from the voter's plane.
template <class Float>
RS_SHARED StickVote<Float> stickVote(const Vec3f& normal, const Vec3<Float>& offset) {
  constexpr float kCurvatureCost = 0.1F;
  const Float lengthSquared = dot(offset, offset);
  const Float height = dot(normal, offset);
  const Float perLengthSquared = 1.0F / (lengthSquared + 1e-12F);
  const Float sineSquared = height * height * perLengthSquared;
  // (angle / sine)^2, to 0.4% at 45 degrees.
  const Float arcSquared = lengthSquared * (1.0F + sineSquared * (1.0F / 3 + sineSquared * 0.26F));
  const Float strength = decay(arcSquared + 4 * kCurvatureCost * sineSquared * perLengthSquared);
  const Float reflect = -2.0F * height * perLengthSquared;
  return {{normal.x + reflect * offset.x, normal.y + reflect * offset.y, normal.z + reflect * offset.z},
          ((sineSquared < 0.5F) & (lengthSquared < kVoteReach * kVoteReach)) ? strength : Float{}};
}

// A tile is a run of points that share a cell as wide as their votes reach; its voters lie in the 27 cells around.
struct FindVoters {
  const uint64_t* finestKeys;
  uint32_t pointCount;
  const uint64_t* cellOfPoint;
  const uint32_t* tileStarts;
  gpu::IndexRange* voters;

  RS_SHARED void operator()(uint32_t tile) const {
    const uint32_t start = tileStarts[tile];
    const int level = levelOf(cellOfPoint[start]);
    const Vec3i centre = coordinatesOf(cellOfPoint[start]);
    for (int k = 0; k < 27; ++k) {
      const Vec3i cell = centre + Vec3i{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
      gpu::IndexRange range{0, 0};
      if ((cell.x | cell.y | cell.z) >> level == 0) {
        const KeyRange keys = finestKeysIn(cellKey(level, cell));
        range.begin = gpu::lowerBoundNear(finestKeys, pointCount, start, keys.begin);
        range.end = gpu::lowerBoundNear(finestKeys, pointCount, range.begin, keys.end);
      }
      voters[static_cast<size_t>(tile) * 27 + k] = range;
    }
  }
};

// A row is a tile. Its lanes are receivers, which all hear the same voters in the same order.
struct CollectVotes {
  static constexpr int kReceiversAtOnce = 32;
  static constexpr int kPointWords = sizeof(Point) / 4;

  const Point* points;
  uint32_t pointCount;
  const uint32_t* tileStarts;
  uint32_t tileCount;
  const gpu::IndexRange* voters;
  float sigmaInFootprints;
  float leastSaliency;
  Point* voted;
  uint32_t* inlierFlags;

  template <class L>
  RS_SHARED void run(int lane, int tile) const {
    const uint32_t end = tile + 1U < tileCount ? tileStarts[tile + 1] : pointCount;
    for (uint32_t first = tileStarts[tile] + lane; first < end; first += kReceiversAtOnce) {
      collect<L>(first, static_cast<int>(end - first), voters + static_cast<size_t>(tile) * 27);
    }
  }

  template <class L>
  RS_SHARED void collect(uint32_t first, int count, const gpu::IndexRange* ranges) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    const Int word = lesser(L::laneIndex(), Int{} + (count - 1)) * kPointWords;
    const Vec3<Float> position = gpu::gatherVec3<L>(&points[first].position, word);
    const Vec3<Float> ownNormal = gpu::gatherVec3<L>(&points[first].normal, word);
    const Float perSigma = 1.0F / (sigmaInFootprints * L::gatherFloat(&points[first].footprint, word));

    Vec3<Float> squares{};   // xx, yy, zz
    Vec3<Float> products{};  // yz, zx, xy
    Float lift{};
    for (int k = 0; k < 27; ++k) {
      for (uint32_t i = ranges[k].begin; i < ranges[k].end; ++i) {
        const Point& voter = points[i];
        const Vec3<Float> offset = (position - gpu::broadcast<L>(voter.position)) * perSigma;
        const typename L::Mask hears =
            (dot(offset, offset) < kVoteReach * kVoteReach) & (dot(voter.normal, ownNormal) > 0.0F);
        if (!L::any(hears)) continue;
        const auto [normal, strength] = stickVote(voter.normal, offset);
        const Float weight = hears ? strength * voter.area : Float{};
        const Vec3<Float> weighted = normal * weight;
        squares += {weighted.x * normal.x, weighted.y * normal.y, weighted.z * normal.z};
        products += {weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y};
        // Zero if both points lie on one circle with these normals, so curved surfaces do not shrink.
        lift += weight * (dot(voter.normal, offset) + dot(ownNormal, offset));
      }
    }

    // Scaled so that a full plane gives 1.
    const Float scale = perSigma * perSigma * static_cast<float>(1 / (kPi * 0.8946));
    const Mat3<Float> tensor = Mat3<Float>{{squares.x, products.z, products.y},
                                           {products.z, squares.y, products.x},
                                           {products.y, products.x, squares.z}} *
                               scale;
    Vec3<Float> normal = ownNormal;
    for (int step = 0; step < 4; ++step) {
      normal = tensor * normal + normal * (Float{} + 1e-6F);
      normal = normal / L::sqrt(dot(normal, normal));
    }
    // The other two eigenvalues follow from the trace and the sum of squares.
    const Float largest = dot(normal, tensor * normal);
    const Float rest = tensor.trace() - largest;
    const Float restSquared =
        dot(tensor.x, tensor.x) + dot(tensor.y, tensor.y) + dot(tensor.z, tensor.z) - square(largest);
    const Float second = 0.5F * (rest + L::sqrt(greater(2.0F * restSquared - square(rest), Float{})));
    const Float shift = lift * scale / (2.0F * perSigma * (tensor.trace() + 1e-6F));

    const typename L::Mask live = L::laneIndex() < count;
    gpu::scatterVec3<L>(&voted[first].position, word, position - normal * shift, live);
    gpu::scatterVec3<L>(&voted[first].normal, word, normal, live);
    L::scatter(inlierFlags + first, L::laneIndex(), largest - second >= leastSaliency ? Int{} + 1 : Int{}, live);
  }
};

}  // namespace resurface::kernels
