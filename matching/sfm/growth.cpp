#include "matching/sfm/growth.h"

#include <set>

namespace resurface {

Growth::Growth(GrowingModel start, const SparseModel& tagged, const ViewGraph& graph, std::vector<PhotoEntry> known)
    : model(std::move(start)),
      entries(std::move(known)),
      tagged_(&tagged),
      graph_(&graph),
      links_(model.sample().links().strongestFirst()),
      linksTo_(tagged.shots.size()),
      failures_(tagged.shots.size()),
      adjustedCount_(model.cameras().registeredPhotos().size()) {
  for (const ViewPair* pair : links_) {
    linksTo_[pair->first].push_back({pair->second, pair->first, pair});
    linksTo_[pair->second].push_back({pair->first, pair->second, pair});
  }
}

void Growth::allowOnly(std::span<const uint32_t> photos) {
  links_ = model.sample().links().strongestFirst();
  if (photos.empty()) return;
  std::erase_if(links_, [&](const ViewPair* pair) {
    return !std::ranges::binary_search(photos, pair->first) || !std::ranges::binary_search(photos, pair->second);
  });
}

// Where the tags do not tell two photos apart, the parent's zoom is the likeliest.
uint32_t Growth::lensFor(const Link& link) const {
  const bool isAlike = tagged_->shots[link.parent].lens == tagged_->shots[link.child].lens;
  return model.cameras().shots[isAlike ? link.parent : link.child].lens;
}

size_t Growth::pointsSeenIn(uint32_t photo) const {
  return std::ranges::count_if(model.sample().seenIn(photo),
                               [&](uint32_t track) { return !model.pointsOf(track).empty(); });
}

void Growth::registerAll(std::span<Candidate> candidates) {
  gpu::forEachTask(candidates.size(), [&](size_t i) {
    auto& [link, anchor, found, isDoubtful] = candidates[i];
    const size_t points = pointsSeenIn(link.child);
    const auto [failedLink, pointsThen] = failures_[link.child];
    if (failedLink == link.pair && 10 * points <= 11 * pointsThen) return;
    found = registerPhoto(model, *graph_, link, anchor, model.cameras().lenses[lensFor(link)]);
    if (!found && anchor == link.parent) failures_[link.child] = {link.pair, points};
    isDoubtful = found && points > 2 * kAmpleObservations && 3 * found->inliers < points;
  });
}

// A link that is nearly as strong may give a pose that fits far more.
void Growth::tryRivalLinks(Candidate& candidate) const {
  constexpr int kMaxRivals = 3;
  const auto supportOf = [&](const Candidate& each) {
    return each.found ? static_cast<double>(each.found->inliers) * model.sample().links().strengthOf(each.link.pair)
                      : 0;
  };
  const ViewPair* own = candidate.link.pair;
  int tried = 0;
  for (const Link& link : linksTo_[candidate.link.child]) {
    if (link.pair == own || !model.cameras().isRegistered(link.parent) || ++tried > kMaxRivals) continue;
    const Candidate rival{link, link.parent,
                          registerPhoto(model, *graph_, link, link.parent, model.cameras().lenses[lensFor(link)])};
    if (supportOf(rival) > supportOf(candidate)) candidate = rival;
  }
}

void Growth::accept(const Candidate& candidate) {
  const Registration& found = candidate.found.value();
  SparseModel& cameras = model.cameras();
  Shot& shot = cameras.shots[candidate.link.child] = {lensFor(candidate.link), found.pose};
  entries[candidate.link.child] = {found.entry, candidate.link.parent, static_cast<uint32_t>(found.inliers)};
  if (found.entry != Entry::ResectionWithZoom) return;
  Intrinsics own = cameras.lenses[shot.lens].intrinsics;
  own.fx *= found.zoom;
  own.fy *= found.zoom;
  shot.lens = cameras.lenses.size();
  cameras.lenses.push_back({own});
}

// Returns the photos added. If no link of the tree holds, those links go, and the next tree finds other ways.
std::vector<uint32_t> Growth::addAlongTree() {
  const std::vector<uint32_t> registered = model.cameras().registeredPhotos();
  std::vector<std::vector<Link>> tree;
  std::vector<Candidate> layer;
  size_t mostInliers = 0;
  while (mostInliers == 0) {
    for (const Candidate& failed : std::exchange(layer, {})) std::erase(links_, failed.link.pair);
    tree = spanningTree(entries.size(), links_, registered);
    for (const uint32_t photo : registered) {
      for (const Link& link : tree[photo]) layer.push_back({link, photo});
    }
    if (layer.empty()) return {};
    registerAll(layer);
    for (const Candidate& each : layer) mostInliers = greater(mostInliers, each.found ? each.found->inliers : 0);
  }

  // Doubtful poses wait for the others, which may bring better links.
  const auto isSure = [](const Candidate& each) {
    return each.found && !each.isDoubtful && each.found->inliers >= kAmpleObservations;
  };
  if (std::ranges::none_of(layer, isSure)) {
    gpu::forEachTask(layer.size(), [&](size_t i) {
      if (std::exchange(layer[i].isDoubtful, false)) tryRivalLinks(layer[i]);
    });
  }

  // Further down the tree a photo sees ever fewer of the points, and at some depth must wait for new ones.
  constexpr size_t kDepthShare = 3;
  std::vector<uint32_t> added;
  const auto inliersNeeded = [&](const Candidate& each) {
    if (each.anchor == each.link.parent) return lesser(kAmpleObservations, mostInliers * 3 / 4);
    return greater(kAmpleObservations, model.sample().seenIn(each.link.child).size() / kDepthShare);
  };
  while (!layer.empty()) {
    std::vector<Candidate> next;
    for (const Candidate& each : layer) {
      if (!each.found || each.isDoubtful || each.found->inliers < inliersNeeded(each)) continue;
      accept(each);
      added.push_back(each.link.child);
      for (const Link& link : tree[each.link.child]) next.push_back({link, each.anchor});
    }
    std::erase_if(next, [&](const Candidate& each) { return pointsSeenIn(each.link.child) < inliersNeeded(each); });
    registerAll(layer = std::move(next));
  }
  return added;
}

void Growth::adjustAfterAdding(const std::vector<uint32_t>& added) {
  constexpr double kWidening = 3;
  constexpr size_t kFreedNeighbours = 4;
  // Adjusting all photos whenever they have grown by a share takes a few times as long as doing so once.
  constexpr double kGrowthToAdjustAll = 1.4;
  model.triangulate(model.sample().seenInAny(added), kWidening);
  BundleAdjustmentOptions options{.solver = {.maxIterations = 10, .functionTolerance = 5e-3}};
  const size_t count = model.cameras().registeredPhotos().size();
  if (count >= kGrowthToAdjustAll * adjustedCount_) {
    adjustedCount_ = count;
  } else {
    std::set<uint32_t> free(added.begin(), added.end());
    for (const uint32_t photo : added) {
      size_t taken = 0;
      for (const auto& [partner, child, pair] : linksTo_[photo]) {
        if (!model.cameras().isRegistered(partner) || std::ranges::count(added, partner) > 0) continue;
        free.insert(partner);
        if (++taken == kFreedNeighbours) break;
      }
    }
    if (2 * free.size() < count) options.freePhotos.assign(free.begin(), free.end());
  }
  model.adjust(options, 2);
}

bool Growth::addRound() {
  const std::vector<uint32_t> added = addAlongTree();
  if (!added.empty()) adjustAfterAdding(added);
  return !added.empty();
}

void Growth::addAll(const Progress& progress) {
  while (addRound()) {
    if (progress) progress(model.cameras().registeredPhotos().size(), entries.size());
  }
}

}  // namespace resurface
