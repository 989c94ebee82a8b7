// The kernels of mesh cleaning: connected components by union-find, and the corner lists that give a mesh's adjacency.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/box.h"
#include "geometry/model/mesh.h"
#include "gpu/primitives/primitives_math.h"
#include "gpu/primitives/union_find.h"

namespace resurface::kernels {

// Joins the ends of every edge that touches no excluded vertex.
struct JoinAlongEdges {
  const Face* faces;
  const uint8_t* excluded;
  gpu::UnionFind sets;

  RS_SHARED void operator()(uint32_t i) const {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t a = faces[i][corner];
      const uint32_t b = faces[i][(corner + 1) % 3];
      if (excluded[a] == 0 && excluded[b] == 0) sets.join(a, b);
    }
  }
};

// Counting stops once a set is large, or all threads would queue on the one counter of the largest.
// A set that leaves the tile likely goes on where the points end, so its vertices there count tenfold.
struct CountMembers {
  gpu::UnionFind sets;
  uint32_t large;
  const Vertex* vertices;
  Box tile;
  uint32_t* sizes;

  RS_SHARED void operator()(uint32_t vertex) const {
    uint32_t* size = sizes + sets.rootOf(vertex);
    if (gpu::loadShared(size) < large) gpu::fetchAdd(size, tile.holds(vertices[vertex].position) ? 1U : 10U);
  }
};

struct MarkLargeSets {
  gpu::UnionFind sets;
  uint32_t large;
  const uint32_t* sizes;
  uint8_t* marks;

  RS_SHARED void operator()(uint32_t vertex) const { marks[vertex] = sizes[sets.rootOf(vertex)] >= large ? 1 : 0; }
};

struct MarkWanted {
  const Vertex* vertices;
  const uint8_t* supported;
  Region region;
  const SightView* views;
  int viewCount;
  uint8_t* marks;

  RS_SHARED void operator()(uint32_t vertex) const {
    const MaskCount count = countMasks(views, supported[vertex] != 0 ? 0 : viewCount, vertices[vertex].position);
    marks[vertex] = region.holds(vertices[vertex].position) && 2 * count.masked <= count.framed ? 1 : 0;
  }
};

struct FlagFacesMarked {
  const Face* faces;
  const uint8_t* marks;
  uint8_t wanted;  // at all three corners
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const {
    flags[i] = marks[faces[i][0]] == wanted && marks[faces[i][1]] == wanted && marks[faces[i][2]] == wanted ? 1 : 0;
  }
};

struct CountCorners {
  const Face* faces;
  uint32_t* counts;

  RS_SHARED void operator()(uint32_t i) const {
    for (int corner = 0; corner < 3; ++corner) gpu::fetchAdd(counts + faces[i][corner], 1U);
  }
};

struct ListCorners {
  const Face* faces;
  uint32_t* cursors;
  uint32_t* corners;

  RS_SHARED void operator()(uint32_t i) const {
    for (uint32_t corner = 0; corner < 3; ++corner)
      corners[gpu::fetchAdd(cursors + faces[i][corner], 1U)] = 3 * i + corner;
  }
};

// The corners (3 * face + 0, 1 or 2) at each vertex, in no set order.
struct CornersAtVertices {
  const Face* faces;
  const uint32_t* firsts;
  const uint32_t* corners;

  [[nodiscard]] RS_SHARED uint32_t vertexAfter(uint32_t corner, uint32_t steps) const {
    return faces[corner / 3][(corner + steps) % 3];
  }

  // The corner at `vertex` across the edge `steps` (1 or 2) ahead of `corner`; or `corner` if that edge is open.
  [[nodiscard]] RS_SHARED uint32_t across(uint32_t vertex, uint32_t corner, uint32_t steps) const {
    const uint32_t far = vertexAfter(corner, steps);
    for (uint32_t i = firsts[vertex]; i < firsts[vertex + 1]; ++i) {
      if (vertexAfter(corners[i], 3 - steps) == far) return corners[i];
    }
    return corner;
  }

  // The lowest corner of the fan of faces that `corner` is in.
  [[nodiscard]] RS_SHARED uint32_t fanOf(uint32_t vertex, uint32_t corner) const {
    uint32_t lowest = corner;
    for (uint32_t steps = 1; steps <= 2; ++steps) {
      for (uint32_t at = corner, next = across(vertex, at, steps); next != at;
           at = next, next = across(vertex, at, steps)) {
        if (next == corner) return lowest;
        lowest = lesser(lowest, next);
      }
    }
    return lowest;
  }

  // Whether all the vertex's faces make one closed fan, as nearly all do.
  [[nodiscard]] RS_SHARED bool isInterior(uint32_t vertex) const {
    const uint32_t count = firsts[vertex + 1] - firsts[vertex];
    if (count < 2) return false;
    const uint32_t start = corners[firsts[vertex]];
    uint32_t at = start;
    for (uint32_t step = 1; step <= count; ++step) {
      at = across(vertex, at, 1);
      if (at == start) return step == count;
    }
    return false;
  }
};

// Flags the faces without a non-manifold edge. At an edge of more than two faces, two half-edges have one direction.
struct FlagManifoldFaces {
  CornersAtVertices at;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t face) const {
    uint32_t halfEdges = 0;
    for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
      const uint32_t vertex = at.vertexAfter(corner, 0);
      const uint32_t next = at.vertexAfter(corner, 1);
      for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i)
        halfEdges += at.vertexAfter(at.corners[i], 1) == next ? 1 : 0;
    }
    flags[face] = halfEdges == 3 ? 1 : 0;
  }
};

struct FindFans {
  CornersAtVertices at;
  uint32_t* fanOfCorner;
  uint32_t* leadsFan;

  RS_SHARED void operator()(uint32_t vertex) const {
    const bool interior = at.isInterior(vertex);
    uint32_t lowest = UINT32_MAX;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) lowest = lesser(lowest, at.corners[i]);
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      const uint32_t corner = at.corners[i];
      fanOfCorner[corner] = interior ? lowest : at.fanOf(vertex, corner);
      leadsFan[corner] = fanOfCorner[corner] == corner ? 1 : 0;
    }
  }
};

struct GiveEachFanAVertex {
  const Vertex* oldVertices;
  const uint32_t* fanOfCorner;
  const uint32_t* fansBefore;
  Face* faces;
  Vertex* vertices;

  RS_SHARED void operator()(uint32_t corner) const {
    uint32_t& vertex = faces[corner / 3][corner % 3];
    if (fanOfCorner[corner] == corner) vertices[fansBefore[corner]] = oldVertices[vertex];
    vertex = fansBefore[fanOfCorner[corner]];
  }
};

}  // namespace resurface::kernels
