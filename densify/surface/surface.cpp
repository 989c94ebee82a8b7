#include "densify/surface/surface.h"

#include "densify/surface/carving.h"
#include "densify/surface/cleanup.h"
#include "densify/surface/contour.h"
#include "densify/surface/cut.h"
#include "densify/surface/gaps.h"
#include "densify/surface/holes.h"
#include "densify/surface/recesses.h"
#include "densify/surface/smoothing.h"
#include "densify/surface/solid.h"

namespace resurface {
namespace {

// Both are multiples of MeshOptions::cell. Cell widths are powers of two, so from 0.7 they lie within a factor of 1.4
// either side of it. A cell far wider than that is not one of the points' own, and supports no vertex.
constexpr float kMinCell = 0.7F;
constexpr float kWidestCell = 3;
// Of the largest piece's volume. A larger piece is likelier a part of the object that has lost its link than litter.
constexpr double kMinPiece = 0.03;

Contour contourThrough(PointCloud points, const HeldSights& sights, const MeshOptions& options, const Region& region,
                       const std::optional<Cube>& cube) {
  const auto cell = static_cast<float>(options.cell);
  OrderedCloud cloud = sortInMortonOrder(std::exchange(points, {}), cell, cube);
  const Octree tree = buildOctree(cloud, cell * kMinCell);
  const CellVotes voted = voteOntoCells(tree, cloud);
  Box room = options.watertight ? roomForSolid(cloud, region) : Box{};
  // An object whose points end far above its support may be held up by something too thin to be seen.
  const bool stands = options.stands && region.box.low.z > room.low.z - 0.02F * (room.high.z - room.low.z);
  if (stands) room.low.z = region.box.low.z;
  const Box bounds = std::exchange(cloud, {}).bounds;
  SightCounts counts = countSights(tree, sights, options.carves);
  if (options.carves) carveByMasks(voted.votes, bounds, counts);
  Buffer<uint8_t> inside =
      cutInsideFromOutside(tree, voted.votes, counts.outside, static_cast<float>(options.smoothness), room);
  if (options.onePiece && options.watertight && options.carves)
    fillRecesses(tree, voted.votes, counts, room, stands, inside);
  counts = {};
  Contour contour = extractContour(tree, voted, inside, kWidestCell * cell, options.creases);
  keepGaps(tree, voted, inside, sights, static_cast<float>(radians(options.maxGap)), contour);
  if (options.watertight) makeSolid(contour.mesh, room, options.onePiece ? kMinPiece : 0);
  return contour;
}

}  // namespace

Mesh surfaceOfVotes(const PointCloud& points, const MeshOptions& options) {
  if (points.empty()) return {};
  const auto cell = static_cast<float>(options.cell);
  const OrderedCloud cloud = sortInMortonOrder(points, cell);
  const Octree tree = buildOctree(cloud, cell * kMinCell);
  const CellVotes voted = voteOntoCells(tree, cloud);
  auto [mesh, supported] = extractContour(tree, voted, sidesOfVotes(voted.votes), kWidestCell * cell, options.creases);
  trimUnsupported(mesh, supported, 0);
  makeManifold(mesh);
  return std::move(mesh);
}

Mesh roughSurfaceAround(const SurfaceTile& tile, PointCloud points, const HeldSights& sights,
                        const MeshOptions& options, const Region& region) {
  if (points.empty()) return {};
  auto [mesh, supported] = contourThrough(std::move(points), sights, options, region, tile.cube);
  if (!options.watertight) {
    trimUnsupported(mesh, supported, options.maxHole);
    trimUnwanted(mesh, supported, sights, region);
    makeManifold(mesh);
  }
  // The limit is at most 1% of the whole mesh, so that a small mesh is not dropped.
  dropSmallPieces(mesh, std::min<size_t>(options.minPiece, mesh.vertices.size() * tile.count / 100), tile.box);
  if (options.watertight) makeManifold(mesh);
  closeHoles(mesh, options.maxHole, sights);
  makeManifold(mesh);
  return std::move(mesh);
}

Mesh surfaceAround(const SurfaceTile& tile, PointCloud points, const HeldSights& sights, const MeshOptions& options,
                   const Region& region) {
  Mesh mesh = roughSurfaceAround(tile, std::move(points), sights, options, region);
  mesh.vertices = smoothedVertices(mesh, options.smoothing);
  return mesh;
}

Mesh reconstructSurface(const PointCloud& points, std::span<const SightMap> sights, const MeshOptions& options,
                        const Region& region) {
  return surfaceAround({}, points.copyTo(points.device()), {points.device(), sights}, options, region);
}

}  // namespace resurface
