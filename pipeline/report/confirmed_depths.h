// A finished run's depths that the maps agree on, as exports and the library hand them out.
#pragma once

#include "densify/depth/depth_map.h"
#include "pipeline/report/run_folder.h"

namespace resurface {

// A photo that repeats another's view got no depth map in the run. It gets one here, on demand, from the nearest maps.
class ConfirmedDepths {
 public:
  // The run must outlive it.
  explicit ConfirmedDepths(const RunFolder& run);

  // About the local origin. A wide photo has several.
  [[nodiscard]] std::span<const ViewPlan> views() const { return views_; }
  // Along the view's axis, and 0 where there is none.
  [[nodiscard]] Image<float> of(size_t view) const;

 private:
  void addRepeats(const SparseModel& cameras);
  [[nodiscard]] std::vector<uint32_t> nearestOwnViews(const Pose& pose) const;

  std::vector<ViewPlan> views_;  // a repeat's neighbours are the views that it draws on
  size_t ownCount_;              // the run's own views come first
  ItemSource<SightMap> sights_;
};

}  // namespace resurface
