#include "geometry/world_frame.h"

#include "geometry/linear_solvers.h"
#include "geometry/rotation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

Vec3d meanOf(std::span<const Vec3d> points) {
  Vec3d sum{};
  for (const Vec3d& point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

// Level photos have horizontal x axes. Where those are all parallel, the photos' mean up decides.
Vec3d upOf(const SparseModel& model) {
  Mat3d sideways{};
  Vec3d meanUp{};
  const std::vector<uint32_t> photos = model.registeredPhotos();
  for (const uint32_t photo : photos) {
    const Mat3d axes = model.camera(photo).pose.rotation;
    sideways = sideways + outer(axes.x, axes.x);
    meanUp += -axes.y - axes.z * 0.1;  // a camera that is far from level usually looks down
  }
  const Mat3d towardsLeastSideways =
      (sideways * (1.0 / static_cast<double>(photos.size())) + Mat3d::identity() * 0.01).inverse();
  return normalized(towardsLeastSideways * (towardsLeastSideways * meanUp));
}

}  // namespace

Similarity fitSimilarity(std::span<const Vec3d> from, std::span<const Vec3d> to) {
  const Vec3d fromMean = meanOf(from);
  const Vec3d toMean = meanOf(to);
  Mat3d covariance{};
  double variance = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    covariance = covariance + outer(to[i] - toMean, from[i] - fromMean);
    variance += square(norm(from[i] - fromMean));
  }
  const Mat3d rotation = nearestRotation(covariance);
  const double scale = (rotation.transposed() * covariance).trace() / variance;
  return {scale, rotation, toMean - rotation * fromMean * scale};
}

void transform(SparseModel& model, const Similarity& similarity) {
  for (Shot& shot : model.shots) {
    if (shot.pose)
      shot.pose = Pose{shot.pose->rotation * similarity.rotation.transposed(), similarity(shot.pose->centre)};
  }
  for (SparsePoint& point : model.points) point.position = similarity(point.position);
}

void standUpright(SparseModel& model) {
  if (model.points.empty()) return;
  std::vector<double> distances;
  std::array<std::vector<double>, 3> coordinates;
  for (const SparsePoint& point : model.points) {
    distances.push_back(norm(point.position - model.camera(point.track[0].photo).pose.centre));
    for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back(point.position[axis]);
  }
  const Vec3d middle{median(coordinates[0]), median(coordinates[1]), median(coordinates[2])};
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const Vec3d up = upOf(model);
  const Vec3d right = model.camera(photos[photos.size() / 2]).pose.rotation.x;
  const Mat3d rotation = norm(cross(up, right)) > 0.1 ? frameAlong(up, right) : frameAlong(up);
  const double scale = 10 / median(distances);
  transform(model, {scale, rotation, rotation * middle * -scale});
}

}  // namespace resurface
