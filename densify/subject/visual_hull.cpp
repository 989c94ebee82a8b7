#include "densify/subject/visual_hull.h"

#include <algorithm>
#include <array>

namespace resurface {

VisualHull::VisualHull(const SparseModel& model, std::span<const RunLengthMask> masks) {
  for (const uint32_t photo : model.registeredPhotos()) {
    if (masks[photo].width == 0) continue;
    photos_.push_back(photo);
    outlines_.emplace_back(model.camera(photo), masks[photo]);
  }
}

// The subject goes on beyond a photo only where its outline meets the border, so places beyond take the border's value.
bool VisualHull::isWithin(const Vec3d& place, double margin) const {
  constexpr std::array<Vec2d, 5> kSteps{{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  return std::ranges::all_of(outlines_, [&](const auto& outline) {
    const RunLengthMask& mask = outline.second;
    const std::optional<Vec2d> pixel = outline.first.project(place);
    return pixel &&
           std::ranges::any_of(std::span(kSteps).first(margin > 0 ? kSteps.size() : 1), [&](const Vec2d& step) {
             return mask.keeps((*pixel + step * (margin * greater(mask.width, mask.height))).as<float>());
           });
  });
}

}  // namespace resurface
