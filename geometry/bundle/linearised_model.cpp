#include "geometry/bundle/linearised_model.h"

#include "geometry/bundle/reprojection.h"
#include "geometry/bundle/thinning.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// Standard deviations of priors, in radians or in usual distances. The first only keeps the Jacobian's rank full.
constexpr double kUnknown = 100;
constexpr double kHeld = 1e-5;

}  // namespace

LinearisedModel::LinearisedModel(const SparseModel& model) : lenses_(model.lenses.size()) {
  constexpr size_t kSampledPoses = 12;
  const SparseModel thin = thinned(model);
  sampledPhotos_ = evenSample(thin.registeredPhotos(), kSampledPoses);
  const std::vector<int> counts = model.observationsPerPhoto();
  for (size_t photo = 0; photo < counts.size(); ++photo) lenses_[model.shots[photo].lens].observations += counts[photo];
  jacobian_.blockSizes.assign(model.shots.size(), 6);
  addLenses(thin);
  addObservations(thin);
  addGauge(thin);
}

void LinearisedModel::addPrior(size_t block, std::span<const double> sigmas) {
  std::vector<double> values(square(sigmas.size()));
  for (size_t i = 0; i < sigmas.size(); ++i) values[i * (sigmas.size() + 1)] = 1 / sigmas[i];
  jacobian_.rows.push_back({static_cast<int>(sigmas.size()), {static_cast<uint32_t>(block)}, std::move(values)});
}

// The priors are what is known of a lens without the photos.
void LinearisedModel::addLenses(const SparseModel& thin) {
  for (const uint32_t photo : thin.registeredPhotos()) {
    const Lens& lens = thin.lenses[thin.shots[photo].lens];
    LensState& state = lenses_[thin.shots[photo].lens];
    const Intrinsics& found = lens.intrinsics;
    if (state.blocks[0] != 0 || found.distortion.spherical) continue;
    const auto add = [&](size_t which, const LensBlock& mask, const LensBlock& sigmas) {
      state.masks.at(which) = mask;
      state.blocks.at(which) = jacobian_.blockSizes.size();
      jacobian_.blockSizes.push_back(mask.size());
      addPrior(state.blocks.at(which), sigmas);
    };
    state.intrinsics = found;
    const double zooms = lens.holdsFocal() ? 0 : 1;
    const double shifts = lens.holdsCentre() ? 0 : 1;
    const double bends = found.distortion.k1 == 0 || lens.freedom.holdsDistortion != 0 ? 0 : 1;
    const double centre = 0.01 * found.longerSide();
    add(0, {zooms, shifts, shifts, bends, bends}, {lens.source == Lens::Source::Exif ? 0.02 : 1, centre, centre, 1, 1});
    if (lens.source != Lens::Source::Given && !found.isWide() && found.distortion.p1 != 0)
      add(1, {1, 1, 1, 1, 0}, {1, 1, 1, 1, 1});
  }
}

void LinearisedModel::addObservations(const SparseModel& thin) {
  const double unit = thin.usualDistance();
  std::vector<BlockJacobian::Rows> observations;
  double squares = 0;
  for (const SparsePoint& point : thin.points) {
    const auto pointBlock = static_cast<uint32_t>(jacobian_.blockSizes.size());
    jacobian_.blockSizes.push_back(3);
    addPrior(pointBlock, PointBlock{kUnknown, kUnknown, kUnknown});
    for (const Observation& seen : point.track) {
      const auto [lens, pose] = thin.camera(seen.photo);
      LensState& state = lenses_[thin.shots[seen.photo].lens];
      const PoseBlock poseBlock{0, 0, 0, pose.centre.x, pose.centre.y, pose.centre.z};
      const LensBlock lensBlock{1, lens.cx, lens.cy, lens.distortion.k1, lens.distortion.k2};
      const LinearisedObservation linear(
          {poseBlock.data(), pose.rotation}, {lens, lensBlock.data(), nullptr, state.masks[0]},
          bitCast<PointBlock>(point.position).data(), {seen.photo, 0, seen.pixel, seen.uncertainty}, 1);
      BlockJacobian::Rows rows{2, {seen.photo, pointBlock}, {}};
      // A pose's step is half its angle.
      for (size_t i = 0; i < 12; ++i) rows.values.push_back(linear.byPose[i / 6][i % 6] * (i % 6 < 3 ? 0.5 : unit));
      for (int i = 0; i < 6; ++i) rows.values.push_back(linear.byPoint[i / 3][i % 3] * unit);
      for (size_t which = 0; which < 2 && state.blocks[which] != 0; ++which) {
        rows.blocks.push_back(state.blocks[which]);
        for (size_t i = 0; i < 10; ++i) rows.values.push_back(linear.byLens[which][i / 5][i % 5]);
      }
      observations.push_back(std::move(rows));
      squares += square(linear.residuals[0]) + square(linear.residuals[1]);
      ++state.thinnedObservations;
    }
  }
  // The uncertainties are only relative, so the residuals give their scale.
  const auto redundancy = static_cast<double>(2 * observations.size() - 3 * thin.points.size());
  const double sigma = greater(std::sqrt(squares / redundancy), 1e-3);
  for (BlockJacobian::Rows& rows : observations) {
    for (double& value : rows.values) value /= sigma;
    jacobian_.rows.push_back(std::move(rows));
  }
}

// One pose is held, and for the scale one coordinate of the camera that is farthest from it.
void LinearisedModel::addGauge(const SparseModel& thin) {
  const std::vector<int> counts = thin.observationsPerPhoto();
  const size_t held = std::ranges::max_element(counts) - counts.begin();
  const auto offsetOf = [&](uint32_t photo) { return thin.camera(photo).pose.centre - thin.camera(held).pose.centre; };
  const uint32_t farthest =
      std::ranges::max(thin.registeredPhotos(), {}, [&](uint32_t photo) { return norm(offsetOf(photo)); });
  const Vec3d along = normalized(offsetOf(farthest)) * (1 / kHeld);
  jacobian_.rows.push_back({1, {farthest}, {0, 0, 0, along.x, along.y, along.z}});
  for (size_t photo = 0; photo < counts.size(); ++photo)
    addPrior(photo, std::vector(6, photo == held ? kHeld : kUnknown));
}

std::vector<uint32_t> LinearisedModel::wantedBlocks() const {
  std::vector<uint32_t> blocks = sampledPhotos_;
  for (const LensState& lens : lenses_)
    std::ranges::copy_if(lens.blocks, std::back_inserter(blocks), [](uint32_t block) { return block != 0; });
  return blocks;
}

CameraPrecision LinearisedModel::precisionFrom(const std::vector<std::vector<double>>& variances) const {
  CameraPrecision precision;
  for (const uint32_t photo : sampledPhotos_)
    precision.rotations.emplace_back(photo, std::sqrt(variances[photo][0] + variances[photo][1] + variances[photo][2]));
  for (const LensState& lens : lenses_) {
    // A variance falls with the number of observations, so the thinning is taken out again.
    const auto sigma = [&](size_t which, size_t term) {
      if (lens.masks[which][term] == 0) return 0.0;
      return std::sqrt(variances[lens.blocks[which]][term] * (lens.thinnedObservations + 1) / (lens.observations + 1));
    };
    precision.lenses.push_back({sigma(0, 0) * lens.intrinsics.fx,
                                norm(Vec2d{sigma(0, 0), sigma(1, 0)}) * lens.intrinsics.fy, sigma(0, 1), sigma(0, 2),
                                sigma(0, 3), sigma(0, 4), sigma(1, 1), sigma(1, 2), sigma(1, 3)});
  }
  return precision;
}

}  // namespace resurface
