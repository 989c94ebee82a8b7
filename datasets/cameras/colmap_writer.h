// Writes COLMAP models, text or binary. There the centre of the top-left pixel is (0.5, 0.5), and IDs start at 1.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// Each writes the files cameras, images and points3D, with the registered photos.
void writeColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names);
void writeBinaryColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names);

}  // namespace resurface
