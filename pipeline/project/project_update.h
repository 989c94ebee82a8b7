// Changes to several of a project's files at once. Each is whole or absent even if the process is killed, and what it
// replaces is kept, in DIR/set-aside/N. The caller holds the folder.
#pragma once

#include "pipeline/project/project_record.h"

namespace resurface {

// Completes or drops the change that a killed process has left.
void finishProjectUpdate(const Path& folder);

// Both write the record, and return where the earlier files now lie, or nothing if there were none.
// The first sets aside the masks, edits, scale and results. The second has those of each photo follow it to its new
// name.
std::optional<Path> restartProject(const Path& folder, const ProjectRecord& record);
std::optional<Path> renameInProject(const Path& folder, const ProjectRecord& record, const Renames& renames);

}  // namespace resurface
