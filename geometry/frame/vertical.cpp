#include "geometry/frame/vertical.h"

#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

using Evidence = WorldFrame::Evidence;

constexpr double kInstrumentError = radians(1);  // of a gimbal, a tripod or a turntable
constexpr double kLevelError = radians(3);
constexpr double kGroundSlope = radians(5);
// Finer evidence may move the estimate by this much. Beyond, it is about something else: a wall, or a sideways orbit.
constexpr double kMaxCorrection = radians(30);

// The principal axes of the points are the columns of u, and their variances the values.
Svd principalAxesOf(const std::vector<Vec3d>& points) {
  const Vec3d mean = meanOver(points, std::identity{});
  return decompose(meanOver(points, [&](const Vec3d& point) { return outer(point - mean, point - mean); }));
}

// Nothing unless most of the tags agree: some drones write zeros, and a photo may have been rotated since.
std::optional<Vec3d> upFromTags(const SparseModel& model, std::span<const SensorTags> tags) {
  std::vector<Vec3d> ups;
  for (const uint32_t photo : model.registeredPhotos()) {
    if (photo < tags.size() && norm(tags[photo].up) > 0)
      ups.push_back(model.camera(photo).pose.rotation.transposed() * tags[photo].up);
  }
  const size_t tagged = ups.size();
  for (const double tolerance : {radians(45), radians(15), radians(5)}) {
    if (ups.empty()) break;
    const Vec3d mean = meanOver(ups, std::identity{});
    std::erase_if(ups, [&](const Vec3d& up) { return !(angleBetween(up, mean) < tolerance); });
  }
  if (ups.size() < 2 || 3 * ups.size() < 2 * tagged) return std::nullopt;
  return normalized(meanOver(ups, std::identity{}));
}

Mat3d scatterOfRightAxes(const std::vector<Mat3d>& cameras) {
  return meanOver(cameras, [](const Mat3d& axes) { return outer(axes.x, axes.x); });
}

// Level photos have horizontal x axes. Where those are all parallel, the photos' mean up decides.
Vec3d upOfLevelPhotos(const std::vector<Mat3d>& cameras) {
  // A camera that is far from level usually looks down.
  const Vec3d meanUp = meanOver(cameras, [](const Mat3d& axes) { return -axes.y - axes.z * 0.1; });
  const Mat3d towardsLeastSideways = (scatterOfRightAxes(cameras) + Mat3d::identity() * 0.01).inverse();
  return normalized(towardsLeastSideways * (towardsLeastSideways * meanUp));
}

// A photo on its side does not count against it, since that may only have lost its orientation tag.
bool areLevel(const std::vector<Mat3d>& cameras, const Vec3d& up) {
  const auto isAskew = [&](const Mat3d& axes) {
    const double roll = angleBetween(Vec3d{dot(axes.x, up), dot(axes.y, up), 0}, Vec3d{0, -1, 0});
    return roll > radians(20) && magnitude(roll - radians(90)) > radians(20);
  };
  return 5 * std::ranges::count_if(cameras, isAskew) <= std::ssize(cameras);
}

// The normal of the plane that most points lie near, by trimmed least squares. Nothing if the scene is not flat.
std::optional<Vec3d> groundNormal(const SparseModel& model, const Vec3d& roughUp) {
  constexpr size_t kSample = 2000;
  constexpr double kMaxRelief = 0.1;  // over the ground's lesser width
  std::vector<Vec3d> points;
  for (size_t i = 0; i < model.points.size(); i += model.points.size() / kSample + 1)
    points.push_back(model.points[i].position);
  if (points.size() < 20) return std::nullopt;
  Vec3d normal = roughUp;
  Svd axes{};
  for (int round = 0; round < 5; ++round) {
    const auto heightOf = [&](const Vec3d& point) { return dot(point, normal); };
    std::vector<double> heights(points.size());
    std::ranges::transform(points, heights.begin(), heightOf);
    const double level = median(heights);
    std::ranges::stable_sort(points, {}, [&](const Vec3d& point) { return magnitude(heightOf(point) - level); });
    axes = principalAxesOf({points.begin(), points.end() - std::ssize(points) / 4});
    normal = axes.u.transposed().z;
  }
  if (dot(normal, roughUp) < 0) normal = -normal;
  if (axes.values.z > square(kMaxRelief) * axes.values.y || angleBetween(normal, roughUp) > kMaxCorrection)
    return std::nullopt;
  return normal;
}

// Photos of a wall are taken along a line. A flight spreads both ways, even if the camera never turns.
bool formGrid(const SparseModel& model, const Vec3d& back) {
  std::vector<Vec3d> centres;
  for (const uint32_t photo : model.registeredPhotos()) centres.push_back(model.camera(photo).pose.centre);
  const Svd axes = principalAxesOf(centres);
  return centres.size() >= 6 && axes.values.y > square(0.25) * axes.values.x &&
         axes.values.z < square(0.2) * axes.values.y && magnitude(dot(axes.u.transposed().z, back)) > 0.95;
}

// Whether photos from a level path were shot from the air, although `up` would make them level: the path runs towards
// their top, or the plane that they face would reach too far below them for a wall.
bool areAerial(const SparseModel& model, const Vec3d& up, bool facePlane, double levelSpread) {
  constexpr double kDeepestWall = 10;  // metres
  std::vector<Vec3d> centres;
  for (const uint32_t photo : model.registeredPhotos()) centres.push_back(model.camera(photo).pose.centre);
  const Svd path = principalAxesOf(centres);
  if (magnitude(dot(path.u.transposed().x, up)) > 0.5) return true;
  if (!facePlane) return false;
  const Vec3d middle = meanOver(centres, std::identity{});
  std::vector<double> distances(centres.size());
  std::ranges::transform(centres, distances.begin(), [&](const Vec3d& centre) { return norm(centre - middle); });
  std::vector<double> drops;
  for (const SparsePoint& point : model.points) drops.push_back(dot(middle - point.position, up));
  return quantile(drops, 0.9) * levelSpread > kDeepestWall * quantile(distances, 0.7);
}

// Weighs the ground's normal against the cameras' x axes, which count as far as they lie in one plane. A camera that
// swings, as on a kite, also hangs askew by several times its swing.
Vec3d levelled(const Vec3d& ground, const std::vector<Mat3d>& cameras) {
  const Mat3d scatter = scatterOfRightAxes(cameras);
  const double rollVariance = square(4) * decompose(scatter).values.z + square(kInstrumentError);
  return normalized((scatter * (square(kGroundSlope) / rollVariance) + Mat3d::identity()).inverse() * ground);
}

// Parallel x axes leave the pitch free. Flat ground that slopes across the photos, as seen from a car, settles it.
std::optional<Vec3d> groundAhead(const SparseModel& model, const std::vector<Mat3d>& cameras, const Vec3d& up,
                                 const Vec3d& back) {
  const Svd rightAxes = decompose(scatterOfRightAxes(cameras));
  if (rightAxes.values.y > square(radians(10))) return std::nullopt;
  const std::optional<Vec3d> ground = groundNormal(model, normalized(up + back * 0.5));
  return ground && magnitude(dot(*ground, rightAxes.u.transposed().x)) < radians(10) ? ground : std::nullopt;
}

// A direction that is the same in every camera's frame, although the cameras turn: a turntable's axis, or the vertical
// of a gimbal. It is the first singular vector of the mean rotation, whose singular value is then 1.
std::optional<Vec3d> axisOfRotation(const std::vector<Mat3d>& cameras, const Vec3d& roughUp) {
  constexpr double kMaxWobble = radians(1.5);
  constexpr double kMinTurn = radians(20);  // root mean square, like the wobble
  const auto [u, values, v] = decompose(meanOver(cameras, std::identity{}));
  if (cameras.size() < 5 || values.x < 1 - square(kMaxWobble) / 2 || values.y > 1 - square(kMinTurn) / 2)
    return std::nullopt;
  const Vec3d axis = v.transposed().x * std::copysign(1, dot(v.transposed().x, roughUp));
  return angleBetween(axis, roughUp) < kMaxCorrection ? std::optional(axis) : std::nullopt;
}

}  // namespace

Mat3d axesAsShown(const SparseModel& model, uint32_t photo, const Vec2d& up) {
  return Mat3d{{-up.y, up.x, 0}, {-up.x, -up.y, 0}, {0, 0, 1}} * model.camera(photo).pose.rotation;
}

Vertical findVertical(const SparseModel& model, std::span<const Vec2d> ups, std::span<const SensorTags> tags,
                      double levelSpread) {
  if (const std::optional<Vec3d> up = upFromTags(model, tags)) return {*up, Evidence::GimbalTags, kInstrumentError};
  std::vector<Mat3d> cameras;
  for (const uint32_t photo : model.registeredPhotos()) cameras.push_back(axesAsShown(model, photo, ups[photo]));
  Vertical found{upOfLevelPhotos(cameras), Evidence::LevelPhotos, kLevelError};

  // Cameras that all look one way face a wall if they are level, and otherwise the ground rather than the sky.
  const Vec3d meanBack = meanOver(cameras, [](const Mat3d& axes) { return -axes.z; });
  const Vec3d back = normalized(meanBack);
  if (norm(meanBack) > 0.8) {
    const std::optional<Vec3d> ground = groundNormal(model, back);
    const bool isLevel = areLevel(cameras, found.up) && angleBetween(found.up, -back) > kMaxCorrection &&
                         !(levelSpread > 0 && areAerial(model, found.up, ground.has_value(), levelSpread));
    const bool isFlight = norm(meanBack) > 0.99 && formGrid(model, back);
    if (ground && (!isLevel || isFlight || angleBetween(found.up, back) < kMaxCorrection)) {
      found = {levelled(*ground, cameras), Evidence::Ground, kGroundSlope};
    } else if (!isLevel) {
      found = {levelled(back, cameras), Evidence::Ground, 2 * kGroundSlope};
    } else if (const std::optional<Vec3d> ahead = groundAhead(model, cameras, found.up, back)) {
      found = {*ahead, Evidence::Ground, kGroundSlope};
    }
  }
  if (const std::optional<Vec3d> axis = axisOfRotation(cameras, found.up))
    return {*axis, Evidence::RotationAxis, kInstrumentError};
  return found;
}

}  // namespace resurface
