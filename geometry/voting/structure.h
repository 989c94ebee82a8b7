// Structure inference by tensor voting: finds the surfaces and curves that sites lie on, and the outliers that lie on
// none.
#pragma once

#include <optional>

#include "geometry/voting/votes.h"

namespace resurface {

struct StructureOptions {
  std::optional<float> sigma;  // chosen from the data unless given
  int normals = 0;             // of the only kind of structure to look for; 0 for any
};

// The sites with their inferred tensors, ready to vote at other positions. An outlier's tensor is zero.
struct Voters {
  OrderedSites ordered;
  Tensors tensors;
  float sigma = 0;
};

struct Structure {
  // In the order of the sites given, and scaled so that a typical inlier's largest eigenvalue is 1.
  Tensors tensors;
  Buffer<uint32_t> inlierFlags;
  Voters voters;
};

// Two passes of voting: the first with `start`, or with balls if that is empty, and the second with each site's
// dominant structure. An inlier has support, and lies as near to its neighbours' structure as they do to one another's.
// There must be at least one site. Coincident sites do not vote for each other.
Structure inferStructure(const Sites& sites, const Tensors& start = {}, const StructureOptions& options = {});

// Turns collected votes into voters: each tensor keeps only its most salient component, with a saliency of at most 1.
Tensors likeliestStructures(Tensors votes, int normals = 0);

}  // namespace resurface
