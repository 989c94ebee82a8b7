// A video or a close series of photos overlaps far more than its cameras need. Preemptive matching (Wu, "Towards
// Linear-time Incremental Structure from Motion", 2013) tells how well each pair would match, at a sixteenth of the
// cost.
#pragma once

#include "matching/pairs/pair_matching.h"

namespace resurface {

// Leaves out a pair if both its photos have `options.partners` better ones that match well, and three of those lead
// from one to the other. So a weak pair is still tried where it may close a loop, or join two groups.
std::vector<PhotoPair> withoutRedundantPairs(Device device, std::span<const Features> features,
                                             std::vector<PhotoPair> pairs, const MatchOptions& options);

}  // namespace resurface
