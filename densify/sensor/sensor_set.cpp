#include "densify/sensor/sensor_set.h"

#include <map>

#include "geometry/frame/mean_over.h"
#include "geometry/frame/world_frame.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// The photos before and after share each point, which links a photo that matched no other to its neighbours.
std::vector<SparsePoint> seedsOf(const SparseModel& model, uint32_t photo, const SensorMap& map) {
  constexpr int kSide = 16;
  const Camera camera = model.camera(photo);
  std::vector<SparsePoint> seeds;
  for (int k = 0; k < kSide * kSide; ++k) {
    const Vec2d cell = Vec2<int>{k % kSide, k / kSide}.as<double>() + Vec2d{0.5, 0.5};
    const Vec3d ray = camera.intrinsics.unproject(
        {cell.x * camera.intrinsics.width / kSide, cell.y * camera.intrinsics.height / kSide});
    const std::optional<SensorPlane> found = map.at(ray);
    if (!found) continue;
    SparsePoint& seed = seeds.emplace_back();
    seed.position = camera.pose.centre + camera.pose.rotation.transposed() * ray / dot(found->plane.as<double>(), ray);
    for (uint32_t other = photo > 0 ? photo - 1 : 0; other <= photo + 1 && other < model.shots.size(); ++other) {
      if (!model.isRegistered(other) || (other != photo && !model.camera(other).sees(seed.position))) continue;
      if (const std::optional<Vec2d> pixel = model.camera(other).project(seed.position))
        seed.track.push_back({other, pixel->as<float>(), 1, 1});
    }
  }
  return seeds;
}

}  // namespace

SensorSet::SensorSet(const SparseModel& model, std::vector<SensorFrame> frames, Reader read, double expectedScale)
    : frames_(std::move(frames)),
      read_(std::move(read)),
      fit_("sensor-fit", Device::Cpu, 1, [this, expectedScale](size_t /*only*/) { return measureFit(expectedScale); }),
      maps_("sensor", Device::Cpu, frames_.size(), [this](size_t i) {
        return fitSensorMap(fit().isUsable() ? read_(i) : SensorDepth(), frames_[i].camera.intrinsics, fit().scale);
      }) {
  constexpr size_t kSampledFrames = 24;
  constexpr size_t kPointsPerFrame = 300;
  const std::vector<int> counts = model.observationsPerPhoto();
  std::vector<size_t> candidates;
  for (size_t i = 0; i < frames_.size(); ++i) {
    if (frames_[i].hasPhoto && counts[frames_[i].photos[0]] > 0) candidates.push_back(i);
  }
  std::map<uint32_t, PointDepths> byPhoto;
  for (const size_t i : evenSample(candidates, kSampledFrames)) byPhoto[frames_[i].photos[0]].frame = i;
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) {
      if (const auto found = byPhoto.find(seen.photo); found != byPhoto.end())
        found->second.points.push_back(frames_[found->second.frame].camera.pose.toCamera(point.position));
    }
  }
  for (const auto& [photo, all] : byPhoto) sample_.push_back({all.frame, evenSample(all.points, kPointsPerFrame)});
}

SensorFit SensorSet::measureFit(double expectedScale) const {
  constexpr size_t kMinPoints = 50;
  std::vector<double> ratios;
  for (const auto& [frame, points] : sample_) {
    const SensorMap map = fitSensorMap(read_(frame), frames_[frame].camera.intrinsics, 1);
    for (const Vec3d& point : points) {
      if (const std::optional<SensorPlane> found = map.at(point))
        ratios.push_back(dot(found->plane.as<double>(), point));
    }
  }
  if (ratios.size() < kMinPoints) return {expectedScale};
  const double scale = median(ratios);
  for (double& ratio : ratios) ratio = magnitude(ratio / scale - 1);
  return {scale, median(ratios)};
}

void SensorSet::correctScaleOf(SparseModel& model) const {
  // By their variances: a sensor's scale is good to about 0.5%, and that of a short walk to 1%.
  constexpr double kShareOfSensor = 0.8;
  if (!fit().confirmsScale()) return;
  const double factor = 1 + kShareOfSensor * (1 / fit().scale - 1);
  const Vec3d middle =
      meanOver(model.registeredPhotos(), [&](uint32_t photo) { return model.camera(photo).pose.centre; });
  transform(model, {factor, Mat3d::identity(), middle * (1 - factor)});
}

void SensorSet::addSeedsTo(SparseModel& model) const {
  std::vector<std::vector<SparsePoint>> seeds(frames_.size());
  gpu::forEachTask(frames_.size(), [&](size_t i) {
    if (frames_[i].hasPhoto) seeds[i] = seedsOf(model, frames_[i].photos[0], *maps_[i]);
  });
  // First, so that a matched point wins a pixel that both fall in.
  seeds.push_back(std::move(model.points));
  model.points = gpu::joined(std::move(seeds));
}

}  // namespace resurface
