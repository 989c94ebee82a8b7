// The voting fields: the vote that a tensor casts at an offset. Lengths are in sigmas.
#pragma once

#include <array>

#include "geometry/voting/sites.h"
#include "gpu/base/linear.h"

namespace resurface::kernels {

// Votes end at this many sigmas, where they have decayed to a tenth. The number of voters grows with its D-th power.
inline constexpr float kVoteReach = 1.5F;

// The saliency decay function exp(-(arc^2 + c curvature^2)), along the osculating circle from the voter to the
// receiver. The sine is that of the angle between the chord and the voter's plane. There is no vote beyond 45 degrees.
template <class Float>
RS_SHARED Float strengthAlongArc(Float lengthSquared, Float inverseLengthSquared, Float sineSquared) {
  // The c above. Higher favours flat continuations over curved ones.
  constexpr float kCurvatureCost = 0.1F;
  // (angle / sine)^2, to 0.4% at 45 degrees.
  const Float arcSquared = lengthSquared * (1.0F + sineSquared * (1.0F / 3 + sineSquared * 0.26F));
  return sineSquared < 0.5F ? decay(arcSquared + 4 * kCurvatureCost * sineSquared * inverseLengthSquared) : Float{};
}

template <class Float>
struct StickVote {
  Vec3<Float> normal;
  Float strength;
};

// The fundamental stick field in 3-D: the osculating circle's normal at the receiver.
template <class Float>
RS_SHARED StickVote<Float> stickVote(const Vec3f& normal, const Vec3<Float>& offset) {
  const Float lengthSquared = dot(offset, offset);
  const Float height = dot(normal, offset);
  const Float inverseLengthSquared = 1.0F / (lengthSquared + 1e-12F);
  const Float reflect = -2.0F * height * inverseLengthSquared;
  return {{normal.x + reflect * offset.x, normal.y + reflect * offset.y, normal.z + reflect * offset.z},
          strengthAlongArc(lengthSquared, inverseLengthSquared, height * height * inverseLengthSquared)};
}

// Calls add(entry, row, column) for each entry of a lower triangle.
template <int D, class Add>
RS_SHARED void forEachEntry(const Add& add) {
  RS_UNROLL
  for (int row = 0; row < D; ++row) {
    RS_UNROLL
    for (int column = 0; column <= row; ++column) add(triangleSize(row) + column, row, column);
  }
}

// Adds the vote of any tensor, given decomposed and as a matrix, in the closed form of Mordohai and Medioni
// ("Dimensionality Estimation, Manifold Learning and Function Approximation using Tensor Voting", 2010).
// Of each component's normals only one leans towards the offset v: its projection p onto them. That one votes as
// a stick, with strength w; the others arrive unrotated, with strength u = exp(-|v|^2). Written out, the sum is
//   u T + sum of saliency * (w - u) p p' / |p|^2 + g v' + v g',   where g gathers the terms that rotate p.
// `voteMask` is 1, or 0 for no vote.
template <int D, class Float>
RS_SHARED void addVote(const float* tensor, const float* matrix, const std::array<Float, D>& offset,
                       Float lengthSquared, Float voteMask, std::array<Float, triangleSize(D)>& sum) {
  const Float inverseLengthSquared = 1.0F / (lengthSquared + 1e-12F);
  const Float straightStrength = voteMask * decay(lengthSquared);
  Float alongOffset = -0.5F * tensor[D - 1] * straightStrength;
  std::array<Float, D> rotationTerms{};
  std::array<Float, D> projection{};
  Float heightSquared{};
  int components = D - 1;
  while (components > 0 && tensor[components - 1] == 0) --components;
  RS_NO_UNROLL
  for (int component = 0; component < components; ++component) {
    const float* direction = tensor + D * (component + 1);
    Float height{};
    RS_UNROLL
    for (int k = 0; k < D; ++k) height += offset[k] * direction[k];
    RS_UNROLL
    for (int k = 0; k < D; ++k) projection[k] += height * direction[k];
    heightSquared += height * height;
    const float saliency = tensor[component];
    if (saliency == 0) continue;
    const Float sineSquared = heightSquared * inverseLengthSquared;
    const Float arcStrength = saliency * voteMask * strengthAlongArc(lengthSquared, inverseLengthSquared, sineSquared);
    const Float gain = (arcStrength - saliency * straightStrength) / (heightSquared + 1e-12F);
    forEachEntry<D>([&](int entry, int row, int column) { sum[entry] += gain * projection[row] * projection[column]; });
    RS_UNROLL
    for (int k = 0; k < D; ++k) rotationTerms[k] -= 2.0F * arcStrength * projection[k];
    alongOffset += 2.0F * arcStrength * sineSquared;
  }
  RS_UNROLL
  for (int k = 0; k < D; ++k) rotationTerms[k] = (rotationTerms[k] + alongOffset * offset[k]) * inverseLengthSquared;
  forEachEntry<D>([&](int entry, int row, int column) {
    sum[entry] +=
        straightStrength * matrix[entry] + (rotationTerms[row] * offset[column] + rotationTerms[column] * offset[row]);
  });
}

}  // namespace resurface::kernels
