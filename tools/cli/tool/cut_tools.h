// `resurface tool`: the applications of graph cuts, from file to file. Each returns a line that says what it made.
#pragma once

#include "densify/labelling/pixel_labelling.h"
#include "pipeline/base/console.h"
#include "tools/cli/tool/image_tools.h"

namespace resurface {

// The input is an image or a folder of frames, and `files.extra` the strokes. `box` is x0 y0 x1 y1, or empty.
std::string runSegmentTool(Device device, const ToolFiles& files, const std::vector<int>& box, Console& console);

std::string runStereoTool(Device device, const ToolFiles& files, int disparities, Console& console);

// `files.extra` is the mask, black where pixels are missing.
std::string runDenoiseTool(Device device, const ToolFiles& files, const DenoiseOptions& options, Console& console);

}  // namespace resurface
