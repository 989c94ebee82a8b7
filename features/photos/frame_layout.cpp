#include "features/photos/frame_layout.h"

#include <algorithm>
#include <array>

#include "features/filters/blur.h"
#include "features/filters/grey.h"
#include "gpu/base/linear.h"

namespace resurface {
namespace {

// Both halves are square, and dark all round a circle that fills them. Stray light keeps that from being black.
bool holdsTwoCircles(const Image<float>& grey) {
  constexpr double kMaxContrast = 0.2;
  const double radius = grey.width / 4.0;
  if (magnitude(grey.height / radius - 2) > 0.05) return false;
  // Sums of grey levels, and counts.
  Vec2d inside{};
  std::array<Vec2d, 8> corners{};
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width; ++x) {
      const Vec2d at{(x + 0.5) / radius, (y + 0.5) / radius};
      const double fromMiddle = norm(at - Vec2d{at.x < 2 ? 1.0 : 3.0, 1});
      if (fromMiddle < 0.9) inside = inside + Vec2d{grey.view()(x, y), 1};
      Vec2d& corner = corners.at(static_cast<int>(at.x) + (at.y < 1 ? 0 : 4));
      if (fromMiddle > 1.15) corner = corner + Vec2d{grey.view()(x, y), 1};
    }
  }
  const double limit = kMaxContrast * inside.x / inside.y;
  return std::ranges::all_of(corners, [&](const Vec2d& corner) { return corner.x < limit * corner.y; });
}

// Most of the left half's blocks that have any detail recur in the same rows of the right half, a little aside.
bool holdsStereoPair(const Image<float>& grey) {
  constexpr int kPatch = 12;
  constexpr double kMinCorrelation = 0.8;
  constexpr double kMinDetail = 2;  // grey levels
  const Image<float> smooth = blur(grey, 2);
  const auto detailAt = [&](int x, int y) { return grey.view()(x, y) - smooth.view()(x, y); };
  const int half = grey.width / 2;
  const int reach = half / 8;
  int blocks = 0;
  int matched = 0;
  for (int top = 0; top + kPatch <= grey.height; top += kPatch) {
    for (int left = reach; left + kPatch + reach <= half; left += kPatch) {
      const auto product = [&](int firstShift, int secondShift) {
        double sum = 0;
        for (int y = top; y < top + kPatch; ++y) {
          for (int x = left; x < left + kPatch; ++x) sum += detailAt(x + firstShift, y) * detailAt(x + secondShift, y);
        }
        return sum;
      };
      const double own = product(0, 0);
      if (own < square(kMinDetail * kPatch)) continue;
      const auto recursAt = [&](int shift) {
        return product(0, shift) > kMinCorrelation * std::sqrt(own * product(shift, shift));
      };
      // A level edge, or a fine repeated pattern, also recurs within its own half.
      bool isDistinct = true;
      bool recurs = false;
      for (int shift = -reach; shift <= reach; ++shift) {
        isDistinct = isDistinct && (magnitude(shift) < 3 || !recursAt(shift));
        recurs = recurs || recursAt(half + shift);
      }
      blocks += isDistinct ? 1 : 0;
      matched += isDistinct && recurs ? 1 : 0;
    }
  }
  return blocks >= 10 && 2 * matched > blocks;
}

}  // namespace

FrameLayout layoutOf(const Image<uint8_t>& grey) {
  constexpr int kMinSide = 32;
  constexpr int kMaxWidth = 500;
  Image<uint8_t> small = grey.copyTo(Device::Cpu);
  while (small.width > kMaxWidth && small.height >= 2 * kMinSide) small = halve(small);
  if (small.height < kMinSide) return {};
  const Image<float> levels = toFloats(small);
  return {holdsTwoCircles(levels), holdsStereoPair(levels)};
}

}  // namespace resurface
