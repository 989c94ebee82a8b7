#include "matching/pairs/pairs_by_pose.h"

#include <algorithm>
#include <array>
#include <set>

#include "geometry/camera/rotation.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// A grid of rays, at the distances that a handheld capture may have its surfaces at.
std::vector<Vec3d> pointsInViewOf(const Camera& camera) {
  std::vector<Vec3d> points;
  for (const double y : {0.15, 0.5, 0.85}) {
    for (const double x : {0.15, 0.5, 0.85}) {
      const Vec3d ray = normalized(camera.unproject({x * camera.intrinsics.width, y * camera.intrinsics.height}));
      for (const double metres : {0.3, 1.0, 2.0, 5.0}) points.push_back(camera.pose.centre + ray * metres);
    }
  }
  return points;
}

// How many of a view's points the other camera sees too, from a direction in which features still match.
int64_t sharedPoints(const Camera& camera, std::span<const Vec3d> points, const Camera& other) {
  constexpr double kMinCosine = 0.75;
  return std::ranges::count_if(points, [&](const Vec3d& point) {
    return (other.intrinsics.isWide() || other.sees(point)) &&
           dot(normalized(point - camera.pose.centre), normalized(point - other.pose.centre)) > kMinCosine;
  });
}

bool isSameViewpoint(const Pose& first, const Pose& second) {
  return norm(first.centre - second.centre) < 0.15 && angleBetween(first.rotation, second.rotation) < radians(10);
}

std::vector<uint32_t> partnersByPose(std::span<const Camera> cameras, uint32_t photo) {
  constexpr size_t kPartners = 12;
  const std::vector<Vec3d> points = pointsInViewOf(cameras[photo]);
  std::vector<int64_t> shared(cameras.size());
  std::vector<uint32_t> candidates;
  for (uint32_t other = 0; other < cameras.size(); ++other) {
    shared[other] = other == photo ? 0 : sharedPoints(cameras[photo], points, cameras[other]);
    if (shared[other] > 0) candidates.push_back(other);
  }
  std::vector<uint32_t> partners;
  for (const uint32_t step : {1, 2, 4, 8}) {
    if (photo + step < cameras.size() && (step == 1 || shared[photo + step] > 0)) partners.push_back(photo + step);
  }
  // Of many frames from one viewpoint, one is enough, unless the walk came back to it.
  std::ranges::stable_sort(candidates, std::greater{}, [&](uint32_t other) { return shared[other]; });
  for (size_t i = 0; i < candidates.size() && partners.size() < kPartners; ++i) {
    constexpr int kFramesOfOneVisit = 16;
    const auto repeats = [&](uint32_t other) {
      return magnitude(static_cast<int>(other) - static_cast<int>(candidates[i])) < kFramesOfOneVisit &&
             isSameViewpoint(cameras[other].pose, cameras[candidates[i]].pose);
    };
    if (!repeats(photo) && std::ranges::none_of(partners, repeats)) partners.push_back(candidates[i]);
  }
  return partners;
}

}  // namespace

std::vector<PhotoPair> choosePairsByPose(std::span<const Camera> cameras) {
  const std::vector<PhotoPair> found =
      gpu::collect<PhotoPair>(cameras.size(), [&](uint32_t photo, std::vector<PhotoPair>& pairs) {
        for (const uint32_t other : partnersByPose(cameras, photo)) pairs.emplace_back(std::minmax(photo, other));
      });
  const std::set<PhotoPair> pairs(found.begin(), found.end());
  return {pairs.begin(), pairs.end()};
}

}  // namespace resurface
