#include "geometry/model/rig.h"

#include <map>

#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {

Pose meanOfMounts(std::span<const Pose> mounts) {
  return {nearestRotation(meanOver(mounts, [](const Pose& mount) { return mount.rotation; })),
          meanOver(mounts, [](const Pose& mount) { return mount.centre; })};
}

std::vector<std::vector<uint32_t>> framesOfRig(std::span<const RigLink> rig) {
  std::map<uint32_t, size_t> indices;
  std::vector<std::vector<uint32_t>> frames;
  for (const RigLink& link : rig) {
    const auto [index, isNew] = indices.emplace(link.reference, frames.size());
    if (isNew) frames.push_back({link.reference});
    frames[index->second].push_back(link.photo);
  }
  return frames;
}

}  // namespace resurface
