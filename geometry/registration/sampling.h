// Even samples of a surface, whatever the density of its vertices.
#pragma once

#include <span>

#include "geometry/model/mesh.h"

namespace resurface {

// Random points, spread by area. The mesh must have some.
std::vector<Vec3f> sampleByArea(const HostMesh& mesh, size_t count);

// One of the points in each cell of a grid, at random.
std::vector<Vec3f> oneInEachCell(std::span<const Vec3f> points, double cell);

// The mean of the points in each cell.
std::vector<Vec3f> meansOfCells(std::span<const Vec3f> points, double cell);

// The side at which the points fill about `count` cells, or a quarter as many as there are points if that is fewer.
// Unlike a bounding box, it hardly depends on stray points.
double cellSideFor(std::span<const Vec3f> points, size_t count);

}  // namespace resurface
