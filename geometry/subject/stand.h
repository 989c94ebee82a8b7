// Where an object stands in a sparse model: the place that the photos look at, and the plane that supports it.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

struct SupportPlane {
  Vec3d normal;  // of unit length
  double offset;

  [[nodiscard]] double heightOf(const Vec3d& point) const { return dot(normal, point) - offset; }
};

struct Stand {
  Vec3d centre;
  double radius;                        // of the ball that most photos frame
  std::optional<SupportPlane> support;  // none if it shows too few points

  // How far a point of the support may lie off it, as on curled paper.
  [[nodiscard]] double tolerance() const { return 0.015 * radius; }

  // Whether the point may be the object's.
  [[nodiscard]] bool holds(const Vec3d& point) const {
    return norm(point - centre) < radius && (!support || support->heightOf(point) > tolerance());
  }
};

// The model has points. If its photos show several supports, this is the one that they see most of.
Stand findStand(const SparseModel& model);

// The plane that most points in the stand's ball lie on, with the cameras and some points above it, and few below.
std::optional<SupportPlane> findSupport(const Stand& stand, const SparseModel& model);

// The registered photos that agree with the stand's support: they are above it, and see next to nothing below it.
std::vector<uint32_t> photosAbove(const Stand& stand, const SparseModel& model);

}  // namespace resurface
