// Finds and reads a set's control points.
#pragma once

#include "datasets/dataset.h"
#include "pipeline/stages/config.h"

namespace resurface {

// The file that the options name, or else gcp_list.txt in the input or in its images/. One that names no coordinate
// system gets that of the options. Throws for an unknown system, and for a fault in a file that was named.
ControlFile findControl(const Path& input, const InputOptions& options);

// Of all that the result depends on. 0 without a file.
uint64_t digestOf(const ControlFile& file);

// The points' coordinates are metres in a frame of their own.
bool isLocal(const ControlFile& file);

}  // namespace resurface
