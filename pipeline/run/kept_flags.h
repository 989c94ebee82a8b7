// How a run's flags and those that its folder remembers combine.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/project/photo_identity.h"
#include "pipeline/stages/config.h"

namespace resurface {

// A flag that the run was given replaces the kept one, and `none` clears it. Says which are kept. The kept scale bar's
// marks follow their photos.
ProjectFlags mergeFlags(const Config& given, const ProjectFlags& kept, const Renames& renames, const Path& input,
                        Console& console);

}  // namespace resurface
