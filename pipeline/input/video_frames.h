// Turns a video into a folder of photos.
#pragma once

#include "datasets/io/files.h"
#include "pipeline/base/console.h"

namespace resurface {

// Returns the folder below `output`/frames with the video's chosen frames, named by their numbers. An existing one is
// reused.
Path framesOf(const Path& video, const Path& output, Console& console);

}  // namespace resurface
