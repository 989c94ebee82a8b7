// One pass of PatchMatch multi-view stereo (Galliani et al. 2015) over one reference view at one scale.
#pragma once

#include <span>

#include "densify/depth/depth_map.h"

namespace resurface {

struct StereoView {
  Camera camera;
  const Image<uint16_t>* grey;
  const Image<DepthPixel>* earlier;  // of this scale or half of it; the reference's planes start there
  // The agreed depths at this scale. If the reference view has them, the pass skips its agreed and its textureless
  // pixels.
  ImageView<const float> agreed{};
};

struct PatchMatchPass {
  // Search also propagates from far neighbours, tries random planes, and selects views anew before every sweep. Refine
  // only propagates from near neighbours and refines the depth.
  enum class Effort { Search, Refine };

  Effort effort = Effort::Search;
  int sweeps = 1;
  int sampleSpacing = 2;         // pixels, where there is texture
  double consistencyWeight = 0;  // of geometric consistency with the sources' earlier maps; 0 for none
  double noise = 1;              // grey levels
  uint32_t seed = 0;
  // A pixel gets no further sweep once its cost is below the first, and a sweep has lowered it by less than the second.
  float settledCost = 0;
  float settledGain = 0;
  int sparsity = 1;  // 1 to match every pixel; 2 to match every other, and interpolate between them
};

// A source's index must fit in four bits, and each source adds to the time of view selection.
inline constexpr int kMaxStereoSources = 12;

Image<DepthPixel> runPatchMatch(const StereoView& reference, std::span<const StereoView> sources, double nearest,
                                double farthest, const PatchMatchPass& pass);

// For a finished map. It then takes a third less on disk.
Image<DepthPixel> roundedForStorage(Image<DepthPixel> map);

}  // namespace resurface
