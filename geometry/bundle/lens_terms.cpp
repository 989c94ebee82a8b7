#include "geometry/bundle/lens_terms.h"

#include "geometry/bundle/point_choice.h"
#include "geometry/bundle/reprojection.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kMinPhotos = 6;
constexpr size_t kMaxPhotos = 16;
constexpr size_t kMaxPoints = 700;
// Four more terms take about a thousandth of the cost by chance.
constexpr double kMinGain = 0.15;

// Two runs of consecutive photos, which overlap within each run, and differ between them.
std::vector<uint32_t> sampleOfPhotos(const SparseModel& model, uint32_t lens) {
  std::vector<uint32_t> photos = model.registeredPhotos();
  std::erase_if(photos, [&](uint32_t photo) { return model.shots[photo].lens != lens; });
  if (photos.size() <= kMaxPhotos) return photos;
  const auto half = static_cast<int64_t>(kMaxPhotos / 2);
  photos.erase(photos.begin() + half, photos.begin() + std::ssize(photos) / 2);
  photos.resize(kMaxPhotos);
  return photos;
}

std::vector<SparsePoint> sampleOfPoints(const SparseModel& model, const std::vector<uint32_t>& photos) {
  std::vector<SparsePoint> points;
  for (const SparsePoint& point : model.points) {
    SparsePoint kept{point.position, {}};
    std::ranges::copy_if(point.track, std::back_inserter(kept.track),
                         [&](const Observation& seen) { return std::ranges::binary_search(photos, seen.photo); });
    if (kept.track.size() >= 3) points.push_back(std::move(kept));
  }
  return evenSample(points, kMaxPoints);
}

// A wide loss, since the errors that the terms would explain are the large ones.
constexpr BundleSolverOptions kTermsSolver{.maxIterations = 20, .lossScale = 2, .functionTolerance = 5e-3};

// Adds the terms to the problem. They must gain more than they cost under priors, or a straight drive, which leaves the
// aspect ratio and the principal point nearly free, would carry them far. Terms that pass are then freed of those.
bool gainsByFurtherTerms(BundleAdjustmentProblem& problem) {
  std::vector<LensBlock>& lenses = problem.parameters.lenses;
  const auto count = static_cast<uint32_t>(lenses.size());
  const double strength = 2 * std::sqrt(static_cast<double>(problem.observations.size()) / count);
  for (uint32_t i = 0; i < count; ++i) {
    const double centre = 2 * strength / problem.startLenses[i].longerSide();
    problem.lensPriors.push_back({i, lenses[i], {strength, centre, centre, 0, 0}});
  }
  const BundleSummary plain = minimise(problem, kTermsSolver);
  if (!plain.converged) return false;  // further iterations would gain, with the terms or without
  for (uint32_t i = 0; i < count; ++i) {
    const Distortion& start = problem.startLenses[i].distortion;
    lenses.push_back({1, start.k3, start.p1, start.p2, 0});
    problem.lensPriors.push_back({count + i, lenses.back(), {strength, 0, 10 * strength, 10 * strength, 0}});
  }
  return minimise(problem, kTermsSolver).finalCost < (1 - kMinGain) * plain.finalCost;
}

std::optional<Intrinsics> extended(const SparseModel& model, const Intrinsics& start,
                                   const std::vector<uint32_t>& photos, const std::vector<SparsePoint>& sample) {
  BundleAdjustmentProblem problem;
  auto& [poses, lenses, points] = problem.parameters;
  for (const uint32_t photo : photos) {
    const auto [rotation, centre] = model.camera(photo).pose;
    poses.push_back({0, 0, 0, centre.x, centre.y, centre.z});
    problem.startRotations.push_back(rotation);
  }
  lenses = {{1, start.cx, start.cy, start.distortion.k1, start.distortion.k2}};
  problem.startLenses = {start};
  problem.lensMasks = {{1, 1, 1, 1, 1}};
  for (const SparsePoint& point : sample) {
    points.push_back(bitCast<PointBlock>(point.position));
    for (const Observation& seen : point.track) {
      const auto photo = static_cast<uint32_t>(std::ranges::lower_bound(photos, seen.photo) - photos.begin());
      problem.observations.push_back({photo, 0, seen.pixel, seen.uncertainty});
    }
    problem.firstObservations.push_back(problem.observations.size());
  }
  if (!gainsByFurtherTerms(problem)) return std::nullopt;
  problem.lensPriors.clear();
  minimise(problem, kTermsSolver);
  return PreparedCameras(problem, problem.parameters).lenses[0].intrinsics;
}

}  // namespace

bool extendLenses(SparseModel& model) {
  bool changed = false;
  for (uint32_t i = 0; i < model.lenses.size(); ++i) {
    Lens& lens = model.lenses[i];
    const std::vector<uint32_t> photos = sampleOfPhotos(model, i);
    if (lens.source == Lens::Source::Given || lens.intrinsics.isWide() || photos.size() < kMinPhotos) continue;
    const std::vector<SparsePoint> sample = sampleOfPoints(model, photos);
    if (2 * sample.size() < kMaxPoints) continue;
    if (const std::optional<Intrinsics> better = extended(model, lens.intrinsics, photos, sample)) {
      lens.intrinsics = *better;
      changed = true;
    }
  }
  return changed;
}

bool extendLensesOfRig(SparseModel& model) {
  constexpr int kObservationsPerPhoto = 150;
  const auto isKnownOrWide = [](const Lens& lens) {
    return lens.source == Lens::Source::Given || lens.intrinsics.isWide();
  };
  if (std::ranges::any_of(model.lenses, isKnownOrWide)) return false;
  BundleAdjustmentProblem problem;
  problem.startFrom(model);
  problem.lensMasks.assign(model.lenses.size(), {1, 1, 1, 1, 1});
  if (model.registeredPhotos().size() < kMinPhotos * model.lenses.size()) return false;
  addChosenPoints(model, choosePoints(model, kObservationsPerPhoto, {}), {}, problem);
  const std::vector<bool> isUsed = problem.usedPoses();
  std::ranges::copy_if(model.rig, std::back_inserter(problem.rig),
                       [&](const RigLink& link) { return isUsed[link.photo] && isUsed[link.reference]; });
  if (!gainsByFurtherTerms(problem)) return false;
  // A vehicle turns about one axis, which still leaves the aspect ratio free.
  std::erase_if(problem.lensPriors, [&](const auto& prior) { return prior.index < model.lenses.size(); });
  for (PriorResidual<LensBlock>& prior : problem.lensPriors) prior.weight = {prior.weight[0]};
  minimise(problem, {.maxIterations = 30, .lossScale = kTermsSolver.lossScale});
  const PreparedCameras found(problem, problem.parameters);
  for (size_t i = 0; i < model.lenses.size(); ++i) model.lenses[i].intrinsics = found.lenses[i].intrinsics;
  for (const uint32_t photo : model.registeredPhotos())
    model.shots[photo].pose = {found.poses[photo].rotation, found.poses[photo].centre};
  return true;
}

}  // namespace resurface
