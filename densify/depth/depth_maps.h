// A depth and normal map per photo, coarse to fine.
#pragma once

#include <span>

#include "densify/depth/patch_match.h"
#include "densify/depth/view_choice.h"
#include "features/photo_mask.h"
#include "geometry/box.h"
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
  bool cornerSeeds = false;
  bool planes = true;
  bool smallPatches = true;
  bool repair = true;
  std::vector<double> region{};

  void fields(OptionVisitor& field) {
    field("max_size", maxSize, 64, 8192, "the longer side of the depth maps; --quality sets it too");
    field("sources", sources, 1, kMostStereoSources, "photos that each one is compared with");
    field("sweeps", sweeps, 1, 8, "PatchMatch sweeps at the finest scale");
    field("consistency", consistency, 0, 1, "the cost of disagreeing with another photo's depth map");
    field("noise", noise, 0.01, 20, "grey levels of texture that count as none");
    field("corner_seeds", cornerSeeds, "also start from corners and blobs matched along epipolar lines");
    field("planes", planes, "fit planes to surfaces of weak texture");
    field("small_patches", smallPatches, "compare 5x5 pixels where there is texture; otherwise always 9x9");
    field("repair", repair, "search once more where the depth maps disagree");
    field("region", region, 6, "two opposite corners of the box to work in; --region sets it too");
  }

  // Without a region, all of space.
  [[nodiscard]] Box regionAbout(const Vec3d& origin) const;
};

// What of the photos and of space is wanted.
struct DenseLimits {
  std::span<const PhotoMask> masks{};  // on the host
  Box region{};
  PairTest mayPair{};
};

// Gives a view's map after a pass: by calling `make`, or from where it was kept on an earlier, interrupted run.
using MapKeeper =
    std::function<Image<DepthPixel>(size_t pass, size_t view, const std::function<Image<DepthPixel>()>& make)>;

// Views of the registered photos that overlap another. `photos` are on the host; the result is on `device`.
std::vector<DepthView> estimateDepth(Device device, const SparseModel& model, std::span<const Image<Rgb>> photos,
                                     const DepthOptions& options, const DenseLimits& limits = {},
                                     const Progress& progress = {}, const MapKeeper& keeper = {});

}  // namespace resurface
