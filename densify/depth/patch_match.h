// One PatchMatch pass over one view at one scale.
#pragma once

#include <span>

#include "densify/depth/depth_map.h"

namespace resurface {

struct StereoView {
  Camera camera;
  const Image<uint16_t>* grey;
  const Image<DepthPixel>* earlier;  // of this scale or half of it; the reference's planes start there
  // Of this scale. If the reference has it, only its textured pixels without an agreed depth are worked on.
  ImageView<const float> agreed{};
};

struct PatchMatchPass {
  // Search tries far neighbours and random planes, and chooses sources anew before every sweep. Refine only polishes.
  enum class Effort { Search, Refine };

  Effort effort = Effort::Search;
  int sweeps = 1;
  int sampleSpacing = 2;         // pixels, where there is texture
  double consistencyWeight = 0;  // above 0, the sources' earlier maps take part
  double noise = 1;              // grey levels
  uint32_t seed = 0;
};

inline constexpr int kMostStereoSources = 12;

Image<DepthPixel> runPatchMatch(const StereoView& reference, std::span<const StereoView> sources, double nearest,
                                double farthest, const PatchMatchPass& pass);

}  // namespace resurface
