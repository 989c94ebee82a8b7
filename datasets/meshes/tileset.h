// The index of OGC 3D Tiles 1.1: a tree of GLB files, each of which its children replace as the eye comes near.
#pragma once

#include <string>
#include <vector>

#include "geometry/model/box.h"

namespace resurface {

struct TileNode {
  std::string file{};      // empty if it has nothing of its own to draw
  Box box = Box::empty();  // round it and all below it, with z up
  double geometricError = 0;
  std::vector<TileNode> children{};
};

// A point p of the tiles lies at axes * p + origin: on the globe, in Earth-centred metres.
std::string encodeTileset(const TileNode& root, const Mat3d& axes, const Vec3d& origin);

}  // namespace resurface
