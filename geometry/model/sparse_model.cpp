#include "geometry/model/sparse_model.h"

#include <limits>

#include "geometry/statistics.h"

namespace resurface {

std::vector<uint32_t> SparseModel::registeredPhotos() const {
  std::vector<uint32_t> photos;
  for (uint32_t photo = 0; photo < shots.size(); ++photo) {
    if (isRegistered(photo)) photos.push_back(photo);
  }
  return photos;
}

std::vector<int> SparseModel::observationsPerPhoto() const {
  std::vector<int> counts(shots.size());
  for (const SparsePoint& point : points) {
    for (const Observation& observation : point.track) ++counts[observation.photo];
  }
  return counts;
}

double SparseModel::usualDistance() const {
  std::vector<double> distances;
  distances.reserve(points.size());
  for (const SparsePoint& point : points)
    distances.push_back(norm(point.position - camera(point.track[0].photo).pose.centre));
  return median(distances);
}

double SparseModel::reprojectionError(const Vec3d& position, const Observation& observation) const {
  const std::optional<Vec2d> pixel = camera(observation.photo).project(position);
  return pixel ? norm(*pixel - observation.pixel.as<double>()) : std::numeric_limits<double>::infinity();
}

double SparseModel::meanReprojectionError(const SparsePoint& point) const {
  double sum = 0;
  for (const Observation& observation : point.track) sum += reprojectionError(point.position, observation);
  return sum / static_cast<double>(point.track.size());
}

double SparseModel::meanReprojectionError() const {
  double sum = 0;
  for (const SparsePoint& point : points) sum += meanReprojectionError(point);
  return points.empty() ? 0 : sum / static_cast<double>(points.size());
}

}  // namespace resurface
