#include "geometry/bundle/bundle_adjustment.h"

#include <algorithm>
#include <map>
#include <set>

#include "geometry/bundle/bundle_problem.h"
#include "geometry/bundle/point_choice.h"
#include "geometry/bundle/rig_system.h"
#include "geometry/camera/rotation.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

std::set<uint32_t> idsInPriors(const BundleAdjustmentOptions& options) {
  std::set<uint32_t> ids;
  for (const PointPrior& prior : options.pointPriors) ids.insert(prior.id);
  for (const DistancePrior& prior : options.distancePriors) ids.insert({prior.firstId, prior.secondId});
  return ids;
}

LensBlock lensMaskOf(const Lens& lens, const BundleAdjustmentOptions& options) {
  if (lens.intrinsics.distortion.spherical) return {};
  const double focal = !lens.holdsFocal() && options.refineFocalLength ? 1 : 0;
  const double centre = !lens.holdsCentre() && options.refinePrincipalPoint ? 1 : 0;
  const double distortion = lens.freedom.holdsDistortion == 0 && options.refineDistortion ? 1 : 0;
  return {focal, centre, centre, distortion, distortion};
}

// Flat ground or a straight walk leaves a calibration nearly free, and then small systematic errors would carry it
// far. Those do not average out, so the pull towards an ordinary lens grows with the observations. Where the photos
// do fix a value, they outweigh it by far.
PriorResidual<LensBlock> lensPrior(uint32_t index, const Lens& lens, const LensBlock& mask, int observations,
                                   double lossScale) {
  const Intrinsics centred = Intrinsics::centred(lens.intrinsics.width, lens.intrinsics.height, 1);
  const double strength = lossScale * std::sqrt(observations + 100.0);
  const double centre = 2.0 / centred.longerSide();
  PriorResidual<LensBlock> prior{index,
                                 {lens.nominalFocal / lens.intrinsics.fx, centred.cx, centred.cy, 0, 0},
                                 {lens.source == Lens::Source::Exif ? 1 : 0.03, centre, centre, 0.1, 0.1}};
  for (size_t i = 0; i < mask.size(); ++i) prior.weight[i] *= strength * mask[i];
  return prior;
}

// As strong for the same reason: a centre that is off by its sigma costs about as much as the photo's observations.
PriorResidual<PoseBlock> centrePrior(const CentrePrior& prior, int observations) {
  const auto& [photo, centre, sigma] = prior;
  const double strength = 0.5 * std::sqrt(observations);
  return {photo,
          {0, 0, 0, centre.x, centre.y, centre.z},
          {0, 0, 0, strength / sigma.x, strength / sigma.y, strength / sigma.z}};
}

std::vector<bool> heldPhotosOf(const SparseModel& model, const BundleAdjustmentOptions& options) {
  std::vector<bool> held(options.freePhotos.empty() ? 0 : model.shots.size(), true);
  for (const uint32_t photo : options.freePhotos) held[photo] = false;
  return held;
}

BundleAdjustmentProblem problemOf(const SparseModel& model, std::span<const uint32_t> chosen,
                                  const std::set<uint32_t>& required, const BundleAdjustmentOptions& options) {
  BundleAdjustmentProblem problem;
  problem.startFrom(model);
  for (const Lens& lens : model.lenses) problem.lensMasks.push_back(lensMaskOf(lens, options));
  problem.heldPoses = heldPhotosOf(model, options);
  for (size_t photo = 0; photo < problem.heldPoses.size(); ++photo) {
    if (problem.heldPoses[photo] && model.isRegistered(photo)) problem.lensMasks[model.shots[photo].lens] = {};
  }
  problem.motions = options.motionPriors;
  addChosenPoints(model, chosen, required, problem);
  const std::vector<bool> isUsed = problem.usedPoses();
  const auto moves = [&](uint32_t photo) {
    return isUsed[photo] && (problem.heldPoses.empty() || !problem.heldPoses[photo]);
  };
  std::ranges::copy_if(model.rig, std::back_inserter(problem.rig),
                       [&](const RigLink& link) { return moves(link.photo) && moves(link.reference); });
  makeRigid(problem, problem.parameters);
  return problem;
}

// A block without observations is no part of the problem.
struct ObservationCounts {
  std::vector<int> ofLenses, ofPhotos;

  explicit ObservationCounts(const BundleAdjustmentProblem& problem)
      : ofLenses(problem.startLenses.size()), ofPhotos(problem.startRotations.size()) {
    for (const ReprojectionResidual& seen : problem.observations) {
      ++ofLenses[seen.lens];
      ++ofPhotos[seen.photo];
    }
  }
};

void addCameraPriors(const SparseModel& model, const ObservationCounts& counts, const BundleAdjustmentOptions& options,
                     BundleAdjustmentProblem& problem) {
  for (uint32_t i = 0; i < model.lenses.size(); ++i) {
    if (counts.ofLenses[i] == 0) continue;
    problem.lensPriors.push_back(
        lensPrior(i, model.lenses[i], problem.lensMasks[i], counts.ofLenses[i], options.solver.lossScale));
  }
  for (const CentrePrior& prior : options.centrePriors) {
    if (counts.ofPhotos.at(prior.photo) > 0)
      problem.posePriors.push_back(centrePrior(prior, counts.ofPhotos[prior.photo]));
  }
  for (uint32_t i = 0; i < model.shots.size() && options.startPosePrior; ++i) {
    const double rotation = 2 / options.startPosePrior->rotationSigma;  // a quaternion holds half the angle
    const double centre = 1 / options.startPosePrior->centreSigma;
    if (counts.ofPhotos[i] > 0)
      problem.posePriors.push_back(
          {i, problem.parameters.poses[i], {rotation, rotation, rotation, centre, centre, centre}});
  }
}

// Returns the ids that no chosen point has.
std::vector<uint32_t> addPointPriors(const SparseModel& model, std::span<const uint32_t> chosen,
                                     const BundleAdjustmentOptions& options, BundleAdjustmentProblem& problem) {
  std::set<uint32_t> missing = idsInPriors(options);
  std::map<uint32_t, uint32_t> blocks;
  for (uint32_t block = 0; block < chosen.size(); ++block) {
    if (const uint32_t id = model.points[chosen[block]].id; missing.erase(id) > 0) blocks[id] = block;
  }
  for (const auto& [id, position, sigma] : options.pointPriors) {
    if (blocks.contains(id))
      problem.pointPriors.push_back(
          {blocks[id], bitCast<PointBlock>(position), {1 / sigma.x, 1 / sigma.y, 1 / sigma.z}});
  }
  for (const auto& [first, second, distance, sigma] : options.distancePriors) {
    if (first == second)
      throw Error(Error::Kind::BadInput, "a distance is given from a point to itself. Name two points.");
    if (blocks.contains(first) && blocks.contains(second))
      problem.distances.push_back({blocks[first], blocks[second], distance, 1 / sigma});
  }
  return {missing.begin(), missing.end()};
}

void storeSolution(const BundleAdjustmentProblem& problem, std::span<const uint32_t> chosen,
                   const ObservationCounts& counts, SparseModel& model) {
  const auto& [poses, lenses, points] = problem.parameters;
  const std::vector<bool> isUsed = problem.usedPoses();
  for (size_t i = 0; i < chosen.size(); ++i) model.points[chosen[i]].position = bitCast<Vec3d>(points[i]);
  for (size_t i = 0; i < poses.size(); ++i) {
    if (!isUsed[i]) continue;
    const auto [rotationStep, centre] = bitCast<std::array<Vec3d, 2>>(poses[i]);
    model.shots[i].pose = Pose{toRotation({1, rotationStep}) * model.shots[i].pose->rotation, centre};
  }
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (counts.ofLenses[i] == 0) continue;
    Intrinsics& lens = model.lenses[i].intrinsics;
    const auto [zoom, cx, cy, k1, k2] = lenses[i];
    lens = {lens.width, lens.height, lens.fx * zoom, lens.fy * zoom, cx, cy, lens.distortion};
    lens.distortion.k1 = k1;
    lens.distortion.k2 = k2;
  }
}

}  // namespace

BundleSummary bundleAdjust(SparseModel& model, const BundleAdjustmentOptions& options) {
  const std::set<uint32_t> required = idsInPriors(options);
  const std::vector<uint32_t> chosen =
      choosePoints(model, options.observationsPerPhoto, required, heldPhotosOf(model, options));
  BundleAdjustmentProblem problem = problemOf(model, chosen, required, options);
  const ObservationCounts counts(problem);
  addCameraPriors(model, counts, options, problem);
  std::vector<uint32_t> missing = addPointPriors(model, chosen, options, problem);
  if (chosen.empty()) return {.missingPoints = std::move(missing)};
  // No solver can take a step from such a start, and the model would pass as adjusted.
  if (!std::isfinite(problem.costAt(problem.parameters, options.solver.lossScale))) {
    throw Error(Error::Kind::NoReconstruction,
                "bundle adjustment failed: a camera or a point has no finite position. Add photos that are taken a "
                "step apart, and leave out those taken from one spot.");
  }
  BundleSummary summary = minimise(problem, options.solver);
  storeSolution(problem, chosen, counts, model);
  model.isConverged = summary.converged;
  summary.missingPoints = std::move(missing);
  return summary;
}

}  // namespace resurface
