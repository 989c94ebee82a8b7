// The public interface's options, which the command line shares.
#pragma once

#include "pipeline/run/request.h"
#include "resurface/run.h"

namespace resurface {

// Sets all of the request but its input, its output, its limits and its cluster.
void applyOptions(const RunOptions& options, RunRequest& request);

}  // namespace resurface
