#include "geometry/camera/lens_model.h"

namespace resurface {

// Newton's method. It stops where the model folds back on itself, which a fit does beyond the data it saw.
Vec2d Distortion::undo(const Vec2d& distorted) const {
  if (*this == Distortion{}) return distorted;
  constexpr double kNudge = 1e-7;
  Vec2d point = distorted;
  for (int step = 0; step < 20; ++step) {
    const Vec2d image = apply(point);
    const Vec2d miss = distorted - image;
    if (dot(miss, miss) < 1e-22) break;
    const Vec2d byX = (apply(point + Vec2d{kNudge, 0}) - image) * (1 / kNudge);
    const Vec2d byY = (apply(point + Vec2d{0, kNudge}) - image) * (1 / kNudge);
    const double determinant = byX.x * byY.y - byY.x * byX.y;
    if (!(determinant > 0.01)) break;
    point = point + Vec2d{byY.y * miss.x - byY.x * miss.y, byX.x * miss.y - byX.y * miss.x} * (1 / determinant);
  }
  return point;
}

Intrinsics Intrinsics::resized(int newWidth, int newHeight) const {
  const double sx = static_cast<double>(newWidth) / width;
  const double sy = static_cast<double>(newHeight) / height;
  return {newWidth, newHeight, fx * sx, fy * sy, (cx + 0.5) * sx - 0.5, (cy + 0.5) * sy - 0.5, distortion};
}

}  // namespace resurface
