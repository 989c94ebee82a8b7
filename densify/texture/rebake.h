// Appearance-preserving simplification (Cohen, Olano and Manocha 1998; Cignoni, Montani, Rocchini and Scopigno 1998):
// each texel of a coarse mesh takes the colour and the normal of the nearest point of the fine one.
#pragma once

#include "densify/atlas/packing.h"
#include "densify/texture/fine_surface.h"

namespace resurface {

struct CoarseSurface {
  HostMesh mesh;
  std::vector<UvChart> charts;
  std::vector<float> densities;  // per chart: the fine surface's texels along a unit of length
  double texels = 0;             // that the faces cover at those densities
};

// Simplifies to at most so many faces, and unwraps them.
CoarseSurface coarsen(const FineSurface& fine, size_t faces);

// Unwraps a mesh that lies near the fine surface.
CoarseSurface unwrapped(const FineSurface& fine, HostMesh mesh);

// The normal map has the atlas's layout. Its red is along the tangent, to the right; its green along
// cross(normal, tangent), which is up; and its blue along the normal, as in glTF and USD.
struct NormalMappedPart : TexturedPart {
  std::vector<Vec3f> normals, tangents;  // per vertex
  Image<Rgb> normalMap;
};

enum class BakedMaps { Colours, ColoursAndNormals };

// `resolution` multiplies the densities. There must be a chart.
std::vector<NormalMappedPart> rebake(const FineSurface& fine, const CoarseSurface& coarse, float resolution,
                                     BakedMaps maps = BakedMaps::ColoursAndNormals);

// Into one square atlas. No chart gets fewer texels to a length than most of the surface, since it may be painted on.
// Gives nothing if the charts are too many for it.
std::optional<NormalMappedPart> rebakeIntoSquare(const FineSurface& fine, const CoarseSurface& coarse, int side,
                                                 BakedMaps maps = BakedMaps::ColoursAndNormals);

// The side, a power of two up to 8192, of a square atlas that holds these texels at the usual packing.
int atlasSideFor(double texels);

// Gives a part that has its own UVs a square atlas as fine as the fine surface's.
void bakeColours(const FineSurface& fine, TexturedPart& part);

}  // namespace resurface
