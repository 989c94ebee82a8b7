// A photo for each face: sharp, unhidden, like the other photos there, and the same as its neighbours' (Lempitsky and
// Ivanov 2007; Waechter, Moehrle and Goesele 2014).
#pragma once

#include "densify/texture/sightings.h"

namespace resurface {

inline constexpr uint32_t kNone = UINT32_MAX;

// Per face and corner: the face across the edge that starts there, or kNone.
using FaceNeighbours = std::vector<std::array<uint32_t, 3>>;
FaceNeighbours neighboursOf(const HostMesh& mesh);

// Per face: a view, or kNone where no photo sees it.
std::vector<uint32_t> choosePhotos(const HostMesh& mesh, const FaceNeighbours& neighbours, const Sightings& sightings,
                                   std::span<const TextureView> views, int seamCost);

}  // namespace resurface
