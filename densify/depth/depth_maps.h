// A depth and normal map per photo, coarse to fine.
#pragma once

#include <span>

#include "densify/depth/patch_match.h"
#include "geometry/sparse_model.h"
#include "gpu/options.h"
#include "gpu/tasks.h"

namespace resurface {

struct DepthOptions {
  int maxSize = 1600;
  int sources = 8;
  int sweeps = 1;
  double consistency = 0.2;
  double noise = 0.5;
  bool cornerSeeds = true;
  bool planes = true;

  void fields(OptionVisitor& field) {
    field("max_size", maxSize, 64, 8192, "the longer side of the depth maps; --quality sets it too");
    field("sources", sources, 1, kMostStereoSources, "photos that each one is compared with");
    field("sweeps", sweeps, 1, 8, "PatchMatch sweeps at the finest scale");
    field("consistency", consistency, 0, 1, "the cost of disagreeing with another photo's depth map");
    field("noise", noise, 0.01, 20, "grey levels of texture that count as none");
    field("corner_seeds", cornerSeeds, "also start from corners and blobs matched along epipolar lines");
    field("planes", planes, "fit planes to surfaces of weak texture");
  }
};

// Views of the registered photos that overlap another. `photos` are on the host; the result is on `device`.
std::vector<DepthView> estimateDepth(Device device, const SparseModel& model, std::span<const Image<Rgb>> photos,
                                     const DepthOptions& options, const Progress& progress = {});

}  // namespace resurface
