// One side of a comparison: a mesh or a cloud, and the search for its point nearest to another.
#pragma once

#include "datasets/io/files.h"
#include "datasets/modules/pcl.h"
#include "densify/texture/nearest_face.h"

namespace resurface {

// Positions are floats about origin(). Any thread may call it.
class ComparedSurface {
 public:
  // Reads PLY, PCD, LAS or a text table. Points that are not finite, and faces without area, are left out.
  explicit ComparedSurface(const Path& path);
  ComparedSurface(const ComparedSurface&) = delete;
  ComparedSurface& operator=(const ComparedSurface&) = delete;
  ~ComparedSurface() = default;

  [[nodiscard]] const Vec3d& origin() const { return origin_; }
  [[nodiscard]] const std::vector<Vec3f>& points() const { return points_; }

  // A mesh is sampled by area. A cloud gives one point in each cell, so that its dense parts count no more.
  [[nodiscard]] std::vector<Vec3f> sample(double cell) const;
  // The same, with cells that are small for the cloud's size.
  [[nodiscard]] std::vector<Vec3f> sample() const;

  // With the normal there, of either sign.
  [[nodiscard]] OrientedPoint nearestTo(const Vec3f& point) const;
  [[nodiscard]] double distanceTo(const Vec3f& point) const;

 private:
  Vec3d origin_{};
  std::vector<Vec3f> points_;
  HostMesh mesh_;  // empty for a cloud
  std::optional<FaceBvh> faces_;
  std::unique_ptr<PointSearch> search_;  // for a cloud
};

}  // namespace resurface
