// Preemptive matching (Wu, "Towards Linear-time Incremental Structure from Motion", 2013): the most repeatable features
// of two photos tell how well all of theirs would match, at a sixteenth of the cost.
#pragma once

#include "matching/descriptors/descriptor_matching.h"
#include "matching/pairs/pair_choice.h"

namespace resurface {

class PairProbe {
 public:
  // Photos that overlap well score more, and those that do not at all seldom reach the second.
  static constexpr int kStrong = 40;
  static constexpr int kWeak = 5;

  PairProbe(Device device, std::span<const Features> features);

  // Each photo's most repeatable ones.
  [[nodiscard]] const std::vector<Features>& features() const { return few_; }
  // Per pair, the matches that have moved, and that others nearby agree with.
  [[nodiscard]] std::vector<int> scores(std::span<const PhotoPair> pairs) const;

  // Whether they share so many features that a photo taken between them adds nothing.
  [[nodiscard]] bool areDense(const PhotoPair& pair, int score) const;

 private:
  std::vector<Features> few_;
  std::vector<MatchableFeatures> sets_;
};

}  // namespace resurface
