// `resurface compare`: how far a run's surface lies from a scan's.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/report/run_folder.h"
#include "resurface/reconstruction.h"

namespace resurface {

// `scan` is a file, or the folder of another run.
Comparison compareRun(const RunFolder& run, const Path& scan, const CompareOptions& options, Console& console);

std::string jsonOf(const Comparison& comparison);

}  // namespace resurface
