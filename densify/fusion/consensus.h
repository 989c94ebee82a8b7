// Handles scenes in which something moved between photos. Each group of views then agrees on its own copy of it.
// Free-space violations between pairs of views reveal the groups, and the larger group's copy is kept.
#pragma once

#include <vector>

#include "densify/depth/depth_map.h"

namespace resurface {

// The range of the well-matched depths in a square of pixels; both 0 if few are.
struct DepthRange {
  float nearest, farthest;
};

// A depth map reduced to squares so large that the thumbnails of all views fit in the host's memory.
struct DepthThumbnail {
  Pinhole camera{};  // of the map
  Image<DepthRange> ranges;
  float usualUncertainty = 0;  // the median relative standard deviation of its well-matched depths
};

inline size_t weightOf(const DepthThumbnail& thumbnail) { return thumbnail.ranges.pixels.bytes(); }

DepthThumbnail thumbnailOf(const Pinhole& camera, const Image<DepthPixel>& map);

// What fusing one view must know of the whole set.
struct SetConsensus {
  std::vector<std::vector<uint32_t>> rivals;  // per view: the views that outvote it; nearly always none
  float usualUncertainty = 0;                 // the median over the thumbnails
  // Per view: the share of common surface that it and its usual neighbour see through, the outvoted aside.
  std::vector<float> conflicts{};
};

inline size_t weightOf(const SetConsensus& consensus) {
  size_t bytes = sizeof(consensus) + sizeof(float) * consensus.conflicts.size();
  for (const std::vector<uint32_t>& rivals : consensus.rivals) bytes += sizeof(uint32_t) * rivals.size();
  return bytes;
}

// Two views conflict if either sees through much of what the other shows. A view is outvoted if it conflicts with most
// of those that it overlaps.
SetConsensus findConsensus(size_t viewCount, const ItemSource<DepthThumbnail>& thumbnails);

// Leaves an outvoted view only the depths of what its rivals do not see.
void yieldToRivals(const DepthThumbnail& own, std::span<const Held<DepthThumbnail>> rivals, Image<float>& depths);

}  // namespace resurface
