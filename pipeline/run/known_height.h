// --height: the mesh's own height gives the scale of exports, as a distance that is measured in the viewer does.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/report/report.h"
#include "pipeline/run/request.h"

namespace resurface {

// Throws unless the run makes a mesh to measure.
void requireHeightApplies(const RunRequest& request);

// Saves the scale of the finished run in `folder`, and notes it in the report that the summary is printed from.
void scaleToHeight(const Path& folder, double metres, RunReport& report, Console& console);

}  // namespace resurface
