// The space that lies within a subject's outline in every photo that has one. A mask that was cut by colour has gaps
// where the subject looks like its background, so a gap counts only where every mask has one.
#pragma once

#include "features/photos/run_length_mask.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

class VisualHull {
 public:
  // There is a mask per photo. Those of width 0, and those of photos without a camera, say nothing.
  VisualHull(const SparseModel& model, std::span<const RunLengthMask> masks);

  [[nodiscard]] const std::vector<uint32_t>& photos() const { return photos_; }

  [[nodiscard]] bool holds(const Vec3d& place) const { return isWithin(place, 0); }
  // Also true just outside, by as much as a drawn outline or a coarse depth is off.
  [[nodiscard]] bool isNear(const Vec3d& place) const { return isWithin(place, 0.01); }

 private:
  struct Outline {
    Camera camera;
    RunLengthMask mask;
    std::vector<Vec2<int>> rows, columns;  // the first and the last kept pixel of each

    Outline(const Camera& view, RunLengthMask drawn);
    // Whether the mask goes on to both sides of the pixel, along its row or its column.
    [[nodiscard]] bool spans(const Vec2f& pixel) const;
  };

  // `margin` is a share of the photo's longer side.
  [[nodiscard]] bool isWithin(const Vec3d& place, double margin) const;

  std::vector<uint32_t> photos_;
  std::vector<Outline> outlines_;
};

}  // namespace resurface
