#include "geometry/bundle/thinning.h"

#include "geometry/bundle/point_choice.h"
#include "geometry/disjoint_sets.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr int kPointsAcrossEachCut = 20;

std::vector<Shot> withoutRedundantPhotos(const SparseModel& model) {
  constexpr size_t kFewEnough = 120;
  constexpr size_t kAmpleViews = 5;
  std::vector<std::vector<uint32_t>> pointsOfPhotos(model.shots.size());
  std::vector<size_t> views;
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) pointsOfPhotos[seen.photo].push_back(views.size());
    views.push_back(point.track.size());
  }
  std::vector<uint32_t> photos = model.registeredPhotos();
  std::ranges::sort(photos, {}, [](uint32_t photo) { return std::pair(mixBits(photo), photo); });
  std::vector<int> usersOfLenses(model.lenses.size());
  for (const uint32_t photo : photos) ++usersOfLenses[model.shots[photo].lens];
  std::vector<Shot> shots = model.shots;
  size_t left = photos.size();
  for (const uint32_t photo : photos) {
    const std::vector<uint32_t>& points = pointsOfPhotos[photo];
    const auto wellSeen = std::ranges::count_if(points, [&](uint32_t point) { return views[point] >= kAmpleViews; });
    if (left <= kFewEnough || 2 * wellSeen <= std::ssize(points) || usersOfLenses[shots[photo].lens] == 1) continue;
    for (const uint32_t point : points) --views[point];
    --usersOfLenses[shots[photo].lens];
    shots[photo].pose.reset();
    --left;
  }
  return shots;
}

// A sparse certificate of connectivity (Nagamochi and Ibaraki 1992): spanning trees that share no point. Adds their
// points to `chosen`, which they take first. Returns how many reached every photo.
int addSpanningTrees(const SparseModel& model, std::vector<uint32_t>& chosen) {
  std::vector<uint32_t> order = chosen;
  for (uint32_t i = 0; i < model.points.size(); ++i) {
    if (!std::ranges::binary_search(chosen, i)) order.push_back(i);
  }
  const size_t given = chosen.size();
  std::vector<bool> isUsed(order.size());
  int whole = 0;
  for (int tree = 0; tree < kPointsAcrossEachCut; ++tree) {
    DisjointSets groups(model.shots.size());
    size_t count = model.registeredPhotos().size();
    for (size_t rank = 0; rank < order.size() && count > 1; ++rank) {
      if (isUsed[rank]) continue;
      const Track& track = model.points[order[rank]].track;
      const size_t before = count;
      for (const Observation& seen : track) count -= groups.join(track[0].photo, seen.photo) ? 1 : 0;
      isUsed[rank] = count < before;
      if (isUsed[rank] && rank >= given) chosen.push_back(order[rank]);
    }
    whole += count == 1 ? 1 : 0;
  }
  return whole;
}

// With the number of its spanning trees.
std::pair<SparseModel, int> thinnedTo(const SparseModel& model, std::vector<Shot> shots) {
  constexpr size_t kViewsKept = 6;
  // One in each part of a photo, and more in a small set, where they cost little.
  const int observationsPerPhoto = greater(15, 2000 / static_cast<int>(model.registeredPhotos().size()));
  SparseModel thin{model.lenses, std::move(shots), {}};
  Track kept;
  for (const SparsePoint& point : model.points) {
    kept.clear();
    std::ranges::copy_if(point.track, std::back_inserter(kept),
                         [&](const Observation& seen) { return thin.isRegistered(seen.photo); });
    Random random(point.id);
    while (kept.size() > kViewsKept) {
      std::swap(kept[random.below(kept.size())], kept.back());
      kept.pop_back();
    }
    std::ranges::sort(kept, {}, &Observation::photo);
    if (kept.size() >= 2) thin.points.push_back({point.position, kept});
  }
  std::vector<uint32_t> chosen = choosePoints(thin, observationsPerPhoto, {});
  const int trees = addSpanningTrees(thin, chosen);
  std::vector<SparsePoint> all = std::exchange(thin.points, {});
  for (const uint32_t i : chosen) thin.points.push_back(std::move(all[i]));
  return {std::move(thin), trees};
}

}  // namespace

SparseModel thinned(const SparseModel& model) {
  auto [thin, trees] = thinnedTo(model, withoutRedundantPhotos(model));
  const bool isWeakened = trees < kPointsAcrossEachCut && thin.registeredPhotos() != model.registeredPhotos();
  return isWeakened ? thinnedTo(model, model.shots).first : std::move(thin);
}

}  // namespace resurface
