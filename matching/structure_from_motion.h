// From matches to cameras and sparse points.
#pragma once

#include "features/features.h"
#include "geometry/view_graph.h"
#include "gpu/options.h"
#include "gpu/tasks.h"

namespace resurface {

struct SparseOptions {
  bool alignPatches = true;
  int observations = 1500;

  void fields(OptionVisitor& field) {
    field("align_patches", alignPatches, "refine tracks by aligning image patches");
    field("observations", observations, 50, 1000000, "observations per photo in the last bundle adjustment");
  }
};

// `start` gives each photo's lens; `photos` are on the host. Photos that cannot be placed get no pose,
// and if there is no reconstruction none has one.
SparseModel estimateCameras(SparseModel start, std::span<const Image<Rgb>> photos, std::span<const Features> features,
                            std::span<const ViewPair> pairs, const SparseOptions& options,
                            const Progress& progress = {});

// Keeps the model's cameras as they are, and only triangulates.
SparseModel triangulateWithCameras(SparseModel model, std::span<const Image<Rgb>> photos,
                                   std::span<const Features> features, std::span<const ViewPair> pairs);

}  // namespace resurface
