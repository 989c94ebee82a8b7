// From bare or oriented sites to the structure that they lie on, and the outliers that lie on none.
#pragma once

#include <optional>

#include "geometry/voting/votes.h"

namespace resurface {

struct StructureOptions {
  std::optional<float> sigma;  // chosen from the data unless given
  int normals = 0;             // of the only kind of structure to look for; 0 for any
};

// What the sites turned out to be, for voting elsewhere. Outliers are silent.
struct Voters {
  OrderedSites ordered;
  Tensors tensors;
  float sigma = 0;
};

struct Structure {
  // In the order of the sites given. The largest eigenvalue of a usual inlier is 1.
  Tensors tensors;
  Buffer<uint32_t> inlierFlags;
  Voters voters;
};

// Two passes of voting: the first with `start`, or with balls if that is empty, and the second with what each site
// then seems to be. An inlier has support, and lies as near to its neighbours' structure as they do to one another's.
// There must be at least one site. Sites at one place do not vote for each other.
Structure inferStructure(const Sites& sites, const Tensors& start = {}, const StructureOptions& options = {});

// What each site votes with once votes have reached it: its likeliest structure alone, at most of size 1.
Tensors likeliestStructures(Tensors votes, int normals = 0);

}  // namespace resurface
