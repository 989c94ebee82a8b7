// Finds the pose of one more photo.
#pragma once

#include "matching/sfm/growing_model.h"
#include "matching/sfm/link_graph.h"
#include "matching/sfm/mapping.h"

namespace resurface {

inline constexpr size_t kMinObservations = 15;  // fewer may agree on a pose by chance
inline constexpr size_t kAmpleObservations = 60;

struct Registration {
  Pose pose;
  double zoom;  // the factor on the focal length of the lens that was tried
  size_t inliers;
  Entry entry;
};

// The link's parent must have a camera in the model, and the pose must explain the link's matches. `anchor` is the
// nearest photo up the tree that has points. Those are tried first, since the others may be of a repeated pattern.
std::optional<Registration> registerPhoto(const GrowingModel& model, const ViewGraph& graph, const Link& link,
                                          uint32_t anchor, const Lens& lens);

}  // namespace resurface
