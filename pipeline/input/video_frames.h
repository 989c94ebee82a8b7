#pragma once

#include "datasets/io/files.h"
#include "pipeline/console.h"

namespace resurface {

// A folder of the video's chosen frames below `output`/frames, named by their numbers. It is made unless it is there.
Path framesOf(const Path& video, const Path& output, Console& console);

}  // namespace resurface
