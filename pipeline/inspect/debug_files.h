#pragma once

#include "gpu/launch/tasks.h"
#include "pipeline/report/report.h"
#include "pipeline/stages/config.h"

namespace resurface {

// What the viewer shows, as PNG and PLY files in stages/NAME/debug/, for the stages that `report` has finished.
void writeDebugFiles(const Path& folder, const RunReport& report, const Config& config, const Progress& progress);

}  // namespace resurface
