#include "geometry/frame/world_frame.h"

#include "geometry/camera/rotation.h"
#include "geometry/frame/vertical.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

Vec3d meanOf(std::span<const Vec3d> points) {
  Vec3d sum{};
  for (const Vec3d& point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

// The middle of the points, and their usual distance from a camera.
std::pair<Vec3d, double> extentOf(const SparseModel& model) {
  std::vector<double> distances;
  std::array<std::vector<double>, 3> coordinates;
  for (const SparsePoint& point : model.points) {
    distances.push_back(norm(point.position - model.camera(point.track[0].photo).pose.centre));
    for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back(point.position[axis]);
  }
  return {{median(coordinates[0]), median(coordinates[1]), median(coordinates[2])}, median(distances)};
}

}  // namespace

Similarity fitSimilarity(std::span<const Vec3d> from, std::span<const Vec3d> to, double uprightLever) {
  const Vec3d fromMean = meanOf(from);
  const Vec3d toMean = meanOf(to);
  Mat3d covariance{};
  double variance = 0;
  double toVariance = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    covariance = covariance + outer(to[i] - toMean, from[i] - fromMean);
    variance += square(norm(from[i] - fromMean));
    toVariance += square(norm(to[i] - toMean));
  }
  Mat3d upright{};
  upright.z.z = square(uprightLever) * std::sqrt(variance / toVariance);
  const Mat3d rotation = nearestRotation(covariance + upright);
  const double scale = (rotation.transposed() * covariance).trace() / variance;
  return {scale, rotation, toMean - rotation * fromMean * scale};
}

Box boundsOfMoved(const Box& box, const Similarity& similarity) {
  Box bounds = Box::empty();
  for (const float x : {box.low.x, box.high.x}) {
    for (const float y : {box.low.y, box.high.y}) {
      for (const float z : {box.low.z, box.high.z}) bounds.include(similarity(Vec3d{x, y, z}).as<float>());
    }
  }
  return bounds;
}

void transform(SparseModel& model, const Similarity& similarity) {
  for (Shot& shot : model.shots) {
    if (shot.pose) shot.pose = similarity(*shot.pose);
  }
  for (SparsePoint& point : model.points) point.position = similarity(point.position);
}

void standUpright(SparseModel& model, std::span<const Vec2d> ups) {
  if (!model.points.empty()) standUpright(model, ups, findVertical(model, ups).up);
}

void standUpright(SparseModel& model, std::span<const Vec2d> ups, const Vec3d& up) {
  if (model.points.empty()) return;
  const auto [middle, distance] = extentOf(model);
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const uint32_t middlePhoto = photos[photos.size() / 2];
  const Vec3d right = axesAsShown(model, middlePhoto, ups[middlePhoto]).x;
  const Mat3d rotation = norm(cross(up, right)) > 0.1 ? frameAlong(up, right) : frameAlong(up);
  const double scale = 10 / distance;
  transform(model, {scale, rotation, rotation * middle * -scale});
}

Vec3d upAxisOf(const SparseModel& model, std::span<const Vec2d> ups) {
  Vec3d back{};
  const std::vector<uint32_t> photos = model.registeredPhotos();
  for (const uint32_t photo : photos) back += -model.camera(photo).pose.rotation.z / static_cast<double>(photos.size());
  // Cameras that all look down z make a survey from the air, whichever way they are rotated.
  const Vec3d up = back.z > 0.95 ? back : findVertical(model, ups).up;
  const double largest = std::max({magnitude(up.x), magnitude(up.y), magnitude(up.z)});
  if (magnitude(up.z) == largest) return {0, 0, std::copysign(1, up.z)};
  return magnitude(up.y) == largest ? Vec3d{0, std::copysign(1, up.y), 0} : Vec3d{std::copysign(1, up.x), 0, 0};
}

Vec3d localOriginOf(const SparseModel& model, const Similarity& placement) {
  if (model.points.empty()) return {};
  auto [middle, distance] = extentOf(model);
  middle = placement(middle);
  distance *= placement.scale;
  if (norm(middle) < 100 * distance) return {};
  double unit = 1;
  while (10 * unit < distance) unit *= 10;
  while (unit > distance && unit > 1e-9) unit /= 2;
  return Vec3d{std::round(middle.x / unit), std::round(middle.y / unit), std::round(middle.z / unit)} * unit;
}

}  // namespace resurface
