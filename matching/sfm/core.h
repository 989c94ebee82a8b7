// The first dozen photos of a model. They are few enough to be solved several times, which settles the seed and the
// kind of lens before the other photos come.
#pragma once

#include "matching/sfm/growth.h"

namespace resurface {

// Seeded among `photos`, which are ascending and connected. Nothing if no pair of them has parallax. All arguments must
// outlive the result.
std::optional<Growth> growCore(const SparseModel& tagged, const ViewGraph& graph, const TrackSample& sample,
                               std::span<const uint32_t> photos, bool triesFisheye);

}  // namespace resurface
