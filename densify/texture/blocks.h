// Partitions a mesh's faces into compact blocks with a k-d tree, so that threads can work on them apart.
#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// Returns blocks of about `size` faces or fewer, each in ascending order. Another `round` puts the borders elsewhere.
std::vector<std::vector<uint32_t>> splitIntoBlocks(const HostMesh& mesh, size_t size, int round);

}  // namespace resurface
