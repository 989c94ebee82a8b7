// Tells the points of an object from those of its surroundings.
#pragma once

#include "features/photos/pixel_regions.h"
#include "geometry/model/point_cloud.h"
#include "geometry/subject/stand.h"

namespace resurface {

class ObjectPoints {
 public:
  // Takes the points on the stand that hang together near its centre: its connected components, weighted by their area
  // and by how central they are, as far as they rival the heaviest.
  ObjectPoints(const std::vector<Point>& all, const Stand& stand);

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

  // Whether a place is on the support or beyond the stand. Elsewhere a part of the object may hang loose.
  [[nodiscard]] bool isSurrounding(const Vec3d& place) const { return !stand_.holds(place) && !isFloor(place); }

 private:
  // The bottom of a pot may lie as low as a curl of the support, and its points are loose, since only far photos look
  // into it. But it lies within the pot's wall.
  [[nodiscard]] bool isFloor(const Vec3d& place) const;
  // In the plan view of a stand with a support.
  [[nodiscard]] int cellOf(const Vec3d& place) const;

  Stand stand_;
  std::vector<Point> points_;
  Mat3d toPlan_;
  PixelSet enclosed_;
  double highestFloor_ = 0;
};

}  // namespace resurface
