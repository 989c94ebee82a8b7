#include "matching/sfm/mapper.h"

#include "geometry/disjoint_sets.h"
#include "matching/sfm/core.h"
#include "matching/sfm/lens_groups.h"
#include "matching/sfm/repair.h"

namespace resurface {
namespace {

// The largest connected group among the photos that no model has reached, ascending.
std::vector<uint32_t> largestGroupLeft(const ViewGraph& graph, const std::vector<bool>& isReached) {
  DisjointSets sets(isReached.size());
  for (const ViewPair& pair : graph.pairs) {
    if (!isReached[pair.first] && !isReached[pair.second]) sets.join(pair.first, pair.second);
  }
  const uint32_t root = sets.largest();
  std::vector<uint32_t> group;
  for (uint32_t photo = 0; photo < isReached.size(); ++photo) {
    if (sets.rootOf(photo) == root) group.push_back(photo);
  }
  return group;
}

}  // namespace

Mapping mapPhotos(const SparseModel& tagged, const ViewGraph& graph, bool triesFisheye, const Progress& progress) {
  const TrackSample sample(tagged, graph, false);
  std::optional<Growth> best;
  size_t bestCount = 1;
  std::vector<bool> isReached(tagged.shots.size());
  for (std::vector<uint32_t> group; (group = largestGroupLeft(graph, isReached)).size() > bestCount;) {
    std::optional<Growth> growth = growCore(tagged, graph, sample, group, triesFisheye);
    if (growth) growth->addAll(progress);
    const std::vector<uint32_t> reached = growth ? growth->model.cameras().registeredPhotos() : group;
    for (const uint32_t photo : reached) isReached[photo] = true;
    if (!growth || reached.size() <= bestCount) continue;
    best = std::move(growth);
    bestCount = reached.size();
  }
  if (!best) return {tagged, std::vector<PhotoEntry>(tagged.shots.size())};

  best->model.settle({8, 3, 1});
  replaceMisfits(*best, tagged, graph);
  regroupLenses(best->model, tagged, graph);
  closeLoops(best->model, graph);
  return {std::move(best->model.cameras()), std::move(best->entries)};
}

void addPhotos(Mapping& mapping, const SparseModel& tagged, const ViewGraph& graph, bool withBandMatches) {
  const std::vector<uint32_t> registered = mapping.model.registeredPhotos();
  const auto leadsOut = [&](const ViewPair& pair) {
    return mapping.model.isRegistered(pair.first) != mapping.model.isRegistered(pair.second);
  };
  if (std::ranges::none_of(graph.pairs, leadsOut)) return;
  const TrackSample sample(tagged, graph, withBandMatches);
  Growth growth(GrowingModel(std::move(mapping.model), sample), tagged, graph, std::move(mapping.entries));
  growth.model.triangulate(sample.seenInAny(registered), 1);
  growth.addAll({});
  if (growth.model.cameras().registeredPhotos() != registered) growth.model.settle({3, 1});
  mapping = {std::move(growth.model.cameras()), std::move(growth.entries)};
}

}  // namespace resurface
