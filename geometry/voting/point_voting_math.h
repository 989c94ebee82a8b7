// The kernels of point_voting.h.
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"
#include "geometry/voting/neighbours_math.h"
#include "geometry/voting/vote_field_math.h"

namespace resurface::kernels {

// Sums the stick votes at each point, and from the tensor finds its normal, its position and whether it is an inlier.
// Points that face opposite ways are two sides of something thin, and do not vote for each other.
struct CollectVotes {
  // A point is redundant where voters with under kFinerRatio of its footprint cover kFinerCoverage of the surface. With
  // a ratio near 1, equal points would remove each other; with less coverage, holes would open beside finer patches.
  static constexpr float kFinerRatio = 0.6F;
  static constexpr float kFinerCoverage = 0.6F;

  static constexpr int kPointWords = sizeof(Point) / 4;

  const Point* voters;
  BoxTreeView tree;
  int pointCount;
  float sigmaInFootprints;
  float minSaliency;
  bool showSaliencies;
  Point* points;  // that receive the votes, and are changed by them
  uint32_t* inlierFlags;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    const int count = pointCount - first;
    const Int word = lesser(L::laneIndex(), Int{} + (count - 1)) * kPointWords;
    const Vec3<Float> position = gpu::gatherVec3<L>(&points[first].position, word);
    const Vec3<Float> ownNormal = gpu::gatherVec3<L>(&points[first].normal, word);
    const Float footprint = L::gatherFloat(&points[first].footprint, word);
    const Float inverseSigma = 1.0F / (sigmaInFootprints * footprint);

    Vec3<Float> diagonal{};     // xx, yy, zz
    Vec3<Float> offDiagonal{};  // yz, zx, xy
    Float heightSum{};
    Float footprintSum{};
    Float finerWeight{};
    // Scaled so that a full plane gives 1: exp(-r^2) integrates to 0.8946 pi over the disc of radius kVoteReach.
    const Float scale = inverseSigma * inverseSigma * static_cast<float>(1 / (kPi * 0.8946));
    Receivers<L, 3> receivers{{position.x, position.y, position.z}, inverseSigma};
    receivers.forEachVoter(
        tree, kVoteReach, [&](uint32_t i, const std::array<Float, 3>& to, Float, typename L::Mask near) {
          const Point& voter = voters[i];
          const Vec3<Float> offset{to[0], to[1], to[2]};
          const auto [normal, strength] = stickVote(voter.normal, offset);
          // A coarser voter's position is less certain, so it is weighted by its inverse variance, up to a cap.
          const Float precision = lesser(square(footprint * (1 / voter.footprint)) * 1.5F, Float{} + 1.0F);
          const Float weight =
              (near & (dot(voter.normal, ownNormal) > 0.0F)) ? strength * voter.area * precision : Float{};
          footprintSum += weight * voter.footprint;
          finerWeight += voter.footprint < kFinerRatio * footprint ? weight : Float{};
          const Vec3<Float> weighted = normal * weight;
          diagonal += {weighted.x * normal.x, weighted.y * normal.y, weighted.z * normal.z};
          offDiagonal += {weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y};
          // The receiver's height above the voter's surface. It is zero if both points lie on one circle with these
          // normals, so curved surfaces do not shrink.
          heightSum += weight * (dot(voter.normal, offset) + dot(ownNormal, offset));
          // A coarse point among fine ones has very many voters. Once it is redundant, it reaches for no more.
          if (showSaliencies) return;
          receivers.inverseSigma = finerWeight * scale < kFinerCoverage ? inverseSigma : L::all(1e30F);
        });

    const Mat3<Float> tensor = Mat3<Float>{{diagonal.x, offDiagonal.z, offDiagonal.y},
                                           {offDiagonal.z, diagonal.y, offDiagonal.x},
                                           {offDiagonal.y, offDiagonal.x, diagonal.z}} *
                               scale;
    Vec3<Float> normal = ownNormal;
    // Power iteration for the first eigenvector. The point's own normal is a close start, so a few steps do.
    for (int step = 0; step < 4; ++step) {
      normal = tensor * normal + normal * (Float{} + 1e-6F);
      normal = normal / L::sqrt(dot(normal, normal));
    }
    // The other two eigenvalues follow from the trace and the sum of squares.
    const Float largest = dot(normal, tensor * normal);
    const Float otherSum = tensor.trace() - largest;
    const Float otherSumOfSquares =
        dot(tensor.x, tensor.x) + dot(tensor.y, tensor.y) + dot(tensor.z, tensor.z) - square(largest);
    const Float second = 0.5F * (otherSum + L::sqrt(greater(2.0F * otherSumOfSquares - square(otherSum), Float{})));
    const Float shift = heightSum * scale / (2.0F * inverseSigma * (tensor.trace() + 1e-6F));

    const typename L::Mask live = L::laneIndex() < count;
    gpu::scatterVec3<L>(&points[first].position, word, position - normal * shift, live);
    gpu::scatterVec3<L>(&points[first].normal, word, normal, live);
    const Float saliencyFromOthers = largest - second - L::gatherFloat(&points[first].area, word) * scale;
    const typename L::Mask isNeeded = finerWeight * scale < kFinerCoverage;
    L::scatter(inlierFlags + first, L::laneIndex(),
               ((saliencyFromOthers >= minSaliency) & isNeeded) ? Int{} + 1 : Int{}, live);
    L::scatter(&points[first].footprint, word, footprintSum * scale / tensor.trace(), live & (tensor.trace() > 0.0F));
    if (!showSaliencies) return;
    const auto byte = [](Float saliency) { return L::toInt(clampTo(255.0F * saliency, 0.0F, 255.0F)); };
    const Float third = otherSum - second;
    L::scatter(&points[first].colour, word,
               byte(largest - second) | byte(2.0F * (second - third)) << 8 | byte(4.0F * third) << 16, live);
  }
};

struct FlagOwnedPoints {
  const Point* points;
  Box box;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const { flags[i] = box.owns(points[i].position) ? 1 : 0; }
};

// Keys that sort points by the octave of their footprints, the coarsest first.
struct KeyByFootprint {
  const Point* points;
  uint64_t* keys;

  RS_SHARED void operator()(uint32_t i) const { keys[i] = ~bitCast<uint32_t>(points[i].footprint) >> 23U; }
};

// Bits that hold only noise would not compress in the stage cache.
struct RoundPoints {
  Point* points;

  RS_SHARED void operator()(uint32_t i) const {
    const auto [x, y, z] = points[i].normal;
    points[i].normal = {withPrecision<10>(x), withPrecision<10>(y), withPrecision<10>(z)};
    points[i].footprint = withPrecision<7>(points[i].footprint);
  }
};

}  // namespace resurface::kernels
