#include "pipeline/frame/device_frame.h"

#include "geometry/frame/vertical.h"

namespace resurface {

WorldFrame frameOfDevice(const FrameInputs& inputs, const SparseModel& model) {
  using Evidence = WorldFrame::Evidence;
  // A device's frame has gravity along an axis. Photos that are further than this from any come from a tracker that
  // knew no gravity, and took its first camera for its frame.
  constexpr double kMaxTilt = radians(10);
  WorldFrame frame{WorldFrame::CoordinateSystem::Given, Evidence::DevicePoses,
                   inputs.project.dataset.capture.up,   Evidence::DevicePoses,
                   WorldFrame::Units::Metres,           Evidence::DevicePoses};
  if (norm(frame.up) > 0) return frame;
  frame.up = upAxisOf(model, inputs.set.ups);
  if (angleBetween(frame.up, findVertical(model, inputs.set.ups).up) > kMaxTilt) frame.upFrom = Evidence::LevelPhotos;
  return frame;
}

}  // namespace resurface
