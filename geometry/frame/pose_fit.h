// Lays a model onto poses that some of its photos have in another frame.
#pragma once

#include "geometry/frame/world_frame.h"

namespace resurface {

// `targets` holds a pose or nothing for each photo. The cameras' rotations take part, so a straight walk is no special
// case. Gives nothing unless most photos then lie within a few percent of their spread from their targets.
std::optional<Similarity> fitToPoses(const SparseModel& model, std::span<const std::optional<Pose>> targets);

}  // namespace resurface
