#include "geometry/frame/world_frame.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr double kUprightError = radians(3);  // how well level photos give the vertical
// In metres. GPS drifts smoothly, so a small error in the fit does not show that it is better than this.
constexpr double kLeastGpsError = 1;
constexpr double kSmallestGpsOutlier = 5;  // nearer fixes are ordinary noise, however well the others fit

template <class Value>
double rootMeanSquare(const std::vector<uint32_t>& photos, const Value& valueOf) {
  double sum = 0;
  for (const uint32_t photo : photos) sum += square(valueOf(photo));
  return std::sqrt(sum / static_cast<double>(photos.size()));
}

Vec3d meanOf(std::span<const Vec3d> points) {
  Vec3d sum{};
  for (const Vec3d& point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

// The camera's right, down and forward in the world, once the photo is rotated as a viewer would turn it.
Mat3d axesAsShown(const SparseModel& model, uint32_t photo, const Vec2d& up) {
  return Mat3d{{-up.y, up.x, 0}, {-up.x, -up.y, 0}, {0, 0, 1}} * model.camera(photo).pose.rotation;
}

// Level photos have horizontal x axes. Where those are all parallel, the photos' mean up decides.
Vec3d upOf(const SparseModel& model, std::span<const Vec2d> ups) {
  Mat3d sideways{};
  Vec3d meanUp{};
  const std::vector<uint32_t> photos = model.registeredPhotos();
  for (const uint32_t photo : photos) {
    const Mat3d axes = axesAsShown(model, photo, ups[photo]);
    sideways = sideways + outer(axes.x, axes.x);
    meanUp += -axes.y - axes.z * 0.1;  // a camera that is far from level usually looks down
  }
  const Mat3d towardsLeastSideways =
      (sideways * (1.0 / static_cast<double>(photos.size())) + Mat3d::identity() * 0.01).inverse();
  return normalized(towardsLeastSideways * (towardsLeastSideways * meanUp));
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

void transform(SparseModel& model, const Similarity& similarity) {
  for (Shot& shot : model.shots) {
    if (shot.pose)
      shot.pose = Pose{shot.pose->rotation * similarity.rotation.transposed(), similarity(shot.pose->centre)};
  }
  for (SparsePoint& point : model.points) point.position = similarity(point.position);
}

void standUpright(SparseModel& model, std::span<const Vec2d> ups) {
  if (model.points.empty()) return;
  const auto [middle, distance] = extentOf(model);
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const Vec3d up = upOf(model, ups);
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
  const Vec3d up = back.z > 0.95 ? back : upOf(model, ups);
  const double largest = std::max({magnitude(up.x), magnitude(up.y), magnitude(up.z)});
  if (magnitude(up.z) == largest) return {0, 0, std::copysign(1, up.z)};
  return magnitude(up.y) == largest ? Vec3d{0, std::copysign(1, up.y), 0} : Vec3d{std::copysign(1, up.x), 0, 0};
}

Vec3d localOriginOf(const SparseModel& model) {
  if (model.points.empty()) return {};
  const auto [middle, distance] = extentOf(model);
  if (norm(middle) < 100 * distance) return {};
  double unit = 1;
  while (10 * unit < distance) unit *= 10;
  while (unit > distance && unit > 1e-9) unit /= 2;
  return Vec3d{std::round(middle.x / unit), std::round(middle.y / unit), std::round(middle.z / unit)} * unit;
}

std::optional<GpsFit> fitToGps(const SparseModel& model, std::span<const std::optional<Vec3d>> fixes) {
  std::vector<uint32_t> photos = model.registeredPhotos();
  std::erase_if(photos, [&](uint32_t photo) { return !fixes[photo]; });
  if (photos.size() < 3) return std::nullopt;
  const auto fitOn = [&](const std::vector<uint32_t>& chosen, double error) {
    std::vector<Vec3d> centres;
    std::vector<Vec3d> targets;
    for (const uint32_t photo : chosen) {
      centres.push_back(model.camera(photo).pose.centre);
      targets.push_back(*fixes[photo]);
    }
    return fitSimilarity(centres, targets, error / kUprightError);
  };
  const auto errorOf = [&](const Similarity& fit, uint32_t photo) {
    return clampTo(norm(fit(model.camera(photo).pose.centre) - *fixes[photo]), 0.0, 1e12);
  };
  const auto medianError = [&](const Similarity& fit) {
    std::vector<double> errors(photos.size());
    std::ranges::transform(photos, errors.begin(), [&](uint32_t photo) { return errorOf(fit, photo); });
    return fit.scale > 0 ? quantile(errors, 0.6) : 1e12;
  };

  // LMedS, then least squares on its inliers.
  Similarity best = fitOn(photos, 1);
  for (uint32_t trial = 0; trial < 200; ++trial) {
    Random random(trial);
    const auto any = [&] { return photos[random.below(photos.size())]; };
    const Similarity fit = fitOn({any(), any(), any()}, 1);
    if (medianError(fit) < medianError(best)) best = fit;
  }
  GpsFit result{best, medianError(best), {}};
  std::vector<uint32_t> inliers;
  for (int round = 0; round < 3; ++round) {
    const double limit = greater(4 * medianError(result.similarity), kSmallestGpsOutlier);
    inliers.clear();
    result.outliers.clear();
    for (const uint32_t photo : photos) {
      const double error = errorOf(result.similarity, photo);
      if (error < limit) inliers.push_back(photo);
      if (error >= limit) result.outliers.emplace_back(photo, error);
    }
    if (inliers.size() < 3) return std::nullopt;
    result.similarity = fitOn(inliers, result.typicalError);
    result.typicalError = rootMeanSquare(inliers, [&](uint32_t photo) { return errorOf(result.similarity, photo); });
  }
  Vec3d middle{};
  for (const uint32_t photo : inliers) middle += *fixes[photo] / static_cast<double>(inliers.size());
  const double spread = rootMeanSquare(inliers, [&](uint32_t photo) { return norm(*fixes[photo] - middle); });
  if (!(spread > 3 * greater(result.typicalError, kLeastGpsError))) return std::nullopt;
  return result;
}

}  // namespace resurface
