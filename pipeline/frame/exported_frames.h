// The frames in which a model can come back from another program.
#pragma once

#include "pipeline/project/project.h"

namespace resurface {

// From each to the result's frame about its local origin: in any unit, with or without the saved scale, and with the
// axes of any of our formats, or as a program leaves them that turns one format's vertical into another's.
std::vector<Similarity> motionsFromExports(const WorldFrame& frame, double savedScale);

}  // namespace resurface
