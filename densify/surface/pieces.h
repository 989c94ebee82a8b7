// Cuts the mesh of each tile down to its own piece, and welds the pieces into one mesh.
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/mesh.h"
#include "gpu/cache/item_source.h"

namespace resurface {

// An edge of a piece beyond which the surface went on, in another tile.
struct SeamEdge {
  uint32_t from, to;
  Vertex start, end;
};

struct PieceOutline {
  uint32_t vertexCount = 0;
  uint32_t faceCount = 0;
  std::vector<SeamEdge> seam;                        // with the vertices as they were before smoothing
  std::vector<std::array<Vec3f, 2>> smoothedEnds{};  // per seam edge; none if they did not move
};

struct Piece {
  HostMesh mesh;
  PieceOutline outline;
};

inline size_t weightOf(const PieceOutline& outline) { return outline.seam.size() * sizeof(SeamEdge); }
inline size_t weightOf(const Piece& piece) { return weightOf(piece.mesh) + weightOf(piece.outline); }

// Returns the faces whose centres the tile owns.
Piece pieceWithin(const Box& tile, const HostMesh& mesh);
// Chooses the faces likewise, but gives the piece the `smoothed` vertices.
Piece pieceWithin(const Box& tile, const HostMesh& mesh, std::span<const Vertex> smoothed);

// Pieces share the seam vertices that had exactly the same position before smoothing.
class Weld {
 public:
  struct SharedVertex {
    uint32_t own;    // in its piece
    uint32_t whole;  // in the whole mesh, which has it from an earlier piece
  };
  struct Joint {
    uint32_t firstVertex = 0;
    std::vector<SharedVertex> shared;      // ascending
    std::vector<Vec3f> sharedPositions{};  // the positions that the earlier pieces give the shared vertices
  };

  Weld() = default;
  Weld(size_t pieceCount, const ItemSource<PieceOutline>& outlines);

  // The whole mesh is the vertices and faces of each piece in turn. The caps follow, as one more piece.
  [[nodiscard]] std::vector<Vertex> verticesOf(size_t piece, const HostMesh& mesh) const;
  [[nodiscard]] std::vector<Face> facesOf(size_t piece, const HostMesh& mesh) const;

  // Returns a piece with its shared vertices moved to where the whole mesh has them.
  [[nodiscard]] HostMesh aligned(size_t piece, HostMesh mesh) const;

  [[nodiscard]] HostMesh whole(const ItemSource<Piece>& pieces) const;

  std::vector<Joint> joints;  // per piece, and one for the caps
  HostMesh caps;              // fans of faces that close the slits where two tiles differ
  uint64_t vertexCount = 0;
  uint64_t faceCount = 0;
  uint64_t seamEdges = 0;
  uint64_t openSeamEdges = 0;  // the seam edges that neither meet another nor get a cap
};

}  // namespace resurface
