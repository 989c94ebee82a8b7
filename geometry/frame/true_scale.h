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
  double scale;              // that the model must be multiplied by for their lengths to hold
  double uncertainty;        // one standard deviation, as a share of the scale
};

// Both return nothing, and leave the model alone, if no bar has both ends in two photos. The second first adjusts the
// model with the bars' ends as further points.
std::optional<ScaleFit> measureScale(const ScaleBars& bars, const SparseModel& model);
std::optional<ScaleFit> adjustAndMeasureScale(const ScaleBars& bars, int observationsPerPhoto, SparseModel& model);

}  // namespace resurface
