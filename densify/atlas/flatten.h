// Lays a patch of a mesh flat: by a least squares conformal map (Levy, Petitjean, Ray and Maillot 2002), which is then
// made as rigid as possible (Liu, Zhang, Xu, Gotsman and Gortler 2008).
#pragma once

#include <optional>

#include "densify/texture/photo_choice.h"

namespace resurface {

// An island of the atlas.
struct UvChart {
  std::vector<uint32_t> faces;     // of the mesh, ascending
  std::vector<uint32_t> vertices;  // of the mesh; one at which the chart touches itself is listed twice
  std::vector<Face> corners;       // per face, as indices into `vertices`
  // Per vertex, in the mesh's unit. As in an image, y points down. They start at 0, and are turned so that their
  // bounds are tight.
  std::vector<Vec2f> places;
  Vec2f size{};
  float area = 0;
};

// `faces` are ascending and connected. Gives nothing if the patch would be stretched, fold or overlap itself; a single
// face always gives a chart.
std::optional<UvChart> flatten(const HostMesh& mesh, const FaceNeighbours& neighbours, std::vector<uint32_t> faces);

}  // namespace resurface
