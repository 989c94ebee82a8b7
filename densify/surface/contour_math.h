// The kernels of marching cubes on an octree's dual grid: they find the crossings, put a vertex on each, and make the
// faces.
#pragma once

#include "densify/surface/cell_votes_math.h"
#include "densify/surface/cube_cases.h"
#include "geometry/model/mesh.h"

namespace resurface::kernels {

// Until smoothing, the alpha of a vertex where the cut has overruled the votes, or whose points were inferred.
inline constexpr uint8_t kOverruled = 128;
inline constexpr uint8_t kOnInferredPoints = 254;

// A vertex lies between two leaves that share a face and differ in side. It belongs to the finer one,
// or between equals to the lower one.
struct FindCrossings {
  OctreeView tree;
  const uint8_t* inside;
  uint8_t* crossings;  // a bit per face
  uint32_t* vertexCounts;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    uint32_t bits = 0;
    for (int face = 0; face < 6 && tree.isLeaf(cell); ++face) {
      const Neighbour other = tree.neighbour(cell, faceOffset(face));
      if (other.cell == kNoCell || !tree.isLeaf(other.cell) || inside[other.cell] == inside[cell]) continue;
      if (other.coarser || face % 2 == 1) bits |= 1U << face;
    }
    crossings[cell] = bits;
    vertexCounts[cell] = countBits(bits);
  }
};

struct PlaceVertices {
  // Under this, no point supports a vertex. A lower limit lets boundaries overhang; a higher one opens holes in sparse
  // parts.
  static constexpr float kMinSaliency = 0.2F;

  OctreeView tree;
  const uint8_t* inside;
  const CellVote* votes;
  const uint8_t* crossings;
  const uint32_t* firstVertices;
  float widestSupportedCell;  // in footprints
  Vertex* vertices;
  uint8_t* supported;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    uint32_t vertex = firstVertices[cell];
    for (int face = 0; face < 6; ++face) {
      if ((crossings[cell] >> face & 1) == 0) continue;
      const int32_t other = tree.neighbour(cell, faceOffset(face)).cell;
      placeVertex(inside[cell] != 0 ? cell : other, inside[cell] != 0 ? other : cell, vertex++);
    }
  }

  // Puts the vertex at the zero crossing of the voted distance or, if the cut overruled the votes, as near to it as the
  // cut allows. It stays a little off both centres, so that no triangle collapses.
  RS_SHARED void placeVertex(int32_t in, int32_t out, uint32_t vertex) const {
    const CellVote& inner = votes[in];
    const CellVote& outer = votes[out];
    const float size = lesser(tree.sizeOf(in), tree.sizeOf(out));
    const float depth = inner.saliency > 0 ? greater(-inner.distance, 0.02F * size) : size;
    const float height = outer.saliency > 0 ? greater(outer.distance, 0.02F * size) : size;
    const float share = depth / (depth + height);
    const CellVote& nearer = outer.saliency == 0 || (share < 0.5F && inner.saliency > 0) ? inner : outer;
    const bool onVotedSurface =
        inner.distance < 0.5F * size && outer.distance > -0.5F * size && magnitude(nearer.distance) < size;
    const bool isSupported =
        onVotedSurface && nearer.saliency > kMinSaliency && size < widestSupportedCell * nearer.footprint;
    // An unsupported vertex depends on distant votes, in which two tiles may differ. Its position is quantised to four
    // steps, so that both tiles choose the same.
    const float along = isSupported ? share : (floorf(share * 4) + 0.5F) / 4;
    vertices[vertex] = {tree.centreOf(in) + (tree.centreOf(out) - tree.centreOf(in)) * along, nearer.colour};
    vertices[vertex].colour.a = nearer.colour.a < 128 ? kOnInferredPoints : 255;
    if (inner.distance > 0 || outer.distance < 0) vertices[vertex].colour.a = kOverruled;
    supported[vertex] = isSupported ? 1 : 0;
  }
};

// Marching cubes on the dual grid (Schaefer and Warren 2004): the eight leaves round a corner make a cube,
// in which a coarse leaf may be several corners. Without `faces` it only counts.
struct MarchDualCubes {
  OctreeView tree;
  const uint8_t* inside;
  const uint8_t* crossings;
  const uint32_t* firstVertices;
  const CubeCase* cases;
  uint32_t* firstFaces;
  Face* faces;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    if (!tree.isLeaf(cell) || (faces != nullptr && firstFaces[cell] == firstFaces[cell + 1])) return;
    std::array<Neighbour, 27> around;
    bool mixed = false;
    RS_UNROLL
    for (int k = 0; k < 27; ++k) {
      around[k] = tree.neighbour(cell, neighbourOffset(k));
      mixed |= around[k].cell != kNoCell && inside[around[k].cell] != inside[cell];
    }
    if (!mixed) return;
    uint32_t count = 0;
    for (int corner = 0; corner < 8; ++corner) {
      std::array<Neighbour, 8> cube;
      if (gatherOwnCube(around, corner, cube))
        count += march(cube, faces == nullptr ? nullptr : faces + firstFaces[cell] + count);
    }
    if (faces == nullptr) firstFaces[cell] = count;
  }

  // A corner's cube belongs to the first of its finest leaves.
  RS_SHARED bool gatherOwnCube(const std::array<Neighbour, 27>& around, int corner,
                               std::array<Neighbour, 8>& cube) const {
    for (int slot = 0; slot < 8; ++slot) {
      const Vec3i position = octantOffset(corner) + octantOffset(slot);
      cube[slot] = around[position.x + 3 * position.y + 9 * position.z];
      if (cube[slot].cell == kNoCell || !tree.isLeaf(cube[slot].cell)) return false;
      if (slot < 7 - corner && !cube[slot].coarser) return false;
    }
    return true;
  }

  RS_SHARED uint32_t march(const std::array<Neighbour, 8>& cube, Face* out) const {
    int insideCorners = 0;
    for (int slot = 0; slot < 8; ++slot) insideCorners |= inside[cube[slot].cell] << slot;
    const CubeCase& found = cases[insideCorners];
    uint32_t count = 0;
    for (int i = 0; i < found.triangleCount; ++i) {
      const Face face{vertexOn(cube, found.edges[i][0]), vertexOn(cube, found.edges[i][1]),
                      vertexOn(cube, found.edges[i][2])};
      if (face[0] == face[1] || face[1] == face[2] || face[2] == face[0]) continue;
      if (out != nullptr) out[count] = face;
      ++count;
    }
    return count;
  }

  [[nodiscard]] RS_SHARED uint32_t vertexOn(const std::array<Neighbour, 8>& cube, int edge) const {
    const int axis = edge / 8;
    const Neighbour& low = cube[edge % 8];
    const Neighbour& high = cube[edge % 8 | 1 << axis];
    const bool highOwns = low.coarser && !high.coarser;
    const int32_t owner = highOwns ? high.cell : low.cell;
    const int face = 2 * axis + (highOwns ? 0 : 1);
    return firstVertices[owner] + countBits(crossings[owner] & ((1U << face) - 1));
  }
};

}  // namespace resurface::kernels
