// Surface reconstruction from oriented points: tensor voting gives a signed distance on an octree, a minimum cut with
// visibility labels its cells inside or outside, and marching cubes extracts the mesh.
#pragma once

#include <optional>
#include <span>

#include "densify/depth/depth_map.h"
#include "geometry/model/box.h"
#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"
#include "geometry/voting/morton_order_math.h"
#include "gpu/base/options.h"

namespace resurface {

struct MeshOptions {
  double cell = 2.2;
  double smoothness = 10;
  int maxHole = 400;
  int minPiece = 400;
  bool creases = true;
  bool watertight = false;
  double maxGap = 12;
  int smoothing = 3;
  bool onePiece = false;
  bool carves = false;  // what a mask hides is free space; a run takes this from fuse.outlines
  double flatness = 0.06;
  bool stands = false;  // the region's floor is the object's support; a run takes this from its frame

  void fields(OptionVisitor& field) {
    field("cell", cell, 1, 32, "the usual width of a cell, in pixel footprints");
    field("smoothness", smoothness, 0, 1000, "the cost of surface where no point lies; a line of sight costs 40");
    field("max_hole", maxHole, 0, 100000000,
          "gaps that take fewer vertices than this, or have fewer round them, are closed");
    field("min_piece", minPiece, 0, 100000000,
          "loose pieces with fewer vertices are dropped, unless the mesh is small");
    field("creases", creases, "move vertices onto the creases and corners that the votes show");
    field("watertight", watertight, "close the mesh all round, for printing; --watertight sets it too");
    field("max_gap", maxGap, 0, 90,
          "gaps that two photos look at are bridged up to about this many degrees; four times that if more do");
    field("smoothing", smoothing, 0, 20, "rounds of smoothing that keeps creases");
    field("flatness", flatness, 0, 1,
          "faces are merged where that moves the surface by less than this share of an edge");
    field("one_piece", onePiece, "of a watertight mesh, drop small pieces, and fill recesses that no photo sees into");
  }
};

// Returns a manifold mesh through the points, facing their cameras, and open where they end. A vertex that is inferred,
// and not measured, has an alpha of 0.
Mesh reconstructSurface(const PointCloud& points, std::span<const SightMap> sights, const MeshOptions& options,
                        const Region& region = {});

struct SurfaceTile {
  Box box{};
  std::optional<Cube> cube{};  // the same for all tiles, so that their cells are too
  size_t count = 1;            // of all tiles
};

// As reconstructSurface, for the points in and around one tile. Within the tile the mesh is what all the points would
// give, but for rare cells whose side depends on something beyond the margin.
Mesh surfaceAround(const SurfaceTile& tile, PointCloud points, const HeldSights& sights, const MeshOptions& options,
                   const Region& region);

// As surfaceAround, but before smoothing. Each vertex depends on few cells, so that two tiles give it the same bits.
Mesh roughSurfaceAround(const SurfaceTile& tile, PointCloud points, const HeldSights& sights,
                        const MeshOptions& options, const Region& region);

// The surface that the votes give before the cut: no line of sight has removed any of it, and no hole is closed.
Mesh surfaceOfVotes(const PointCloud& points, const MeshOptions& options);

}  // namespace resurface
