// What a project takes from the result that its folder holds.
#pragma once

#include "pipeline/report/run_folder.h"

namespace resurface {

// Nothing unless the folder has a whole report.
std::optional<RunFolder> earlierResultIn(const Path& folder);

// For a folder without project.json, as releases up to 4b49000 left it: the photos and flags of its result.
ProjectRecord recordOf(const RunFolder& result);

// Those releases tied a scale, and the crop of a placed model, to one result alone. This adds the poses that let them
// outlast it.
void addMissingPoses(const RunFolder& result);

// Nothing if its frame is the given cameras' or was set by hand, or if its photos are not among the known.
std::optional<Anchor> anchorOf(const RunFolder& result, std::span<const KnownPhoto> known);

}  // namespace resurface
