// A model while photos are added to it. Its points follow from its cameras, and are triangulated anew whenever those
// move. That one step extends tracks, merges them and drops outliers.
#pragma once

#include "geometry/bundle/bundle_adjustment.h"
#include "matching/sfm/track_sample.h"

namespace resurface {

class GrowingModel {
 public:
  // The sample must outlive this.
  GrowingModel(SparseModel cameras, const TrackSample& sample);

  // Without points. After a change, triangulate or adjust.
  [[nodiscard]] SparseModel& cameras() { return model_; }
  [[nodiscard]] const SparseModel& cameras() const { return model_; }
  [[nodiscard]] SparseModel withPoints() const;
  [[nodiscard]] const TrackSample& sample() const { return *sample_; }
  // More than one where a false match has joined two tracks.
  [[nodiscard]] const std::vector<SparsePoint>& pointsOf(uint32_t track) const { return pointsOfTracks_[track]; }

  // `widening` multiplies the usual tolerance.
  void triangulate(std::span<const uint32_t> tracks, double widening);
  // Bundle adjustment of the points that are there, with its loss widened. They are then triangulated anew.
  BundleSummary adjust(BundleAdjustmentOptions options, double widening);
  // For cameras that may be far off: the tolerance closes in by these steps.
  void settle(std::initializer_list<double> widenings);

 private:
  SparseModel model_;
  const TrackSample* sample_;
  std::vector<std::vector<SparsePoint>> pointsOfTracks_;
};

}  // namespace resurface
