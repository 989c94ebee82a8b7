// COLMAP models, text or binary. Only the cameras are read: the points are found again.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// The folder with the model: INPUT, INPUT/sparse, or the INPUT/sparse/N with the most observations.
std::optional<Path> findColmapModel(const DatasetRequest& request);

// Names and cameras; the paths are left empty.
std::vector<DatasetPhoto> readColmapModel(const Path& folder);

}  // namespace resurface
