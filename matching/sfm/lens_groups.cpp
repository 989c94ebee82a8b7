#include "matching/sfm/lens_groups.h"

#include <map>

#include "geometry/model/pair_agreement.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// Joins the lenses of photos that share one in `tagged`, and whose focal lengths differ by at most `alike`, a share.
// Those of `tagged` keep their indices, and go to the largest such group.
void mergeLenses(SparseModel& model, const SparseModel& tagged, double alike) {
  std::vector<uint32_t> photos = model.registeredPhotos();
  const auto keyOf = [&](uint32_t photo) { return std::pair(tagged.shots[photo].lens, model.intrinsicsOf(photo).fx); };
  std::ranges::stable_sort(photos, {}, keyOf);
  std::vector<std::span<const uint32_t>> groups;
  for (size_t begin = 0, end = 0; begin < photos.size(); begin = end) {
    const auto [tag, focal] = keyOf(photos[begin]);
    while (end < photos.size() && keyOf(photos[end]) <= std::pair(tag, focal * (1 + alike))) ++end;
    groups.emplace_back(std::span(photos).subspan(begin, end - begin));
  }
  std::ranges::stable_sort(groups, std::greater{}, [](std::span<const uint32_t> group) { return group.size(); });

  SparseModel merged{{model.lenses.begin(), model.lenses.begin() + std::ssize(tagged.lenses)}, tagged.shots, {}};
  std::vector<bool> isTaken(tagged.lenses.size());
  for (const std::span<const uint32_t> group : groups) {
    const Lens& middle = model.lenses[model.shots[group[group.size() / 2]].lens];
    uint32_t lens = tagged.shots[group[0]].lens;
    if (isTaken[lens]) {
      lens = merged.lenses.size();
      merged.lenses.push_back({middle.intrinsics});
    } else {
      isTaken[lens] = true;
      merged.lenses[lens].intrinsics = middle.intrinsics;
      if (std::isfinite(alike) && middle.source != Lens::Source::Given) merged.lenses[lens] = {middle.intrinsics};
    }
    for (const uint32_t photo : group) merged.shots[photo] = {lens, model.shots[photo].pose};
  }
  model = std::move(merged);
}

}  // namespace

Lens guessedFisheye(int width, int height) {
  Intrinsics intrinsics = Intrinsics::centred(width, height, greater(width, height) / kPi);
  intrinsics.distortion.fisheye = true;
  return {intrinsics};
}

void splitLenses(SparseModel& model) {
  for (Shot& shot : model.shots) {
    const Lens lens = model.lenses[shot.lens];
    if (!shot.pose || lens.source == Lens::Source::Given) continue;
    shot.lens = model.lenses.size();
    model.lenses.push_back({lens.intrinsics});
  }
}

bool seemsZoomed(const SparseModel& model) {
  // Autofocus and rolling shutter gain less.
  constexpr double kMaxCostLeft = 0.8;
  SparseModel trial{model.lenses, model.shots, evenSample(model.points, 100 * model.registeredPhotos().size())};
  SparseModel split{model.lenses, model.shots, {}};
  splitLenses(split);
  if (split.lenses.size() == model.lenses.size()) return false;
  const BundleAdjustmentOptions options{
      .observationsPerPhoto = 60, .refineDistortion = false, .solver = {.maxIterations = 4}};
  const double shared = bundleAdjust(trial, options).finalCost;
  splitLenses(trial);
  const double own = bundleAdjust(trial, options).finalCost;
  return own < kMaxCostLeft * shared;
}

void regroupLenses(GrowingModel& model, const SparseModel& tagged, const ViewGraph& graph) {
  // One photo's focal length is known to about this share.
  constexpr double kAlike = 0.01;
  if (model.cameras().lenses.size() == tagged.lenses.size() && !seemsZoomed(model.withPoints())) return;
  GrowingModel shared(model.cameras(), model.sample());
  mergeLenses(shared.cameras(), tagged, INFINITY);
  shared.settle({8, 3, 1});
  const ModelFit sharedFit(shared.cameras(), graph);
  if (!ModelFit(model.cameras(), graph).beats(sharedFit) && !seemsZoomed(shared.withPoints())) {
    model = std::move(shared);
    return;
  }
  splitLenses(model.cameras());
  model.settle({3, 1});
  mergeLenses(model.cameras(), tagged, kAlike);
  model.settle({1});
  if (!ModelFit(model.cameras(), graph).beats(sharedFit)) model = std::move(shared);
}

}  // namespace resurface
