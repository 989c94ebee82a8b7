// Carries the points of one site into a coordinate system. PROJ's best operation at the site serves them all, so the
// result has no step where another would take over.
#pragma once

#include <memory>

#include "datasets/crs/coordinate_system.h"

namespace resurface {

// How well a change of datum is known at a site.
struct DatumShift {
  double accuracy = 0;        // in metres: 0 if the datum stays, and infinite if PROJ knows no figure
  std::string missingGrid{};  // that a more accurate transformation needs; empty if there is none

  static DatumShift between(const CoordinateSystem& source, const CoordinateSystem& target, const GeoPosition& site);
};

// Heights only change their unit, unless the target has its own. Then the source's count as ellipsoidal if it has none.
// The constructors throw if PROJ has no way, or lacks the geoid model that the heights need.
class Reprojection {
 public:
  // From metres east, north and up of `origin`. If the points came from the target by toGeodetic(), whatever PROJ
  // lacks cancels out, and `isWayBack` says so.
  Reprojection(const GeoPosition& origin, CoordinateSystem target, bool isWayBack = false);
  // From a system of lengths, for points near `site`.
  Reprojection(const CoordinateSystem& source, const Vec3d& site, CoordinateSystem target);

  // The inverse of the way from east, north and up, for points of one site. The heights of a system of two axes are
  // taken to be in the unit of its x and y, or in metres if those are angles.
  static std::vector<GeoPosition> toGeodetic(const CoordinateSystem& source, std::span<const Vec3d> points);

  // For a target of two axes, in place of the unit of its x and y.
  void setHeightUnit(double metres) { metresPerUnit_.z = target_.heights.empty() ? metres : metresPerUnit_.z; }

  // Only one thread may call it at a time. Throws if a point lies outside the projection's domain.
  void apply(std::span<Vec3d> points) const;

  [[nodiscard]] const CoordinateSystem& target() const { return target_; }
  [[nodiscard]] const GeoPosition& site() const { return site_; }
  // The lengths, at the site, of one unit of the result's x, y and z.
  [[nodiscard]] const Vec3d& metresPerUnit() const { return metresPerUnit_; }
  // What is added to a height at the site, in metres.
  [[nodiscard]] double heightChange() const { return heightChange_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Operation;

  void choose(const CoordinateSystem& source, const Vec3d& site, bool isWayBack);

  std::optional<GeoPosition> origin_;
  GeoPosition site_{};
  CoordinateSystem target_;
  std::shared_ptr<Operation> operation_;  // null between equal systems
  Vec3d metresPerUnit_{};
  double sourceUnit_ = 1;  // a model has one unit on all its axes
  double heightChange_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace resurface
