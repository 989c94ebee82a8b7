// Finds how a model lies on a scan, from any start. Both are thinned to a few thousand points, which are matched by
// their descriptors at several relative scales. RANSAC proposes placings, ICP refines each, and the best is refined
// against the full scan.
#pragma once

#include "pipeline/compare/compared_surface.h"

namespace resurface {

struct Registration {
  Similarity toScan;  // between the two surfaces' own origins
  double overlap;     // from 0 to 1: how much of the shape of the smaller one lies on the other
};

// `asPlaced` is where the model lies now, and is preferred among equals. Without `withScale`, its scale is kept.
Registration registerSurfaces(const ComparedSurface& model, const ComparedSurface& scan, const Similarity& asPlaced,
                              bool withScale);

}  // namespace resurface
