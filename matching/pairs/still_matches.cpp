#include "matching/pairs/still_matches.h"

#include "geometry/camera/rotation.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

auto stillIn(std::span<const std::vector<Observation>> features, const ViewPair& pair) {
  return [&firsts = features[pair.first], &seconds = features[pair.second]](const Match& match) {
    const Observation& first = firsts[match.first];
    return isStill({first.pixel.as<double>(), seconds[match.second].pixel.as<double>()}, first.uncertainty);
  };
}

}  // namespace

std::vector<ViewPair> takeStillPairs(ViewGraph& graph) {
  const auto still = std::stable_partition(graph.pairs.begin(), graph.pairs.end(), [&](const ViewPair& pair) {
    return 2 * std::ranges::count_if(pair.matches, stillIn(graph.features, pair)) <= std::ssize(pair.matches);
  });
  if (still == graph.pairs.begin()) return {};
  std::vector<ViewPair> taken(std::make_move_iterator(still), std::make_move_iterator(graph.pairs.end()));
  graph.pairs.erase(still, graph.pairs.end());
  return taken;
}

void dropStillMatches(const SparseModel& model, std::span<const std::vector<Observation>> features,
                      std::span<ViewPair> pairs) {
  constexpr double kMinTurn = radians(1);
  gpu::forEachTask(pairs.size(), [&](size_t i) {
    ViewPair& pair = pairs[i];
    const std::optional<Pose>& first = model.shots[pair.first].pose;
    const std::optional<Pose>& second = model.shots[pair.second].pose;
    if (!first || !second || angleBetween(first->rotation, second->rotation) < kMinTurn) return;
    std::erase_if(pair.matches, stillIn(features, pair));
    std::erase_if(pair.bandMatches, stillIn(features, pair));
  });
}

}  // namespace resurface
