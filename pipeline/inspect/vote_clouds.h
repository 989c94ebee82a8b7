// The outcome of tensor voting, as coloured points.
#pragma once

#include <array>
#include <string_view>

#include "geometry/voting/point_voting.h"

namespace resurface {

inline constexpr std::array<std::string_view, 4> kVoteClouds{"surface-saliency", "curve-saliency", "junction-saliency",
                                                             "rejected"};

// Returns that cloud of kVoteClouds, as far as the box owns it. The votes must be on the host.
std::vector<Point> voteCloudOf(const VotedCloud& votes, size_t cloud, const Box& box = {});

}  // namespace resurface
