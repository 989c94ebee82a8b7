// Finds and reads the table of where the photos were taken.
#pragma once

#include "datasets/dataset.h"
#include "pipeline/project/project_flags.h"

namespace resurface {

// geo.txt in the input or in its images/; empty if there is none.
Path positionListIn(const Path& input);

// Gives the photos the fixes of the file that the flags name, or else of that one. Throws for a fault in it, and if it
// names none of them.
void addPositions(const Path& input, const ProjectFlags& flags, Dataset& dataset);

}  // namespace resurface
