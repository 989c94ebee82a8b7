#include "geometry/solvers/triangulation.h"

#include <algorithm>
#include <utility>

#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr double kMinPointParallax = radians(1.0);  // below it, a depth is too uncertain to help
constexpr int kMaxPairTrials = 24;                  // of RANSAC; enough for a clean pair where half the rays are wrong

struct Ray {
  const Observation* observation;
  const Intrinsics* lens;
  const Pose* pose;
  Vec3d direction;  // unit length
  double weight;    // one over the square of the angular uncertainty

  [[nodiscard]] bool passes(const Vec3d& position, double tolerance) const {
    const std::optional<Vec2d> pixel = lens->project(pose->toCamera(position));
    if (!pixel) return false;
    const Vec2d error = *pixel - observation->pixel.as<double>();
    return dot(error, error) < square(tolerance * observation->uncertainty);
  }
};

using Rays = std::vector<const Ray*>;

// The midpoint method: least squares on the distances to the rays, with IRLS so that they count as angles.
Vec3d intersect(std::span<const Ray* const> rays) {
  const Vec3d origin = rays[0]->pose->centre;
  Vec3d point{};
  for (int round = 0; round < 2; ++round) {
    Mat3d along{};
    double weights = 0;
    Vec3d rightSide{};
    for (const Ray* ray : rays) {
      const Vec3d start = ray->pose->centre - origin;
      const double weight = round == 0 ? ray->weight : ray->weight / dot(point - start, point - start);
      const Vec3d weighted = ray->direction * weight;
      along = along + outer(weighted, ray->direction);
      weights += weight;
      rightSide += start * weight - weighted * dot(ray->direction, start);
    }
    point = (Mat3d::identity() * weights - along).inverse() * rightSide;
  }
  return origin + point;
}

bool hasParallax(const Rays& rays) {
  for (size_t i = rays.size(); i-- > 1;) {
    for (size_t j = 0; j < i; ++j) {
      const Vec3d normal = cross(rays[i]->direction, rays[j]->direction);
      if (dot(normal, normal) > square(kMinPointParallax)) return true;
    }
  }
  return false;
}

// Keeps its lists from one track to the next.
class Triangulator {
 public:
  Triangulator(const SparseModel& model, double tolerance) : model_(model), tolerance_(tolerance) {}

  void start(const Track& track) {
    rays_.clear();
    rays_.reserve(track.size());
    open_.reserve(track.size());
    best_.reserve(track.size());
    for (const Observation& seen : track) {
      const std::optional<Pose>& pose = model_.shots[seen.photo].pose;
      if (!pose) continue;
      const Intrinsics& lens = model_.intrinsicsOf(seen.photo);
      rays_.push_back({&seen, &lens, &*pose,
                       normalized(pose->rotation.transposed() * lens.unproject(seen.pixel.as<double>())),
                       square(lens.focal() / seen.uncertainty)});
    }
    open_.clear();
    for (const Ray& ray : rays_) open_.push_back(&ray);
  }

  // The point that most of the rays agree on, among those that no earlier point took.
  std::optional<SparsePoint> next() {
    if (!hasParallax(open_)) return std::nullopt;
    Vec3d position = intersect(open_);
    findAgreeing(position, best_);
    if (best_.size() < open_.size()) {
      tryPairs();
      if (best_.size() < 2) return std::nullopt;
      position = intersect(best_);
      findAgreeing(position, best_);
      if (!hasParallax(best_)) return std::nullopt;
    }
    SparsePoint point{position, Track(best_.size()), {}};
    std::ranges::transform(best_, point.track.begin(), [](const Ray* ray) { return *ray->observation; });
    std::erase_if(open_, [&](const Ray* ray) { return std::ranges::binary_search(best_, ray); });
    return point;
  }

 private:
  // Gives up once no more than `toBeat` can agree.
  void findAgreeing(const Vec3d& position, Rays& agreed, size_t toBeat = 0) const {
    agreed.clear();
    gpu::detail::runLoop([&] {
      for (size_t i = 0; i < open_.size() && agreed.size() + open_.size() - i > toBeat; ++i) {
        if (open_[i]->passes(position, tolerance_)) agreed.push_back(open_[i]);
      }
    });
  }

  void tryPairs() {
    const size_t count = open_.size();
    Random random(static_cast<uint32_t>(count));
    const int trials = lesser(static_cast<int>(count * (count - 2)), kMaxPairTrials);
    for (int trial = 0; trial < trials && best_.size() + 1 < count; ++trial) {
      const size_t first = trial % count;
      const size_t second = (first + 1 + random.below(count - 1)) % count;
      findAgreeing(intersect(std::array{open_[first], open_[second]}), trial_, best_.size());
      if (trial_.size() > best_.size()) std::swap(best_, trial_);
    }
  }

  const SparseModel& model_;
  double tolerance_;
  std::vector<Ray> rays_;
  Rays open_, best_, trial_;
};

// withTrack(i) gives a track and its id. Further points of a track are numbered from `freeId` on.
template <class WithTrack>
std::vector<SparsePoint> triangulateEach(const SparseModel& model, size_t count, const WithTrack& withTrack,
                                         uint32_t freeId, double tolerance) {
  constexpr uint32_t kNoId = UINT32_MAX;
  constexpr size_t kBatch = 256;
  std::vector<std::vector<SparsePoint>> batches((count + kBatch - 1) / kBatch);
  gpu::detail::forEachRange(count, kBatch, [&](size_t begin, size_t end) {
    Triangulator triangulator(model, tolerance);
    for (size_t i = begin; i < end; ++i) {
      auto [track, id] = withTrack(i);
      triangulator.start(*track);
      while (std::optional<SparsePoint> point = triangulator.next()) {
        point->id = std::exchange(id, kNoId);
        batches[begin / kBatch].push_back(std::move(*point));
      }
    }
  });
  std::vector<SparsePoint> all = gpu::joined(std::move(batches));
  for (SparsePoint& point : all) point.id = point.id == kNoId ? freeId++ : point.id;
  return all;
}

}  // namespace

std::optional<SparsePoint> triangulate(const SparseModel& model, const Track& track, double tolerance) {
  Triangulator triangulator(model, tolerance);
  triangulator.start(track);
  return triangulator.next();
}

std::vector<SparsePoint> triangulateAll(const SparseModel& model, const Track& track, double tolerance) {
  Triangulator triangulator(model, tolerance);
  triangulator.start(track);
  std::vector<SparsePoint> points;
  while (std::optional<SparsePoint> point = triangulator.next()) points.push_back(std::move(*point));
  return points;
}

std::vector<SparsePoint> triangulate(const SparseModel& model, std::span<const Track> tracks, double tolerance) {
  const auto withTrack = [&](size_t i) { return std::pair(&tracks[i], static_cast<uint32_t>(i)); };
  return triangulateEach(model, tracks.size(), withTrack, tracks.size(), tolerance);
}

std::vector<SparsePoint> retriangulate(const SparseModel& model, std::span<const SparsePoint> earlier,
                                       double tolerance) {
  uint32_t freeId = 0;
  for (const SparsePoint& point : earlier) freeId = greater(freeId, point.id + 1);
  return triangulateEach(
      model, earlier.size(), [&](size_t i) { return std::pair(&earlier[i].track, earlier[i].id); }, freeId, tolerance);
}

}  // namespace resurface
