#include "geometry/subject/stand.h"

#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

using PointList = std::vector<const SparsePoint*>;

// The point nearest to all optical axes. Where those are nearly parallel, the middle of the points decides.
Vec3d targetOf(const SparseModel& model) {
  std::array<std::vector<double>, 3> coordinates;
  for (const SparsePoint& point : model.points) {
    for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back(point.position[axis]);
  }
  const Vec3d middle{median(coordinates[0]), median(coordinates[1]), median(coordinates[2])};
  Mat3d normal{};
  Vec3d right{};
  for (const uint32_t photo : model.registeredPhotos()) {
    const Pose pose = model.camera(photo).pose;
    const Mat3d across = Mat3d::identity() - outer(pose.rotation.z, pose.rotation.z);
    normal = normal + across + Mat3d::identity() * 0.01;
    right += across * (pose.centre - middle);
  }
  return middle + normal.inverse() * right;
}

double framedRadius(const SparseModel& model, const Vec3d& centre) {
  std::vector<double> radii;
  for (const uint32_t photo : model.registeredPhotos()) {
    const auto [lens, pose] = model.camera(photo);
    radii.push_back(norm(pose.centre - centre) * lesser(0.6 * lens.longerSide() / lens.focal(), 0.8));
  }
  return quantile(radii, 0.75);
}

// Beyond the ball, the floor shows below a table.
PointList pointsNear(const Stand& stand, const SparseModel& model, size_t maximum) {
  PointList near;
  for (const SparsePoint& point : model.points) {
    if (norm(point.position - stand.centre) < stand.radius) near.push_back(&point);
  }
  return evenSample(near, maximum);
}

// What each photo sees on, below and above a plane.
struct PlaneCensus {
  struct Counts {
    int on = 0, below = 0, above = 0;
  };
  std::vector<Counts> photos;
  std::vector<uint32_t> agreeing;

  PlaneCensus(const SparseModel& model, const PointList& points, const SupportPlane& plane, double tolerance)
      : photos(model.shots.size()) {
    for (const SparsePoint* point : points) {
      const double height = plane.heightOf(point->position);
      const auto side = height > tolerance ? &Counts::above : (height < -tolerance ? &Counts::below : &Counts::on);
      for (const Observation& seen : point->track) ++(photos[seen.photo].*side);
    }
    for (uint32_t photo = 0; photo < photos.size(); ++photo) {
      const auto [on, below, above] = photos[photo];
      const std::optional<Pose>& pose = model.shots[photo].pose;
      if (pose && plane.heightOf(pose->centre) > 0 && 8 * below <= on + above) agreeing.push_back(photo);
    }
  }

  [[nodiscard]] int total(int Counts::*side) const {
    int sum = 0;
    for (const uint32_t photo : agreeing) sum += photos[photo].*side;
    return sum;
  }

  // A face of the object has nothing standing on it.
  [[nodiscard]] int score() const {
    return 30 * total(&Counts::above) < total(&Counts::on) ? 0 : total(&Counts::on) - 2 * total(&Counts::below);
  }
};

SupportPlane facing(const Vec3d& eye, const Vec3d& normal, const Vec3d& point) {
  const Vec3d up = normal * std::copysign(1, dot(normal, eye - point));
  return {up, dot(up, point)};
}

// RANSAC. A plain support has too few points for three to be drawn together, so every other trial draws one, and
// takes the plane to be level for the camera's path: that is the turntable's plane, or nearly the table's.
SupportPlane likeliestSupport(const SparseModel& model, const PointList& points, double tolerance) {
  constexpr size_t kTrials = 1200;
  const std::vector<uint32_t> photos = model.registeredPhotos();
  std::vector<std::pair<int, SupportPlane>> trials(kTrials);
  gpu::forEachTask(kTrials, [&](size_t trial) {
    Random random(1, trial);
    const SparsePoint& first = *points[random.below(points.size())];
    const auto draw = [&] {
      return trial % 2 == 0 ? points[random.below(points.size())]->position
                            : model.camera(photos[random.below(photos.size())]).pose.centre;
    };
    const Vec3d corner = trial % 2 == 0 ? first.position : draw();
    const Vec3d side = draw() - corner;
    const Vec3d normal = cross(side, draw() - corner);
    if (!(norm(normal) > 0)) return;
    const SupportPlane plane =
        facing(model.camera(first.track[0].photo).pose.centre, normalized(normal), first.position);
    trials[trial] = {PlaneCensus(model, points, plane, tolerance / 2).score(), plane};
  });
  return std::ranges::max_element(trials, {}, &std::pair<int, SupportPlane>::first)->second;
}

// The points on the plane that are clear of what stands on it. A plane that only touches the object has none.
std::vector<Vec3d> clearPointsOn(const SupportPlane& plane, const PointList& points, double tolerance) {
  std::vector<Vec3d> clear;
  for (const SparsePoint* point : points) {
    const auto isCloseAbove = [&](const SparsePoint* other) {
      return plane.heightOf(other->position) > 2 * tolerance && norm(other->position - point->position) < 7 * tolerance;
    };
    if (magnitude(plane.heightOf(point->position)) < tolerance / 2 && std::ranges::none_of(points, isCloseAbove))
      clear.push_back(point->position);
  }
  return clear;
}

}  // namespace

std::optional<SupportPlane> findSupport(const Stand& stand, const SparseModel& model) {
  constexpr size_t kMinPoints = 12;
  const PointList points = pointsNear(stand, model, 2000);
  if (points.size() < kMinPoints) return std::nullopt;
  SupportPlane plane = likeliestSupport(model, points, stand.tolerance());
  for (int round = 0; round < 3; ++round) {
    const std::vector<Vec3d> clear = clearPointsOn(plane, points, stand.tolerance());
    if (clear.size() < kMinPoints) return std::nullopt;
    const Vec3d mean = meanOver(clear, std::identity{});
    const Svd axes = decompose(meanOver(clear, [&](const Vec3d& point) { return outer(point - mean, point - mean); }));
    plane = facing(mean + plane.normal, axes.u.transposed().z, mean);
  }
  const PlaneCensus census(model, points, plane, stand.tolerance());
  const bool isShared = census.agreeing.size() >= greater<size_t>(3, model.registeredPhotos().size() / 4);
  return isShared && census.score() > 0 ? std::optional(plane) : std::nullopt;
}

Stand findStand(const SparseModel& model) {
  const Vec3d centre = targetOf(model);
  Stand stand{centre, framedRadius(model, centre), {}};
  stand.support = findSupport(stand, model);
  return stand;
}

std::vector<uint32_t> photosAbove(const Stand& stand, const SparseModel& model) {
  if (!stand.support) return model.registeredPhotos();
  return PlaneCensus(model, pointsNear(stand, model, model.points.size()), *stand.support, stand.tolerance()).agreeing;
}

}  // namespace resurface
