#include "geometry/solvers/triangulation.h"

#include <algorithm>
#include <utility>

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr double kLeastPointParallax = radians(1.0);  // below it, a depth is too uncertain to help
constexpr int kMostPairTrials = 24;  // of RANSAC; enough for a clean pair where half the rays are wrong

struct Ray {
  Observation observation;
  Vec3d origin;
  Vec3d direction;   // unit length
  double precision;  // one over the angular uncertainty
};

using Rays = std::vector<Ray>;

// The midpoint method: least squares on the distances to the rays, with IRLS so that they count as angles.
Vec3d intersect(std::span<const Ray> rays) {
  const Vec3d origin = rays[0].origin;
  Vec3d point{};
  for (int round = 0; round < 3; ++round) {
    Mat3d normalMatrix{};
    Vec3d rightSide{};
    for (const Ray& ray : rays) {
      const double distance = round == 0 ? 1 : norm(point - ray.origin);
      const Mat3d across = (Mat3d::identity() - outer(ray.direction, ray.direction)) * square(ray.precision / distance);
      normalMatrix = normalMatrix + across;
      rightSide += across * (ray.origin - origin);
    }
    point = origin + normalMatrix.inverse() * rightSide;
  }
  return point;
}

bool hasParallax(const Rays& rays) {
  for (size_t i = 1; i < rays.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (norm(cross(rays[i].direction, rays[j].direction)) > kLeastPointParallax) return true;
    }
  }
  return false;
}

// withTrack(i) gives a track and its id. Further points of a track are numbered from `freeId` on.
template <class WithTrack>
std::vector<SparsePoint> triangulateAll(const SparseModel& model, size_t count, const WithTrack& withTrack,
                                        uint32_t freeId, double tolerance) {
  constexpr uint32_t kNoId = UINT32_MAX;
  std::vector<SparsePoint> all = gpu::collect<SparsePoint>(count, [&](size_t i, std::vector<SparsePoint>& points) {
    SparsePoint rest = withTrack(i);
    while (std::optional<SparsePoint> point = triangulate(model, rest.track, tolerance)) {
      std::erase_if(rest.track, [&](const Observation& seen) {
        return std::ranges::binary_search(point->track, seen.photo, {}, &Observation::photo);
      });
      point->id = std::exchange(rest.id, kNoId);
      points.push_back(std::move(*point));
    }
  });
  for (SparsePoint& point : all) point.id = point.id == kNoId ? freeId++ : point.id;
  return all;
}

}  // namespace

std::optional<SparsePoint> triangulate(const SparseModel& model, const Track& track, double tolerance) {
  Rays rays;
  for (const Observation& observation : track) {
    if (!model.isRegistered(observation.photo)) continue;
    const Camera camera = model.camera(observation.photo);
    rays.push_back({observation, camera.pose.centre, normalized(camera.unproject(observation.pixel.as<double>())),
                    camera.intrinsics.focal() / observation.uncertainty});
  }
  if (!hasParallax(rays)) return std::nullopt;
  const auto agreeing = [&](const Vec3d& position) {
    Rays agreed;
    for (const Ray& ray : rays) {
      const double error = model.reprojectionError(position, ray.observation);
      if (error < tolerance * ray.observation.uncertainty) agreed.push_back(ray);
    }
    return agreed;
  };

  Rays best = agreeing(intersect(rays));
  Random random(static_cast<uint32_t>(rays.size()));
  const int trials = lesser(static_cast<int>(rays.size() * (rays.size() - 2)), kMostPairTrials);
  for (int trial = 0; trial < trials && best.size() + 1 < rays.size(); ++trial) {
    const size_t first = trial % rays.size();
    const size_t second = (first + 1 + random.below(rays.size() - 1)) % rays.size();
    Rays agreed = agreeing(intersect(std::array{rays[first], rays[second]}));
    if (agreed.size() > best.size()) best = std::move(agreed);
  }
  if (best.size() < 2) return std::nullopt;
  SparsePoint point{intersect(best), {}, {}};
  best = agreeing(point.position);
  if (!hasParallax(best)) return std::nullopt;
  for (const Ray& ray : best) point.track.push_back(ray.observation);
  return point;
}

std::vector<SparsePoint> triangulate(const SparseModel& model, std::span<const Track> tracks, double tolerance) {
  const auto withTrack = [&](size_t i) { return SparsePoint{{}, tracks[i], {}, static_cast<uint32_t>(i)}; };
  return triangulateAll(model, tracks.size(), withTrack, tracks.size(), tolerance);
}

std::vector<SparsePoint> retriangulate(const SparseModel& model, std::span<const SparsePoint> earlier,
                                       double tolerance) {
  uint32_t freeId = 0;
  for (const SparsePoint& point : earlier) freeId = greater(freeId, point.id + 1);
  return triangulateAll(
      model, earlier.size(), [&](size_t i) { return earlier[i]; }, freeId, tolerance);
}

}  // namespace resurface
