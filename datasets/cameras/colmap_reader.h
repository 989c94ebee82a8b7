// Reads COLMAP models, text or binary.
#pragma once

#include "datasets/dataset.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// The folder with the model: INPUT, INPUT/sparse, or the INPUT/sparse/N with the most observations.
std::optional<Path> findColmapModel(const DatasetRequest& request);

// Gives the photos' names and cameras; their paths are left empty.
std::vector<DatasetPhoto> readColmapModel(const Path& folder);

// Reads a text model that writeColmapModel wrote, with its points. Image i + 1 is photo i of `photoCount`.
SparseModel readWholeColmapModel(const Path& folder, size_t photoCount);

}  // namespace resurface
