// What the console shows at the end of a run.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/report/report.h"
#include "pipeline/stages/stage_type.h"

namespace resurface {

// Warnings, photos that were left out, and advice.
void printRemarks(const RunReport& report, Console& console);

// The time, where the products are, and the verdict.
void printSummary(const RunReport& report, const StageList& stages, const Path& folder, Console& console);

}  // namespace resurface
