// Links groups of photos that the usual features left apart, such as the passes of an object that was turned over.
#pragma once

#include "matching/sfm/structure_from_motion.h"

namespace resurface {

// Looks for matches between `group` and `others`, both ascending, in a sample of all their pairs. It uses SIFT on
// enlarged photos, which bears a wider change of viewpoint. Adds them and their features to the graph, and returns the
// pairs that link the two. `lenses` is the start of the reconstruction.
std::vector<PhotoPair> addBridges(Device device, const SparseModel& lenses, const MatchedPhotos& input,
                                  const std::vector<uint32_t>& group, const std::vector<uint32_t>& others,
                                  ViewGraph& graph, const Progress& progress);

}  // namespace resurface
