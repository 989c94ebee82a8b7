#include "densify/surface/surface.h"

#include "densify/surface/cleanup.h"
#include "densify/surface/contour.h"
#include "densify/surface/cut.h"

namespace resurface {
namespace {

constexpr size_t kSteps = 5;

Contour contourThrough(const PointCloud& points, std::span<const SightMap> sights, const MeshOptions& options,
                       const std::function<void(size_t)>& report) {
  const auto cell = static_cast<float>(options.cell);
  OrderedCloud cloud = orderByPlace(points, cell);
  const Octree tree = buildOctree(cloud, cell * 0.7F);
  report(1);
  const CellVotes voted = voteOntoCells(tree, cloud);
  cloud = {};
  report(2);
  const Buffer<uint8_t> inside =
      cutInsideFromOutside(tree, voted.votes, sights, static_cast<float>(options.smoothness));
  report(3);
  return extractContour(tree, voted, inside, 3 * cell, options.creases);
}

}  // namespace

Mesh reconstructSurface(const PointCloud& points, std::span<const SightMap> sights, const MeshOptions& options,
                        const Progress& progress) {
  if (points.empty()) return {};
  const auto report = [&](size_t step) {
    if (progress) progress(step, kSteps);
  };
  auto [mesh, supported] = contourThrough(points, sights, options, report);
  report(4);
  trimUnsupported(mesh, supported, options.maxHole);
  makeManifold(mesh);
  dropSmallPieces(mesh, std::min<size_t>(options.minPiece, mesh.vertices.size() / 100));
  makeManifold(mesh);
  report(kSteps);
  return std::move(mesh);
}

}  // namespace resurface
