#include "densify/atlas/given_mesh.h"

#include "densify/texture/charts.h"
#include "densify/texture/normals.h"
#include "densify/texture/rebake.h"
#include "densify/texture/simplify.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

HostMesh weldedPartsOf(const TexturedMesh& parts) {
  return joinPieces(parts.size(), [&](size_t i) { return borrowed(parts[i].mesh); });
}

}  // namespace

bool layOnto(const HostMesh& own, std::span<const Similarity> motions, TexturedMesh& parts) {
  const FaceBvh tree(own);
  std::vector<Vertex> sample;
  Box bounds = Box::empty();
  for (const TexturedPart& part : parts)
    sample.insert(sample.end(), part.mesh.vertices.begin(), part.mesh.vertices.end());
  sample = evenSample(sample, 199);
  for (const Vertex& vertex : sample) bounds.include(vertex.position);
  const Similarity* best = nullptr;
  double minimum = 0.02;
  for (const Similarity& motion : motions) {
    std::vector<float> distances(sample.size());
    std::ranges::transform(sample, distances.begin(), [&](const Vertex& vertex) {
      const Vec3f at = motion(vertex.position.as<double>()).as<float>();
      const auto [face, weights] = tree.nearest({at});
      return norm(blend(own.cornersOf(face), weights) - at);
    });
    const double share = quantile(distances, 0.7) / (motion.scale * norm(bounds.high - bounds.low));
    if (share < minimum) std::tie(best, minimum) = std::pair(&motion, share);
  }
  if (best == nullptr) return false;
  for (TexturedPart& part : parts) {
    for (Vertex& vertex : part.mesh.vertices) vertex.position = (*best)(vertex.position.as<double>()).as<float>();
  }
  return true;
}

HostMesh subdivided(const TexturedMesh& parts, size_t maxFaces) {
  HostMesh mesh = weldedPartsOf(parts);
  while (!mesh.faces.empty() && 4 * mesh.faces.size() <= maxFaces) {
    for (const Face& face : std::exchange(mesh.faces, {})) {
      const auto first = static_cast<uint32_t>(mesh.vertices.size());
      for (uint32_t k = 0; k < 3; ++k) {
        const Vertex from = mesh.vertices[face[k]];
        mesh.vertices.push_back({(from.position + mesh.vertices[face[(k + 1) % 3]].position) / 2, from.colour});
        mesh.faces.push_back({face[k], first + k, first + (k + 2) % 3});
      }
      mesh.faces.push_back({first, first + 1, first + 2});
    }
    mesh = joinPieces(1, [&](size_t /*only*/) { return borrowed(mesh); });
  }
  return mesh;
}

size_t paintFrom(TexturedMesh paint, TexturedMesh& parts) {
  const FineSurface fine(weldedPartsOf(parts), std::move(paint));
  TexturedMesh bare;
  for (TexturedPart& part : std::exchange(parts, {})) (part.uvs.empty() ? bare : parts).push_back(std::move(part));
  for (TexturedPart& part : parts) bakeColours(fine, part);
  const CoarseSurface coarse = unwrapped(fine, weldedPartsOf(bare));
  if (coarse.charts.empty()) return 0;
  std::vector<NormalMappedPart> pages;
  if (auto square = rebakeIntoSquare(fine, coarse, atlasSideFor(coarse.texels), BakedMaps::Colours)) {
    pages.push_back(std::move(*square));
  } else {
    pages = rebake(fine, coarse, 1, BakedMaps::Colours);
  }
  for (NormalMappedPart& page : pages)
    parts.push_back({std::move(page.mesh), std::move(page.uvs), std::move(page.atlas)});
  return coarse.charts.size();
}

size_t unwrapAndRepaint(TexturedMesh& parts) {
  TexturedMesh bare(1);
  bare[0].mesh = weldedPartsOf(parts);
  return paintFrom(std::exchange(parts, std::move(bare)), parts);
}

}  // namespace resurface
