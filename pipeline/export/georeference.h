// The coordinate system that an export is written in. Only for this folder.
#pragma once

#include "datasets/crs/reprojection.h"
#include "pipeline/export/job.h"

namespace resurface {

// Those that are written in the run's coordinate system unasked.
bool isMapFormat(std::string_view format);

// Whether the export is in a coordinate system: the one asked for, or for a map the run's own.
bool isInCoordinateSystem(const ExportRequest& request, std::string_view format, const RunFolder& run);

// Returns the way there from the run's frame times its scale, or nothing if the export has no such system. Notes the
// system and the kind of height in the job, and says both.
std::optional<Reprojection> enterCoordinateSystem(ExportJob& job);

}  // namespace resurface
