#include "geometry/model/pose_precision.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kPointsPerPhoto = 1000;  // a pose that has more is seldom weak
constexpr int kUnknowns = 6;

using Row = std::array<double, kUnknowns>;
using Matrix = std::array<double, size_t{kUnknowns} * kUnknowns>;

// From the other photos. One alone leaves the depth free, so a point is also taken to lie within its distance.
Mat3d covarianceWithout(uint32_t photo, const SparseModel& model, const SparsePoint& point, double distance) {
  Mat3d information = Mat3d::identity() * (1 / square(distance));
  for (const Observation& seen : point.track) {
    if (seen.photo == photo) continue;
    const Vec3d ray = point.position - model.shots[seen.photo].pose.value().centre;
    const double sigma = norm(ray) * seen.uncertainty / model.intrinsicsOf(seen.photo).focal();
    information = information + (Mat3d::identity() - outer(normalized(ray), normalized(ray))) * (1 / square(sigma));
  }
  return information.inverse();
}

PosePrecision precisionOf(uint32_t photo, const SparseModel& model, const std::vector<const SparsePoint*>& points) {
  const Camera camera = model.camera(photo);
  std::vector<double> distances(points.size());
  std::ranges::transform(points, distances.begin(),
                         [&](const SparsePoint* point) { return norm(point->position - camera.pose.centre); });
  const double unit = median(distances);
  Matrix information{};
  for (size_t i = 0; i < points.size(); ++i) {
    const Mat3d frame = frameAlong(points[i]->position - camera.pose.centre);
    const Mat3d spread = frame * covarianceWithout(photo, model, *points[i], distances[i]) * frame.transposed() *
                         (1 / square(distances[i]));
    const double noise = square(std::ranges::find(points[i]->track, photo, &Observation::photo)->uncertainty /
                                camera.intrinsics.focal());
    // The two directions across the ray, made independent by Gram-Schmidt.
    const double slope = spread.x.y / (spread.x.x + noise);
    for (const auto& [across, variance] : {std::pair(frame.x, spread.x.x + noise),
                                           {frame.y - frame.x * slope, spread.y.y + noise - slope * spread.x.y}}) {
      const auto row = bitCast<Row>(std::array{cross(frame.z, across), across * (unit / distances[i])});
      for (size_t k = 0; k < information.size(); ++k)
        information[k] += row[k / kUnknowns] * row[k % kUnknowns] / variance;
    }
  }
  Matrix covariance{};
  for (int k = 0; k < kUnknowns; ++k) covariance[k * (kUnknowns + 1)] = 1;
  if (!solveInPlace(kUnknowns, information, covariance)) return {INFINITY, INFINITY};
  const auto sigmaFrom = [&](int first) {
    double variance = 0;
    for (int k = first; k < first + 3; ++k) variance += magnitude(covariance[k * (kUnknowns + 1)]);
    return std::sqrt(variance);
  };
  return {sigmaFrom(0), sigmaFrom(3)};
}

}  // namespace

std::vector<PosePrecision> posePrecisions(const SparseModel& model) {
  std::vector<std::vector<const SparsePoint*>> points(model.shots.size());
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) points[seen.photo].push_back(&point);
  }
  std::vector<PosePrecision> precisions(points.size());
  gpu::forEachTask(points.size(), [&](size_t photo) {
    if (!model.isRegistered(photo)) return;
    precisions[photo] = points[photo].empty() ? PosePrecision{INFINITY, INFINITY}
                                              : precisionOf(photo, model, evenSample(points[photo], kPointsPerPhoto));
  });
  return precisions;
}

std::vector<uint32_t> loosePhotosOf(const SparseModel& model, double slack) {
  // Five times or more what the weakest photo of most real sets has.
  constexpr double kMaxRotation = radians(0.3);
  constexpr double kMaxCentre = 0.02;
  const std::vector<PosePrecision> precisions = posePrecisions(model);
  // Between two photos alone, the distance is the free scale.
  const bool holdsCentres = model.registeredPhotos().size() > 2;
  std::vector<uint32_t> photos;
  for (uint32_t photo = 0; photo < precisions.size(); ++photo) {
    const auto [rotation, centre] = precisions[photo];
    if (rotation > slack * kMaxRotation || (holdsCentres && centre > slack * kMaxCentre)) photos.push_back(photo);
  }
  return photos;
}

}  // namespace resurface
