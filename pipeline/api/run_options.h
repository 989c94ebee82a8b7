// The public interface's options, which the command line shares.
#pragma once

#include "pipeline/run/request.h"
#include "resurface/run.h"

namespace resurface {

// Sets all of the request but its input, its output and its limits.
void applyOptions(const RunOptions& options, RunRequest& request);

// Throws for a name that --subject does not take.
Subject subjectNamed(std::string_view name);

}  // namespace resurface
