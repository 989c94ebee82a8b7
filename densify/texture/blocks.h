// Partitions a mesh's faces, or points, into compact blocks with a k-d tree, so that they can be worked on apart.
#pragma once

#include <span>

#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"

namespace resurface {

// Returns blocks of about `size` faces or fewer, each in ascending order. Another `round` puts the borders elsewhere.
std::vector<std::vector<uint32_t>> splitIntoBlocks(const HostMesh& mesh, size_t size, int round);
std::vector<std::vector<uint32_t>> splitIntoBlocks(std::span<const Point> points, size_t size);

}  // namespace resurface
