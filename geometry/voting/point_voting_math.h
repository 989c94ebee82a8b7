#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"
#include "geometry/voting/neighbours_math.h"
#include "geometry/voting/vote_field_math.h"

namespace resurface::kernels {

// Points that face opposite ways are two sides of something thin, and do not vote for each other.
struct CollectVotes {
  // A point is not needed where those with this share of its footprint, or less, cover so much of the surface.
  static constexpr float kFiner = 0.6F;
  static constexpr float kCovered = 0.6F;

  static constexpr int kPointWords = sizeof(Point) / 4;

  const Point* points;
  BoxTreeView tree;
  float sigmaInFootprints;
  float leastSaliency;
  bool showSaliencies;
  Point* voted;
  uint32_t* inlierFlags;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    const int count = static_cast<int>(tree.pointCount) - first;
    const Int word = lesser(L::laneIndex(), Int{} + (count - 1)) * kPointWords;
    const Vec3<Float> position = gpu::gatherVec3<L>(&points[first].position, word);
    const Vec3<Float> ownNormal = gpu::gatherVec3<L>(&points[first].normal, word);
    const Float footprint = L::gatherFloat(&points[first].footprint, word);
    const Float perSigma = 1.0F / (sigmaInFootprints * footprint);

    Vec3<Float> squares{};   // xx, yy, zz
    Vec3<Float> products{};  // yz, zx, xy
    Float lift{};
    Float footprints{};
    Float fromFiner{};
    const Receivers<L, 3> receivers{{position.x, position.y, position.z}, perSigma};
    receivers.forEachVoter(
        tree, kVoteReach, [&](uint32_t i, const std::array<Float, 3>& to, Float, typename L::Mask near) {
          const Point& voter = points[i];
          const Vec3<Float> offset{to[0], to[1], to[2]};
          const auto [normal, strength] = stickVote(voter.normal, offset);
          // A coarser voter is less sure of its place.
          const Float precision = lesser(square(footprint * (1 / voter.footprint)) * 1.5F, Float{} + 1.0F);
          const Float weight =
              (near & (dot(voter.normal, ownNormal) > 0.0F)) ? strength * voter.area * precision : Float{};
          footprints += weight * voter.footprint;
          fromFiner += voter.footprint < kFiner * footprint ? weight : Float{};
          const Vec3<Float> weighted = normal * weight;
          squares += {weighted.x * normal.x, weighted.y * normal.y, weighted.z * normal.z};
          products += {weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y};
          // Zero if both points lie on one circle with these normals, so curved surfaces do not shrink.
          lift += weight * (dot(voter.normal, offset) + dot(ownNormal, offset));
        });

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
    const Float fromOthers = largest - second - L::gatherFloat(&points[first].area, word) * scale;
    const typename L::Mask isNeeded = fromFiner * scale < kCovered;
    L::scatter(inlierFlags + first, L::laneIndex(), ((fromOthers >= leastSaliency) & isNeeded) ? Int{} + 1 : Int{},
               live);
    L::scatter(&voted[first].footprint, word, footprints * scale / tensor.trace(), live & (tensor.trace() > 0.0F));
    if (!showSaliencies) return;
    const auto byte = [](Float saliency) { return L::toInt(clampTo(255.0F * saliency, 0.0F, 255.0F)); };
    const Float third = rest - second;
    L::scatter(&voted[first].colour, word,
               byte(largest - second) | byte(2.0F * (second - third)) << 8 | byte(4.0F * third) << 16, live);
  }
};

struct UnflagOthers {
  const Point* points;
  Box wanted;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const {
    if (!wanted.owns(points[i].position)) flags[i] = 0;
  }
};

}  // namespace resurface::kernels
