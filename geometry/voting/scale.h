// Automatic choice of sigma, the scale of voting.
#pragma once

#include "geometry/voting/neighbours.h"

namespace resurface {

// The smallest sigma at which the denser sites show their structure clearly. It takes in a few dozen neighbours, or
// more where noise hides the structure at that scale. Sites must be distinct.
float chooseSigma(const OrderedSites& ordered);

// Whether most of these tensors show a surface or a curve, which is false where outliers prevail. They must be on the
// host.
bool mostShowStructure(const Tensors& votes);

}  // namespace resurface
