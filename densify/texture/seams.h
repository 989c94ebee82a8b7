// Global seam levelling (Lempitsky and Ivanov 2007; Waechter, Moehrle and Goesele 2014): least squares finds what to
// add to the photos' colours so that they meet at the seams.
#pragma once

#include "densify/texture/photo_choice.h"

namespace resurface {

// A colour offset per face and corner. For a face that no photo sees it is the whole colour, which spreads from its
// neighbours.
using CornerColours = std::vector<std::array<Vec3f, 3>>;

// `fade` is as in TextureOptions.
CornerColours levelSeams(const HostMesh& mesh, const FaceNeighbours& neighbours, const std::vector<uint32_t>& chosen,
                         std::span<const TextureView> views, float fade);

}  // namespace resurface
