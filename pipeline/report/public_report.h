// What report.html holds of report.json. The page is made to be passed on, and the file is the run's private record.
#pragma once

#include "datasets/io/files.h"

namespace resurface {

// The report without absolute paths, and without its position on the Earth unless the user gave a coordinate system or
// control points. Photos are linked from `folder`, the run's. `otherInputs` are further paths that messages may name.
std::string publicReport(const std::string& reportJson, const Path& folder, std::span<const Path> otherInputs);

}  // namespace resurface
