// Restores sharp features after marching cubes. As in dual contouring (Ju et al. 2002), a vertex moves to the minimum
// of the quadratic error function (QEF) of the planes around it.
#pragma once

#include "densify/surface/cell_votes_math.h"
#include "geometry/model/mesh.h"
#include "geometry/voting/decomposition_math.h"

namespace resurface::kernels {

// The QEF of the planes of the tokens around a vertex, as normal equations. Lengths are in cells, from the vertex.
class Qef {
 public:
  RS_SHARED void add(const Vec3f& normal, const Vec3f& offset, float weight) {
    const float height = dot(normal, offset);
    normalMatrix_ = normalMatrix_ + outer(normal, normal) * weight;
    rightSide_ += normal * (weight * height);
    squaredHeights_ += weight * height * height;
  }

  // Finds the step to a corner within `cornerReach`, or else to a crease, by a truncated pseudo-inverse. Returns false
  // if the planes meet in neither.
  RS_SHARED bool findFeature(float cornerReach, Vec3f& step, bool& isCorner) const {
    constexpr float kMinShare = 0.08F;     // of the first eigenvalue; a fold of 32 degrees
    constexpr float kMaxResidual = 0.12F;  // RMS, in cells; a pole's or a rough patch's planes do not meet
    const std::array matrix{normalMatrix_.x.x, normalMatrix_.y.x, normalMatrix_.y.y,
                            normalMatrix_.z.x, normalMatrix_.z.y, normalMatrix_.z.z};
    std::array<float, tensorSize(3)> values{};
    Decompose<3>{matrix.data(), 1, values.data()}.run<gpu::OneLane>(0, 0);
    const TensorView tensor{values.data(), 3};
    const auto isSalient = [&](int k) { return tensor.eigenvalue(k) > kMinShare * tensor.eigenvalue(0); };
    const auto stepAlong = [&](int k) {
      const Vec3f direction{tensor.direction(k)[0], tensor.direction(k)[1], tensor.direction(k)[2]};
      return direction * (dot(direction, rightSide_) / tensor.eigenvalue(k));
    };
    if (!isSalient(1)) return false;
    step = stepAlong(0) + stepAlong(1);
    const Vec3f meeting = isSalient(2) ? step + stepAlong(2) : step;
    isCorner = isSalient(2) && norm(meeting) < cornerReach;
    if (isCorner) step = meeting;
    return squaredHeights_ - dot(rightSide_, meeting) < square(kMaxResidual) * normalMatrix_.trace();
  }

  // Returns the step onto the mean plane, which is right only if the planes are nearly parallel.
  [[nodiscard]] RS_SHARED Vec3f stepOntoPlane() const { return rightSide_ / normalMatrix_.trace(); }

 private:
  Mat3f normalMatrix_{};
  Vec3f rightSide_{};
  float squaredHeights_ = 0;
};

// Marching cubes cuts creases off, and mixed votes round them. Where curve or junction saliency is high, the nearest
// vertices move to where the planes meet, and the next ones onto their own side's plane.
struct SharpenCreases {
  static constexpr float kCreaseReach = 0.7F;  // in cells; of any edge across a crease, one end is this near
  static constexpr float kCornerReach = 1;     // in cells; a longer reach would pile more vertices onto one corner
  static constexpr float kMove = 0.9F;         // short of all the way, so that no triangle collapses

  OctreeView tree;
  Tokens tokens;
  const uint8_t* crossings;
  const uint32_t* firstVertices;
  Vertex* vertices;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    if (crossings[cell] == 0) return;
    std::array<const Point*, 27> voters;
    int count = 0;
    Vec3f normalSum{};
    float lengthSum = 0;
    for (int k = 0; k < 27; ++k) {
      const Neighbour other = tree.neighbour(cell, neighbourOffset(k));
      const Point* voter = other.cell == kNoCell ? nullptr : tokens.of(other.cell);
      if (voter == nullptr) continue;
      voters[count++] = voter;
      normalSum += voter->normal * voter->area;
      lengthSum += voter->area;
    }
    // Normals that agree this well hold no crease, which spares most cells the QEF.
    if (!(norm(normalSum) < 0.97F * lengthSum)) return;
    for (int k = 0; k < countBits(crossings[cell]); ++k) {
      Vec3f& position = vertices[firstVertices[cell] + k].position;
      position += stepFrom(position, 1 / tree.sizeOf(cell), voters, count) * tree.sizeOf(cell);
    }
  }

  static RS_SHARED Vec3f stepFrom(const Vec3f& position, float perCell, const std::array<const Point*, 27>& voters,
                                  int count) {
    const auto offsetOf = [&](const Point& voter) { return (voter.position - position) * perCell; };
    // A token that straddles the crease has a short normal, and says little.
    const auto weightOf = [&](const Point& voter) {
      return voter.area * square(perCell) * square(square(square(dot(voter.normal, voter.normal)))) *
             decay(0.5F * dot(offsetOf(voter), offsetOf(voter)));
    };
    Qef all;
    for (int k = 0; k < count; ++k) all.add(normalized(voters[k]->normal), offsetOf(*voters[k]), weightOf(*voters[k]));
    Vec3f step{};
    bool isCorner = false;
    if (!all.findFeature(kCornerReach, step, isCorner)) return {};
    if (isCorner || norm(step) < kCreaseReach) return step * +kMove;
    Qef ownSide;
    for (int k = 0; k < count; ++k) {
      const Vec3f normal = normalized(voters[k]->normal);
      const Vec3f offset = offsetOf(*voters[k]);
      ownSide.add(normal, offset, 1e-20F + weightOf(*voters[k]) * decay(square(dot(normal, offset) / 0.3F)));
    }
    const Vec3f onto = ownSide.stepOntoPlane();
    return norm(onto) < kCreaseReach ? onto : Vec3f{};
  }
};

}  // namespace resurface::kernels
