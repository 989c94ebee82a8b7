#include "densify/subject/object_points.h"

#include <algorithm>

#include "geometry/camera/rotation.h"
#include "geometry/disjoint_sets.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr int kPlanSide = 128;

std::vector<Point> centralComponents(std::vector<Point> points, const Stand& stand) {
  constexpr int kSide = 64;  // voxels across the ball; points in touching ones are connected
  constexpr float kMaxSpread = 1.5F;
  constexpr double kMinShare = 0.1;  // stereo may miss what links a part, such as a thin neck
  std::erase_if(points, [&](const Point& point) { return !stand.holds(point.position.as<double>()); });
  if (points.empty()) return points;
  // Wide patches carry the object's depth out over a plain background, and leave such points loose.
  std::vector<float> footprints(points.size());
  std::ranges::transform(points, footprints.begin(), &Point::footprint);
  const float widest = kMaxSpread * median(footprints);
  std::erase_if(points, [&](const Point& point) { return point.footprint > widest; });
  const auto offsetOf = [&](const Point& point) { return (point.position.as<double>() - stand.centre) / stand.radius; };
  // An empty layer of voxels all round spares the tests for the border.
  const auto voxelOf = [&](const Point& point) {
    const Vec3<int> at = ((offsetOf(point) + Vec3d{1, 1, 1}) * (kSide / 2.0 - 1.01) + Vec3d{1, 1, 1}).as<int>();
    return (at.z * kSide + at.y) * kSide + at.x;
  };
  std::vector<double> weights(size_t{kSide} * kSide * kSide);
  for (const Point& point : points) weights[voxelOf(point)] += point.area * decay(square(2.5 * norm(offsetOf(point))));
  DisjointSets components(weights.size());
  for (int voxel = 0; voxel < std::ssize(weights); ++voxel) {
    for (int k = 0; k < 13 && weights[voxel] > 0; ++k) {
      const int other = voxel + ((k / 9 - 1) * kSide + k / 3 % 3 - 1) * kSide + k % 3 - 1;
      if (weights[other] > 0) components.join(voxel, other);
    }
  }
  std::vector<double> totals(weights.size());
  for (uint32_t voxel = 0; voxel < weights.size(); ++voxel) totals[components.rootOf(voxel)] += weights[voxel];
  const double minimum = kMinShare * std::ranges::max(totals);
  std::erase_if(points, [&](const Point& point) { return totals[components.rootOf(voxelOf(point))] < minimum; });
  return points;
}

}  // namespace

ObjectPoints::ObjectPoints(const std::vector<Point>& all, const Stand& stand)
    : stand_(stand),
      points_(centralComponents(all, stand)),
      toPlan_(stand.support ? frameAlong(stand.support->normal) : Mat3d::identity()),
      enclosed_{kPlanSide, kPlanSide} {
  if (!stand.support || points_.empty()) return;
  PixelSet wall{kPlanSide, kPlanSide};
  std::vector<double> heights;
  for (const Point& point : points_) {
    const Vec3d place = point.position.as<double>();
    if (heights.emplace_back(stand.support->heightOf(place)) < 4 * stand.tolerance()) wall.members[cellOf(place)] = 1;
  }
  highestFloor_ = median(heights);
  for (const std::vector<int>& region : wall.dilated(1).inverted().regions()) {
    if (!wall.touchesBorder(region)) enclosed_.add(region);
  }
  enclosed_ = enclosed_.dilated(2);
  std::ranges::copy_if(all, std::back_inserter(points_),
                       [&](const Point& point) { return isFloor(point.position.as<double>()); });
}

bool ObjectPoints::isFloor(const Vec3d& place) const {
  if (!stand_.support) return false;
  const double height = stand_.support->heightOf(place);
  return height > 0.15 * stand_.tolerance() && height <= highestFloor_ && enclosed_.members[cellOf(place)] != 0;
}

int ObjectPoints::cellOf(const Vec3d& place) const {
  const Vec3d at = toPlan_ * (place - stand_.centre) / stand_.radius;
  const auto index = [](double value) { return static_cast<int>(clampTo((value + 1) / 2, 0.0, 0.999) * kPlanSide); };
  return index(at.y) * kPlanSide + index(at.x);
}

}  // namespace resurface
