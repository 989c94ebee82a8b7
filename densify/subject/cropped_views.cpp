#include "densify/subject/cropped_views.h"

#include "densify/depth/resample.h"
#include "geometry/model/box.h"

namespace resurface {

void cropToMask(ViewPlan& plan, const RunLengthMask& mask) {
  constexpr float kMargin = 0.2F;  // of the subject's size; what the mask hides there carves the solid
  constexpr float kMinMarginPixels = 32;
  const Intrinsics& lens = plan.lens;
  if (lens.isWide() || mask.changes.empty()) return;
  Box box = Box::empty();
  const auto include = [&](uint32_t x, uint32_t y) {
    box.include(homogeneous(lens.undistort(Vec2<uint32_t>{x, y}.as<double>())).as<float>());
  };
  const auto width = static_cast<uint32_t>(mask.width);
  for (size_t run = 0; run < mask.changes.size(); run += 2) {
    const uint32_t first = mask.changes[run];
    const uint32_t last = (run + 1 < mask.changes.size() ? mask.changes[run + 1] : width * mask.height) - 1;
    const bool isInOneRow = first / width == last / width;
    include(isInOneRow ? first % width : 0, first / width);
    include(isInOneRow ? last % width : width - 1, last / width);
  }
  const float margin = greater(kMargin * greater(box.high.x - box.low.x, box.high.y - box.low.y), kMinMarginPixels);
  const auto within = [](float pixel, int size) {
    return static_cast<int>(clampTo(pixel, 0.0F, static_cast<float>(size)));
  };
  const Vec2<int> corner{within(box.low.x - margin, lens.width - 1), within(box.low.y - margin, lens.height - 1)};
  Intrinsics window = lens;
  window.width = greater(within(box.high.x + margin, lens.width) - corner.x, 1);
  window.height = greater(within(box.high.y + margin, lens.height) - corner.y, 1);
  window.cx -= corner.x;
  window.cy -= corner.y;
  const Intrinsics& whole = plan.camera.intrinsics;
  const double shrink = std::sqrt(1.0 * whole.width * whole.height / window.width / window.height);
  const Intrinsics cropped =
      denseIntrinsics(window, lesser(static_cast<int>(window.longerSide() * shrink), whole.longerSide()));
  // A map that is hardly finer is not worth the free space that it no longer sees.
  if (cropped.fx > 1.1 * whole.fx) plan.camera.intrinsics = cropped;
}

}  // namespace resurface
