// View selection for texturing, as a Potts MRF over the faces that alpha-expansion solves (Lempitsky and Ivanov 2007;
// Waechter, Moehrle and Goesele 2014). A face prefers a photo in which it is large, unoccluded and photo-consistent.
#pragma once

#include "densify/texture/sightings.h"

namespace resurface {

// Per face and corner: the face across the edge that starts there, or kNone.
using FaceNeighbours = std::vector<std::array<uint32_t, 3>>;
FaceNeighbours neighboursOf(const HostMesh& mesh);

// Returns a view per face, or kNone where no photo sees it.
std::vector<uint32_t> choosePhotos(const HostMesh& mesh, const FaceNeighbours& neighbours,
                                   const FaceObservations& observations, std::span<const TextureView> views,
                                   int seamCost);

}  // namespace resurface
