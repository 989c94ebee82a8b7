// Tensor voting in 2 to 8 dimensions; see docs/voting.md.
//   inferStructure        saliencies, directions and inliers, at a scale that it finds
//   collectVotes          one pass of voting
//   voteForSmoothMatches  and voteForFundamental: rejecting false matches
#pragma once

#include "geometry/voting/structure.h"
#include "geometry/voting/votes.h"
#include "matching/descriptors/match_voting.h"
