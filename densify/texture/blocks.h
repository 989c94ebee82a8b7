#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// Compact sets of about `size` faces or fewer, each ascending, for threads to work on apart.
// Another `round` puts the borders elsewhere.
std::vector<std::vector<uint32_t>> splitIntoBlocks(const HostMesh& mesh, size_t size, int round);

}  // namespace resurface
