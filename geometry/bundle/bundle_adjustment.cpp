#include "geometry/bundle/bundle_adjustment.h"

#include <algorithm>
#include <numeric>

#include "geometry/bundle/bundle_problem.h"
#include "geometry/camera/rotation.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

struct ChosenPoint {
  uint32_t index;
  Track track;
};

// The solver's work grows with the square of a track's length, so a long one is thinned, each from another start.
Track thinned(const Track& track, uint32_t seed) {
  constexpr size_t kLongest = 12;
  if (track.size() <= kLongest) return track;
  Track kept(kLongest);
  Random random(seed);
  for (size_t i = 0; i < kLongest; ++i) {
    const size_t begin = i * track.size() / kLongest;
    kept[i] = track[begin + random.below((i + 1) * track.size() / kLongest - begin)];
  }
  return kept;
}

// Long tracks first, each only while some part of some photo that sees it is short of observations.
std::vector<ChosenPoint> choosePoints(const SparseModel& model, int observationsPerPhoto) {
  constexpr int kSide = 4;
  constexpr size_t kLongEnough = 6;
  std::vector<uint32_t> order(model.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](uint32_t i) {
    return std::pair(std::min(model.points[i].track.size(), kLongEnough), mixBits(i));
  });
  const auto partOf = [&](const Observation& observation) {
    const Intrinsics& lens = model.intrinsicsOf(observation.photo);
    const int column = clampTo(static_cast<int>(observation.pixel.x) * kSide / lens.width, 0, kSide - 1);
    const int row = clampTo(static_cast<int>(observation.pixel.y) * kSide / lens.height, 0, kSide - 1);
    return (observation.photo * kSide + row) * kSide + column;
  };
  std::vector<int> wanted(model.shots.size() * kSide * kSide, observationsPerPhoto / (kSide * kSide) + 1);
  std::vector<ChosenPoint> chosen;
  for (const uint32_t i : order) {
    Track track = thinned(model.points[i].track, i);
    if (std::ranges::none_of(track, [&](const Observation& seen) { return wanted[partOf(seen)] > 0; })) continue;
    for (const Observation& seen : track) --wanted[partOf(seen)];
    chosen.push_back({i, std::move(track)});
  }
  return chosen;
}

LensBlock freedomOf(const Lens& lens, const BundleOptions& options) {
  if (options.turnError > 0) return {};
  // Places bend a model through its distortion; on flat ground they would drag the focal length along.
  const bool held = lens.source == Lens::Source::Given || !options.places.empty();
  const double focal = held ? 0 : 1;
  const double centre = !held && options.refinePrincipalPoint ? 1 : 0;
  return {focal, centre, centre, 1, 1};
}

// Flat ground or a straight walk leaves a calibration nearly free, and then small systematic errors would carry it
// far. Those do not average out, so the pull towards an ordinary lens grows with the observations. Where the photos
// do fix a value, they outweigh it by far.
Prior<LensBlock> lensPrior(uint32_t index, const Lens& lens, const LensBlock& free, int observations,
                           double lossScale) {
  const Intrinsics centred = Intrinsics::centred(lens.intrinsics.width, lens.intrinsics.height, 1);
  const double strength = lossScale * std::sqrt(observations + 100.0);
  const double centre = 2.0 / centred.longerSide();
  Prior<LensBlock> prior{index,
                         {lens.nominalFocal / lens.intrinsics.fx, centred.cx, centred.cy, 0, 0},
                         {lens.source == Lens::Source::Exif ? 1 : 0.03, centre, centre, 0.1, 0.1}};
  for (size_t i = 0; i < free.size(); ++i) prior.stiffness[i] *= strength * free[i];
  return prior;
}

// As strong for the same reason: off by its error, a place costs about as much as the photo's observations do.
Prior<PoseBlock> placePrior(uint32_t photo, const Vec3d& place, const Vec3d& error, int observations) {
  const double strength = 0.5 * std::sqrt(observations);
  return {photo,
          {0, 0, 0, place.x, place.y, place.z},
          {0, 0, 0, strength / error.x, strength / error.y, strength / error.z}};
}

BundleProblem problemOf(const SparseModel& model, std::span<const ChosenPoint> chosen, const BundleOptions& options) {
  BundleProblem problem;
  for (const Shot& shot : model.shots) {
    const auto [rotation, centre] = shot.pose.value_or(Pose{});
    problem.unknowns.poses.push_back({0, 0, 0, centre.x, centre.y, centre.z});
    problem.startRotations.push_back(rotation);
  }
  for (const Lens& lens : model.lenses) {
    const Intrinsics& start = lens.intrinsics;
    problem.unknowns.lenses.push_back({1, start.cx, start.cy, start.distortion.k1, start.distortion.k2});
    problem.startFocals.push_back({start.fx, start.fy});
    problem.freedoms.push_back(freedomOf(lens, options));
  }
  for (const auto& [index, track] : chosen) {
    problem.unknowns.points.push_back(bitCast<PointBlock>(model.points[index].position));
    for (const Observation& seen : track)
      problem.terms.push_back({seen.photo, model.shots[seen.photo].lens, seen.pixel, seen.uncertainty});
    problem.firstTerms.push_back(problem.terms.size());
  }
  return problem;
}

// Neither solver can take a step from such a start, and the model would pass as adjusted.
void requireFiniteResiduals(const BundleProblem& problem) {
  const auto& [poses, lenses, points] = problem.unknowns;
  for (size_t point = 0; point < points.size(); ++point) {
    for (size_t i = problem.firstTerms[point]; i < problem.firstTerms[point + 1]; ++i) {
      const Reprojection& term = problem.terms[i];
      const std::array blocks{poses[term.photo].data(), lenses[term.lens].data(), points[point].data()};
      std::array<double, 2> residuals{};
      problem.evaluate(term, blocks.data(), residuals.data(), nullptr);
      if (std::isfinite(residuals[0] + residuals[1])) continue;
      throw Error(Error::Kind::NoReconstruction,
                  "bundle adjustment failed: a camera or a point has no finite position. Add photos that are taken a "
                  "step apart, and leave out those taken from one spot.");
    }
  }
}

}  // namespace

void adjustBundle(SparseModel& model, const BundleOptions& options) {
  const std::vector<ChosenPoint> chosen = choosePoints(model, options.observationsPerPhoto);
  if (chosen.empty()) return;
  BundleProblem problem = problemOf(model, chosen, options);
  const auto& [poses, lenses, points] = problem.unknowns;
  std::vector<int> observations(lenses.size());
  std::vector<int> sightings(poses.size());
  for (const Reprojection& term : problem.terms) {
    ++observations[term.lens];
    ++sightings[term.photo];
  }
  for (uint32_t i = 0; i < lenses.size(); ++i) {
    if (observations[i] > 0)
      problem.lensPriors.push_back(
          lensPrior(i, model.lenses[i], problem.freedoms[i], observations[i], options.lossScale));
  }
  for (uint32_t i = 0; i < options.places.size(); ++i) {
    if (options.places[i] && sightings[i] > 0)
      problem.posePriors.push_back(placePrior(i, *options.places[i], options.placeError, sightings[i]));
  }
  for (uint32_t i = 0; i < poses.size() && options.turnError > 0; ++i) {
    const double turn = 2 / options.turnError;
    const double shift = 1 / options.shiftError;
    if (sightings[i] > 0) problem.posePriors.push_back({i, poses[i], {turn, turn, turn, shift, shift, shift}});
  }

  requireFiniteResiduals(problem);
  (poses.size() <= options.mostPhotosForCeres ? solveWithCeres : solveIteratively)(problem, options);

  for (size_t i = 0; i < chosen.size(); ++i) model.points[chosen[i].index].position = bitCast<Vec3d>(points[i]);
  for (size_t i = 0; i < poses.size(); ++i) {
    if (sightings[i] == 0) continue;
    const auto [turn, centre] = bitCast<std::array<Vec3d, 2>>(poses[i]);
    model.shots[i].pose = Pose{toRotation({1, turn}) * model.shots[i].pose->rotation, centre};
  }
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (observations[i] == 0) continue;
    Intrinsics& lens = model.lenses[i].intrinsics;
    const auto [zoom, cx, cy, k1, k2] = lenses[i];
    lens = {lens.width, lens.height, lens.fx * zoom, lens.fy * zoom, cx, cy, {k1, k2}};
  }
}

}  // namespace resurface
