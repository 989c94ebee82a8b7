#include "geometry/solvers/triangulation.h"

#include <algorithm>

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr double kLeastPointParallax = radians(1.0);
constexpr int kMostPairTrials = 24;

struct Sightline {
  Observation observation;
  Vec3d origin;
  Vec3d direction;   // unit length
  double precision;  // one over the angular uncertainty
};

using Sightlines = std::vector<Sightline>;

// Least squares on the distances to the lines, reweighted so that they count as angles.
Vec3d intersect(std::span<const Sightline> lines) {
  const Vec3d origin = lines[0].origin;
  Vec3d point{};
  for (int round = 0; round < 3; ++round) {
    Mat3d moments{};
    Vec3d pull{};
    for (const Sightline& line : lines) {
      const double distance = round == 0 ? 1 : norm(point - line.origin);
      const Mat3d across =
          (Mat3d::identity() - outer(line.direction, line.direction)) * square(line.precision / distance);
      moments = moments + across;
      pull += across * (line.origin - origin);
    }
    point = origin + moments.inverse() * pull;
  }
  return point;
}

bool hasParallax(const Sightlines& lines) {
  for (size_t i = 1; i < lines.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (norm(cross(lines[i].direction, lines[j].direction)) > kLeastPointParallax) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<SparsePoint> triangulate(const SparseModel& model, const Track& track, double tolerance) {
  Sightlines lines;
  for (const Observation& observation : track) {
    if (!model.isRegistered(observation.photo)) continue;
    const Camera camera = model.camera(observation.photo);
    lines.push_back({observation, camera.pose.centre, normalized(camera.ray(observation.pixel.as<double>())),
                     camera.intrinsics.focal() / observation.uncertainty});
  }
  if (!hasParallax(lines)) return std::nullopt;
  const auto agreeing = [&](const Vec3d& position) {
    Sightlines agreed;
    for (const Sightline& line : lines) {
      const double error = model.reprojectionError(position, line.observation);
      if (error < tolerance * line.observation.uncertainty) agreed.push_back(line);
    }
    return agreed;
  };

  Sightlines best = agreeing(intersect(lines));
  Random random(static_cast<uint32_t>(lines.size()));
  const int trials = lesser(static_cast<int>(lines.size() * (lines.size() - 2)), kMostPairTrials);
  for (int trial = 0; trial < trials && best.size() + 1 < lines.size(); ++trial) {
    const size_t first = trial % lines.size();
    const size_t second = (first + 1 + random.below(lines.size() - 1)) % lines.size();
    Sightlines agreed = agreeing(intersect(std::array{lines[first], lines[second]}));
    if (agreed.size() > best.size()) best = std::move(agreed);
  }
  if (best.size() < 2) return std::nullopt;
  SparsePoint point{intersect(best), {}, {}};
  best = agreeing(point.position);
  if (!hasParallax(best)) return std::nullopt;
  for (const Sightline& line : best) point.track.push_back(line.observation);
  return point;
}

std::vector<SparsePoint> triangulate(const SparseModel& model, std::span<const Track> tracks, double tolerance) {
  return gpu::collect<SparsePoint>(tracks.size(), [&](size_t i, std::vector<SparsePoint>& points) {
    Track rest = tracks[i];
    while (std::optional<SparsePoint> point = triangulate(model, rest, tolerance)) {
      std::erase_if(rest, [&](const Observation& seen) {
        return std::ranges::binary_search(point->track, seen.photo, {}, &Observation::photo);
      });
      points.push_back(std::move(*point));
    }
  });
}

}  // namespace resurface
