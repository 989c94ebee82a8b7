#include "densify/subject/visual_hull.h"

#include <algorithm>
#include <array>
#include <climits>

namespace resurface {

VisualHull::VisualHull(const SparseModel& model, std::span<const RunLengthMask> masks) {
  for (const uint32_t photo : model.registeredPhotos()) {
    if (masks[photo].width == 0) continue;
    photos_.push_back(photo);
    outlines_.emplace_back(model.camera(photo), masks[photo]);
  }
}

VisualHull::Outline::Outline(const Camera& view, RunLengthMask drawn)
    : camera(view), mask(std::move(drawn)), rows(mask.height, {INT_MAX, -1}), columns(mask.width, {INT_MAX, -1}) {
  const PhotoMask pixels = mask.decoded();
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width; ++x) {
      if (pixels.view()(x, y) == 0) continue;
      rows[y] = {lesser(rows[y].x, x), x};
      columns[x] = {lesser(columns[x].x, y), y};
    }
  }
}

// The subject goes on beyond a photo only where its outline meets the border, so places beyond take the border's value.
bool VisualHull::Outline::spans(const Vec2f& pixel) const {
  const int x = roundToInt(clampTo(pixel.x, 0.0F, static_cast<float>(mask.width - 1)));
  const int y = roundToInt(clampTo(pixel.y, 0.0F, static_cast<float>(mask.height - 1)));
  return (rows[y].x <= x && x <= rows[y].y) || (columns[x].x <= y && y <= columns[x].y);
}

bool VisualHull::isWithin(const Vec3d& place, double margin) const {
  constexpr std::array<Vec2d, 5> kSteps{{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  bool isKept = false;
  for (const Outline& outline : outlines_) {
    const std::optional<Vec2d> pixel = outline.camera.project(place);
    if (!pixel) return false;
    bool isSpanned = false;
    for (const Vec2d& step : std::span(kSteps).first(margin > 0 ? kSteps.size() : 1)) {
      const Vec2f at = (*pixel + step * (margin * outline.camera.intrinsics.longerSide())).as<float>();
      if (!outline.spans(at)) continue;
      isSpanned = true;
      isKept = isKept || outline.mask.keeps(at);
    }
    if (!isSpanned) return false;
  }
  return isKept;
}

}  // namespace resurface
