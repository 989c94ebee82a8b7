#pragma once

#include "datasets/dataset.h"

namespace resurface {

// Gives a video's frames, which are named by their numbers, the positions of the .SRT file beside it, if there is one.
void addFlightLog(const Path& video, std::span<DatasetPhoto> frames, std::vector<std::string>& warnings);

}  // namespace resurface
