// The geometry of a rig. A mount is a camera's pose in the frame of the rig's reference camera.
#pragma once

#include <span>

#include "geometry/model/sparse_model.h"

namespace resurface {

inline Pose mountBetween(const Pose& reference, const Pose& camera) {
  return {camera.rotation * reference.rotation.transposed(), reference.toCamera(camera.centre)};
}

inline Pose poseOnMount(const Pose& reference, const Pose& mount) {
  return {mount.rotation * reference.rotation, reference.centre + reference.rotation.transposed() * mount.centre};
}

// Of at least one.
Pose meanOfMounts(std::span<const Pose> mounts);

// The photos that were taken at once, each list with its reference first.
std::vector<std::vector<uint32_t>> framesOfRig(std::span<const RigLink> rig);

}  // namespace resurface
