// Finds the rigs among a set's cameras.
#pragma once

#include "datasets/dataset.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// A camera is a subfolder, or a sensor of a COLMAP model's frames. `files` are those of the model's photos.
std::vector<RigLink> findRigs(std::span<const DatasetPhoto> files, const SparseModel& model, bool areGiven);

}  // namespace resurface
