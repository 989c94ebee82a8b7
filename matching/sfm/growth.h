// Incremental structure from motion, many photos a round. They join along the spanning tree, the best supported first,
// and each round adjusts only its neighbourhood, so a weak link comes late and cannot move the rest.
#pragma once

#include "gpu/launch/tasks.h"
#include "matching/sfm/registration.h"

namespace resurface {

class Growth {
 public:
  // `tagged` has the lenses as the photos' tags share them. It and the graph must outlive this.
  Growth(GrowingModel start, const SparseModel& tagged, const ViewGraph& graph, std::vector<PhotoEntry> known);

  // Keeps the others out. Empty for all.
  void allowOnly(std::span<const uint32_t> photos);
  // Adds some photos and adjusts them. Returns false if none can be added.
  bool addRound();
  // Progress is in photos.
  void addAll(const Progress& progress);

  GrowingModel model;
  std::vector<PhotoEntry> entries;

 private:
  struct Candidate {
    Link link;
    uint32_t anchor;
    std::optional<Registration> found{};
    // It fits few of the many points that the photo sees, as a pose on a repeated pattern does.
    bool isDoubtful = false;
  };

  [[nodiscard]] uint32_t lensFor(const Link& link) const;
  [[nodiscard]] size_t pointsSeenIn(uint32_t photo) const;
  void registerAll(std::span<Candidate> candidates);
  void tryRivalLinks(Candidate& candidate) const;
  void accept(const Candidate& candidate);
  std::vector<uint32_t> addAlongTree();
  void adjustAfterAdding(const std::vector<uint32_t>& added);

  const SparseModel* tagged_;
  const ViewGraph* graph_;
  std::vector<const ViewPair*> links_;      // that may still be followed, the strongest first
  std::vector<std::vector<Link>> linksTo_;  // per photo, in the same order
  // Per photo, the link that last failed and the points that it saw then. It is tried again once those are more.
  std::vector<std::pair<const ViewPair*, size_t>> failures_;
  size_t adjustedCount_;  // of photos, at the last adjustment of them all
};

}  // namespace resurface
