#include "matching/sfm/lens_groups.h"

#include <map>

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/statistics.h"

namespace resurface {

Lens guessedFisheye(int width, int height) {
  Intrinsics intrinsics = Intrinsics::centred(width, height, greater(width, height) / kPi);
  intrinsics.distortion.fisheye = true;
  return {intrinsics};
}

void splitLenses(SparseModel& model) {
  std::vector<Lens> lenses;
  std::map<uint32_t, uint32_t> given;
  for (Shot& shot : model.shots) {
    const Lens& lens = model.lenses[shot.lens];
    if (lens.source == Lens::Source::Given) {
      const auto [known, isNew] = given.emplace(shot.lens, lenses.size());
      if (isNew) lenses.push_back(lens);
      shot.lens = known->second;
    } else {
      shot.lens = lenses.size();
      lenses.push_back({lens.intrinsics, Lens::Source::Guess});
    }
  }
  model.lenses = std::move(lenses);
}

bool seemsZoomed(const SparseModel& model) {
  // Autofocus and rolling shutter gain less.
  constexpr double kMaxCostLeft = 0.8;
  SparseModel trial{model.lenses, model.shots, evenSample(model.points, 100 * model.shots.size())};
  const BundleAdjustmentOptions options{
      .observationsPerPhoto = 100, .refineDistortion = false, .solver = {.maxIterations = 5}};
  const double shared = bundleAdjust(trial, options).finalCost;
  splitLenses(trial);
  if (trial.lenses.size() == model.lenses.size()) return false;
  return bundleAdjust(trial, options).finalCost < kMaxCostLeft * shared;
}

void mergeLenses(SparseModel& model, const SparseModel& tagged) {
  // One photo's focal length is known to about this share.
  constexpr double kAlike = 0.01;
  std::vector<uint32_t> photos = model.registeredPhotos();
  const auto keyOf = [&](uint32_t photo) { return std::pair(tagged.shots[photo].lens, model.intrinsicsOf(photo).fx); };
  std::ranges::stable_sort(photos, {}, keyOf);
  SparseModel merged{{}, model.shots, {}};
  for (size_t begin = 0, end = 0; begin < photos.size(); begin = end) {
    const auto [tag, focal] = keyOf(photos[begin]);
    while (end < photos.size() && keyOf(photos[end]) <= std::pair(tag, focal * (1 + kAlike))) ++end;
    for (size_t i = begin; i < end; ++i) merged.shots[photos[i]].lens = merged.lenses.size();
    const Lens& middle = model.lenses[model.shots[photos[(begin + end) / 2]].lens];
    merged.lenses.push_back({middle.intrinsics, middle.source});
  }
  for (Shot& shot : merged.shots) {
    if (shot.pose) continue;
    merged.lenses.push_back(model.lenses[shot.lens]);
    shot.lens = merged.lenses.size() - 1;
  }
  model.lenses = std::move(merged.lenses);
  model.shots = std::move(merged.shots);
}

}  // namespace resurface
