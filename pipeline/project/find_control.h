// Finds and reads a set's control points.
#pragma once

#include "datasets/dataset.h"
#include "pipeline/project/project_flags.h"

namespace resurface {

// gcp_list.txt in the input or in its images/; empty if there is none.
Path controlListIn(const Path& input);

// The file that the flags name, or else that one. One that names no coordinate
// system gets that of the flags. Throws for an unknown system, and for a fault in a file that was named.
ControlFile findControl(const Path& input, const ProjectFlags& flags);

// Of all that the result depends on. 0 without a file.
uint64_t digestOf(const ControlFile& file);

// The points' coordinates are metres in a frame of their own.
bool isLocal(const ControlFile& file);

}  // namespace resurface
