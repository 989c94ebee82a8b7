// Texturing a mesh that the user has made of the same subject.
#pragma once

#include <optional>

#include "densify/texture/texture.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

// Moves the parts by that one of the motions which lays them closest onto `own`. Returns false, and moves nothing, if
// even then most of their vertices lie over a fiftieth of their size away.
bool layOnto(const HostMesh& own, std::span<const Similarity> motions, TexturedMesh& parts);

// The parts as one mesh, in faces small enough that one photo sees each whole, but no more than `maxFaces`.
HostMesh subdivided(const TexturedMesh& parts, size_t maxFaces);

// Gives each part an atlas with the colours of `paint`, which has the same shape. Those without UVs are unwrapped
// together. Returns the number of the charts that this has made.
size_t paintFrom(TexturedMesh paint, TexturedMesh& parts);

// Replaces the parts' charts and atlases by unwrapped ones with the same colours. Returns the number of those charts.
size_t unwrapAndRepaint(TexturedMesh& parts);

}  // namespace resurface
