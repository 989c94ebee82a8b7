#include "features/photos/sharpness.h"

#include <array>

#include "gpu/base/linear.h"

namespace resurface {

double sharpnessOf(const Image<Rgb>& photo) {
  constexpr int kSamples = 40000;         // makes the time independent of the photo's size
  constexpr int kMinContrast = 12 * 256;  // well above noise
  const int step = greater(photo.width, photo.height) / 2400 + 1;
  const ImageView<const Rgb> view = photo.view();
  std::array<Vec2d, 4> sums{};  // per direction: the squares of the short and the long differences
  Random random(1);
  for (int i = 0; i < kSamples; ++i) {
    const Vec2<int> at{random.below(photo.width), i * photo.height / kSamples};
    for (int direction = 0; direction < 4; ++direction) {
      const Vec2<int> along = std::array<Vec2<int>, 4>{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}}.at(direction) * step;
      const auto greyAt = [&](int k) { return scaledLuma(view.clamped(at.x + k * along.x, at.y + k * along.y)); };
      if (magnitude(greyAt(4) - greyAt(0)) < kMinContrast) continue;
      const std::array greys{greyAt(0), greyAt(1), greyAt(2), greyAt(3), greyAt(4)};
      for (int k = 0; k < 4; ++k) sums.at(direction).x += square(1.0 * greys.at(k + 1) - greys.at(k));
      sums.at(direction).y += square(1.0 * greys[4] - greys[0]);
    }
  }
  // An even ramp gives 4 x / y = 1, and a step 4.
  double minimum = NAN;
  for (const Vec2d& sum : sums) {
    // A direction with less contrast than 50 faint edges have would measure mostly chance.
    if (sum.y > 50 * square(1.0 * kMinContrast)) minimum = std::fmin(minimum, std::sqrt(4 * sum.x / sum.y) - 1);
  }
  return minimum;
}

}  // namespace resurface
