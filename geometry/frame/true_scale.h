// Gives a model its true scale, from known distances between points that are marked in its photos.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

struct ScaleBar {
  std::array<size_t, 2> ends;  // indices of tracks
  double length;
};

struct ScaleBars {
  std::vector<Track> tracks;
  std::vector<ScaleBar> bars;
};

struct ScaleFit {
  std::vector<size_t> used;  // the bars that the scale rests on, ascending
  size_t rejected;           // how many others disagree with those
  double uncertainty;        // one standard deviation, as a share of the scale
};

// Adds the bars' ends to the model, adjusts it with them, and scales it about the origin so that their lengths hold.
// If no bar has both ends in two photos, returns nothing and leaves the model alone.
std::optional<ScaleFit> scaleByBars(const ScaleBars& bars, int observationsPerPhoto, SparseModel& model);

}  // namespace resurface
