#include "geometry/subject/passes.h"

#include "geometry/camera/rotation.h"
#include "geometry/disjoint_sets.h"
#include "geometry/model/model_parts.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// A few photos may disagree with the rest for any reason; nobody turns an object over for them.
size_t minPhotosInPass(const SparseModel& model) { return greater<size_t>(5, model.registeredPhotos().size() / 8); }

// Joins the photos that share a good part of the object's points. A few are shared by chance.
DisjointSets linkedByObject(const SparseModel& model, const Stand& stand) {
  std::vector<std::vector<const Track*>> seen(model.shots.size());
  for (const SparsePoint& point : model.points) {
    // The support's own stray points lie just above it.
    if (!stand.holds(point.position - stand.support.value().normal * (2 * stand.tolerance()))) continue;
    for (const Observation& observation : point.track) seen[observation.photo].push_back(&point.track);
  }
  std::vector<std::vector<uint32_t>> links(seen.size());
  gpu::forEachTask(seen.size(), [&](size_t photo) {
    std::vector<size_t> shared(seen.size());
    for (const Track* track : seen[photo]) {
      for (const Observation& observation : *track) ++shared[observation.photo];
    }
    for (uint32_t other = photo + 1; other < seen.size(); ++other) {
      if (shared[other] >= 10 && 5 * shared[other] >= lesser(seen[photo].size(), seen[other].size()))
        links[photo].push_back(other);
    }
  });
  DisjointSets sets(seen.size());
  for (uint32_t photo = 0; photo < links.size(); ++photo) {
    for (const uint32_t other : links[photo]) sets.join(photo, other);
  }
  return sets;
}

// Whether many of these photos were taken from nearly the same place and direction as one of the others.
bool retrace(const SparseModel& model, const Vec3d& centre, const std::vector<uint32_t>& photos,
             const std::vector<uint32_t>& others) {
  const auto hasTwin = [&](uint32_t photo) {
    const Pose own = model.camera(photo).pose;
    return std::ranges::any_of(others, [&](uint32_t other) {
      const Pose twin = model.camera(other).pose;
      return norm(twin.centre - own.centre) < 0.35 * norm(centre - own.centre) &&
             angleBetween(twin.rotation.z, own.rotation.z) < radians(25);
    });
  };
  return 3 * std::ranges::count_if(photos, hasTwin) >= std::ssize(photos);
}

// Of the photos that share one support.
std::vector<std::vector<uint32_t>> passesOn(const SparseModel& model, const Stand& stand) {
  const std::vector<uint32_t> photos = model.registeredPhotos();
  if (!stand.support) return {photos};
  DisjointSets sets = linkedByObject(model, stand);
  std::vector<std::vector<uint32_t>> linked(model.shots.size());
  for (const uint32_t photo : photos) linked[sets.rootOf(photo)].push_back(photo);
  const size_t minimum = minPhotosInPass(model);
  std::erase_if(linked, [&](const std::vector<uint32_t>& group) { return group.size() < minimum; });
  if (linked.empty()) return {photos};
  std::ranges::sort(linked);
  // A mere gap in the photos also breaks the links. Such a group belongs to the pass before it.
  std::vector<std::vector<uint32_t>> passes{linked[0]};
  for (const std::vector<uint32_t>& group : std::span(linked).subspan(1)) {
    if (retrace(model, stand.centre, group, passes.back())) passes.emplace_back();
    std::ranges::copy(group, std::back_inserter(passes.back()));
  }
  return passes;
}

// Each other registered photo joins the pass that is nearest in the order of shooting.
void addStrays(const SparseModel& model, std::vector<Pass>& passes) {
  const std::vector<Pass> cores = passes;
  for (const uint32_t photo : model.registeredPhotos()) {
    const auto gapTo = [&](uint32_t other) { return magnitude(int64_t{other} - photo); };
    const auto gapToPass = [&](const Pass& pass) { return gapTo(std::ranges::min(pass.photos, {}, gapTo)); };
    const auto nearest = std::ranges::min_element(cores, {}, gapToPass);
    if (gapToPass(*nearest) > 0) passes[nearest - cores.begin()].photos.push_back(photo);
  }
  for (Pass& pass : passes) std::ranges::sort(pass.photos);
}

}  // namespace

std::vector<Pass> findPasses(const SparseModel& model) {
  const size_t minimum = minPhotosInPass(model);
  std::vector<Pass> passes;
  for (std::vector<uint32_t> left = model.registeredPhotos(); passes.empty() || left.size() >= minimum;) {
    const SparseModel rest = partOf(model, left);
    if (rest.points.empty()) break;
    const Stand stand = findStand(rest);
    // The same support again, or none, is no sign that the object was turned.
    const auto isAlike = [&](const Pass& earlier) {
      return !stand.support || angleBetween(stand.support->normal, earlier.stand.support.value().normal) < radians(20);
    };
    const std::vector<uint32_t> above = photosAbove(stand, rest);
    if (above.size() < (passes.empty() ? 1 : minimum) || std::ranges::any_of(passes, isAlike)) break;
    for (std::vector<uint32_t>& photos : passesOn(partOf(rest, above), stand))
      passes.push_back({std::move(photos), stand});
    std::erase_if(left, [&](uint32_t photo) { return std::ranges::binary_search(above, photo); });
  }
  if (passes.empty()) return passes;
  addStrays(model, passes);
  std::ranges::sort(passes, {}, &Pass::photos);
  return passes;
}

bool showsTurning(const SparseModel& model, const Pass& first, const Pass& second) {
  const auto shareOf = [&](const Pass& pass, const auto& holds) {
    const auto count = std::ranges::count_if(pass.photos, [&](uint32_t photo) { return holds(model.camera(photo)); });
    return static_cast<double>(count) / static_cast<double>(pass.photos.size());
  };
  const auto looksAtStand = [&](const Pass& pass) {
    return shareOf(pass, [&](const Camera& camera) {
             const double halfAngle = lesser(0.35 * camera.intrinsics.longerSide() / camera.intrinsics.focal(), 0.5);
             return angleBetween(camera.pose.rotation.z, pass.stand.centre - camera.pose.centre) < halfAngle;
           }) > 0.8;
  };
  if (!looksAtStand(first) || !looksAtStand(second) || !first.stand.support || !second.stand.support) return false;
  if (angleBetween(first.stand.support->normal, second.stand.support->normal) < radians(1)) return true;
  // In a still scene one of the two is the ground, which no camera is below.
  const auto dipsBelow = [&](const Pass& pass, const SupportPlane& other) {
    return shareOf(pass, [&](const Camera& camera) { return other.heightOf(camera.pose.centre) < 0; }) > 0.1;
  };
  return dipsBelow(first, *second.stand.support) && dipsBelow(second, *first.stand.support);
}

Similarity centringOn(const Stand& stand, std::span<const Vec3d> points) {
  if (points.empty()) return {};
  const Vec3d z = stand.support ? stand.support->normal : Vec3d{0, 0, 1};
  const Mat3d rotation = magnitude(z.x) < 0.9 ? frameAlong(z, {1, 0, 0}) : frameAlong(z);
  std::array<std::vector<double>, 3> coordinates;
  for (const Vec3d& point : points) {
    for (int axis = 0; axis < 3; ++axis) coordinates[axis].push_back((rotation * point)[axis]);
  }
  constexpr double kStrays = 0.01;
  const auto middleOf = [&](int axis) {
    return (quantile(coordinates[axis], kStrays) + quantile(coordinates[axis], 1 - kStrays)) / 2;
  };
  const double floor = stand.support ? stand.support->offset : quantile(coordinates[2], kStrays / 10);
  return {1, rotation, -Vec3d{middleOf(0), middleOf(1), floor}};
}

}  // namespace resurface
