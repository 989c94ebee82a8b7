// The unit of length that an export is written in.
#pragma once

#include "datasets/meshes/length_unit.h"
#include "pipeline/export/export.h"
#include "pipeline/export/job.h"
#include "pipeline/report/run_folder.h"

namespace resurface {

// Returns the unit to convert to from metres, or nothing if the run's numbers stay as they are. Throws if the request
// names one that the run or the format cannot have.
std::optional<LengthUnit> exportUnitOf(const ExportJob& job);

}  // namespace resurface
