// COLMAP's text model. There the centre of the top-left pixel is (0.5, 0.5), and numbers start at 1.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// cameras.txt, images.txt and points3D.txt, with the registered photos.
void writeColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names);
void writeBinaryColmapModel(const Path& folder, const SparseModel& model, std::span<const std::string> names);

}  // namespace resurface
