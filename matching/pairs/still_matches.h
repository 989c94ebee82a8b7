// A still camera before a turntable sees the room at the same pixels in every photo, and so does any camera see dirt on
// its lens. Such matches say that the camera never moved, and outvote those on the subject.
#pragma once

#include "geometry/model/view_graph.h"

namespace resurface {

// `uncertainty` is that of the pixels. The limit is tight, since points on a turntable's axis move little too.
inline bool isStill(const Correspondence& pixels, double uncertainty) {
  return norm(pixels.second - pixels.first) < 2 * uncertainty;
}

// Takes out the pairs that rest on still matches, unless there are no others.
std::vector<ViewPair> takeStillPairs(ViewGraph& graph);

// Removes the still matches between photos that the model has turned against each other.
void dropStillMatches(const SparseModel& model, std::span<const std::vector<Observation>> features,
                      std::span<ViewPair> pairs);

}  // namespace resurface
