// Texture baking: copies the photos' colours into the atlases.
#pragma once

#include "densify/texture/charts.h"
#include "densify/texture/seams.h"

namespace resurface {

// Paints the atlases. Each texel's point is projected into its photo, so large faces keep their perspective.
TexturedMesh bakeAtlases(const HostMesh& mesh, const AtlasLayout& layout, const CornerColours& offsets,
                         std::span<const TextureView> views, Device device = Device::Cpu);

}  // namespace resurface
