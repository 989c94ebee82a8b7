// Extracts the surface from the labelled octree, by marching cubes on its dual grid (Schaefer and Warren 2004).
#pragma once

#include "densify/surface/cell_votes.h"
#include "geometry/model/mesh.h"

namespace resurface {

struct Contour {
  Mesh mesh;
  Buffer<uint8_t> supported;  // per vertex: 1 if points lie there, 0 if the cut only passes through
};

// Returns the welded surface between inside and outside leaves, without cracks between levels. A cell wider than
// `widestSupportedCell` footprints supports no vertex. `sharpen` moves vertices onto creases.
Contour extractContour(const Octree& tree, const CellVotes& voted, const Buffer<uint8_t>& inside,
                       float widestSupportedCell, bool sharpen);

}  // namespace resurface
