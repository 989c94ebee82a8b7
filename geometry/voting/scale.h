#pragma once

#include "geometry/voting/neighbours.h"

namespace resurface {

// The smallest sigma at which the denser sites show their structure clearly: one that takes in a few dozen of them,
// or more where noise blurs them at that scale. Sites must be distinct.
float chooseSigma(const OrderedSites& ordered);

}  // namespace resurface
