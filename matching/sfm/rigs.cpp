#include "matching/sfm/rigs.h"

#include <map>

#include "geometry/bundle/lens_terms.h"
#include "geometry/bundle/point_choice.h"
#include "geometry/camera/rotation.h"
#include "geometry/model/rig.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// A lens that alignment found to have no distortion stays so.
BundleAdjustmentOptions rigAdjustmentOf(const SparseModel& model, int observationsPerPhoto) {
  const auto bends = [&](uint32_t photo) { return model.intrinsicsOf(photo).distortion.k1 != 0; };
  return {.observationsPerPhoto = observationsPerPhoto,
          .refinePrincipalPoint = true,
          .refineDistortion = std::ranges::any_of(model.registeredPhotos(), bends),
          .solver = {.maxIterations = kIterationsToConverge}};
}

}  // namespace

RigFinder::RigFinder(const SparseModel& model, bool areGiven)
    : model_(model), areGiven_(areGiven), usualDistance_(model.usualDistance()) {}

std::vector<RigLink> RigFinder::agreeingLinks(const RigProposal& proposal) const {
  constexpr size_t kMinFrames = 3;
  constexpr size_t kTriedAsCentre = 20;
  // In radians, and in viewing distances. Estimated poses need only come near, since the points decide.
  const double tolerance = areGiven_ ? 1e-4 : 0.02;
  std::vector<RigLink> links;
  std::vector<Pose> mounts;
  for (const auto [reference, photo] : proposal) {
    if (!model_.isRegistered(reference) || !model_.isRegistered(photo)) continue;
    links.push_back({photo, reference, links_.empty() ? 0 : links_.back().mount + 1});
    mounts.push_back(mountBetween(model_.camera(reference).pose, model_.camera(photo).pose));
  }
  std::vector<RigLink> best;
  for (const Pose& centre : evenSample(mounts, kTriedAsCentre)) {
    std::vector<RigLink> near;
    for (size_t i = 0; i < links.size(); ++i) {
      if (angleBetween(mounts[i].rotation, centre.rotation) < tolerance &&
          norm(mounts[i].centre - centre.centre) < tolerance * usualDistance_)
        near.push_back(links[i]);
    }
    if (near.size() > best.size()) best = std::move(near);
  }
  if (best.size() < kMinFrames || 5 * best.size() < 4 * links.size()) best.clear();
  return best;
}

bool RigFinder::fitsPoints(std::span<const RigLink> added) {
  constexpr int kObservations = 100;
  // Of the cost of the photos concerned. Losing six unknowns in each frame raises it by a few percent, and
  // the errors of the lenses, which those absorbed, by more.
  constexpr double kMaxRise = 0.3;
  const BundleAdjustmentOptions options = rigAdjustmentOf(model_, 100 * kObservations);
  if (sample_.shots.empty()) {
    sample_ = {model_.lenses, model_.shots, {}};
    for (const uint32_t i : choosePoints(model_, kObservations, {})) sample_.points.push_back(model_.points[i]);
    cost_ = bundleAdjust(sample_, options).finalCost;
  }
  SparseModel trial = sample_;
  trial.rig.insert(trial.rig.end(), added.begin(), added.end());
  const double cost = bundleAdjust(trial, options).finalCost;
  const double share = 2.0 * static_cast<double>(added.size()) / static_cast<double>(model_.registeredPhotos().size());
  if (!(cost <= cost_ * (1 + kMaxRise * share))) return false;
  sample_ = std::move(trial);
  cost_ = cost;
  return true;
}

bool RigFinder::consider(const RigProposal& proposal) {
  const std::vector<RigLink> added = agreeingLinks(proposal);
  if (added.empty() || (!areGiven_ && !fitsPoints(added))) return false;
  links_.insert(links_.end(), added.begin(), added.end());
  return true;
}

void adjustAsRig(SparseModel& model, int observationsPerPhoto) {
  const std::vector<SparsePoint> points = model.points;
  bundleAdjust(model, rigAdjustmentOf(model, observationsPerPhoto / 3));
  model.points = retriangulate(model, points, 2 * kObservationTolerance);
  if (extendLensesOfRig(model)) model.points = retriangulate(model, points, 2 * kObservationTolerance);
  bundleAdjust(model, rigAdjustmentOf(model, observationsPerPhoto));
  model.points = retriangulate(model, points, kObservationTolerance);
  std::map<uint32_t, Rgb> colours;
  for (const SparsePoint& point : points) colours[point.id] = point.colour;
  for (SparsePoint& point : model.points) point.colour = colours[point.id];
}

}  // namespace resurface
