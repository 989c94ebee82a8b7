// `resurface run`: photos in, a folder of results out.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/report/report.h"
#include "pipeline/run/request.h"

namespace resurface {

// Works in the current Context. Throws Error; if the run got as far as the output folder and was not cancelled, the
// report is written there all the same.
RunReport run(const RunRequest& given, Console& console);

// The tasks that would do the same, as JSON, for another engine to run.
std::string listTasks(const RunRequest& given, Console& console);

}  // namespace resurface
