// View clustering: sets of photos that can be reconstructed independently (Furukawa, Curless, Seitz and Szeliski,
// "Towards Internet-scale Multi-view Stereo", 2010).
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace resurface {

using PhotoLists = std::vector<std::vector<uint32_t>>;

// The covisibility graph: per photo, how many points it shares with each other photo.
using Overlaps = std::vector<std::map<uint32_t, double>>;

// `tracks` lists the photos that see each point.
Overlaps overlapsOf(const PhotoLists& tracks, size_t photoCount);

// Per photo, ascending: the 30 photos that it overlaps most, and every photo that has it among its own 30.
PhotoLists bestNeighbours(const Overlaps& overlaps);

struct ViewCluster {
  std::vector<uint32_t> targets;
  std::vector<uint32_t> others;  // other clusters' targets, which help at its boundary
};

// Every photo that overlaps another is the target of one cluster, and no cluster has more than `maxPhotos` in all.
std::vector<ViewCluster> clusterViews(const Overlaps& overlaps, size_t maxPhotos);

}  // namespace resurface
