// Reads COLMAP models, text or binary.
#pragma once

#include "datasets/dataset.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// The folder with the model: INPUT, INPUT/sparse, or the INPUT/sparse/N with the most observations.
std::optional<Path> findColmapModel(const DatasetRequest& request);

// Gives the photos' names and cameras, and their places in any rig; their paths are left empty.
std::vector<DatasetPhoto> readColmapModel(const Path& folder);

// Reads a lens.txt: a camera as in cameras.txt but without its id, and then any line "fixed PART...".
Lens readLensFile(const Path& path);

// Reads a text model that writeColmapModel wrote, with its points. Image i + 1 is photo i of `photoCount`.
SparseModel readWholeColmapModel(const Path& folder, size_t photoCount);

}  // namespace resurface
