// Frames that hold two pictures: an unstitched 360-degree camera's, or a stereo camera's.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// Replaces each such photo NAME by front/NAME and back/NAME, or left/NAME and right/NAME, which a run then takes for a
// rig. Their files are kept below `output`, and `beforeWriting` is called first. Photos with given cameras stay whole.
void splitFrames(Dataset& dataset, const Path& output, const std::function<void()>& beforeWriting);

}  // namespace resurface
