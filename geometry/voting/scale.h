#pragma once

#include "geometry/voting/neighbours.h"

namespace resurface {

// The smallest sigma at which the denser sites show their structure clearly: one that takes in a few dozen of them,
// or more where noise blurs them at that scale. Sites must be distinct.
float chooseSigma(const OrderedSites& ordered);

// Whether most of these votes, on the host, show a surface or a curve. Among outliers they do not.
bool mostShowStructure(const Tensors& votes);

}  // namespace resurface
