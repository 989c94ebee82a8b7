#include "features/photos/frame_choice.h"

#include <algorithm>

#include "features/filters/grey.h"
#include "features/photos/sharpness.h"
#include "gpu/base/linear.h"

namespace resurface {
namespace {

constexpr int kSmallSide = 200;
constexpr int kBlock = 12;
constexpr int kSearch = 6;
constexpr double kStretch = 0.05;  // widths
constexpr double kLeastFrames = 12;
constexpr double kMostFrames = 400;

int blockDifference(const ImageView<const uint8_t>& from, const ImageView<const uint8_t>& to, Vec2<int> at,
                    Vec2<int> shift) {
  int sum = 0;
  for (int y = at.y; y < at.y + kBlock; ++y) {
    for (int x = at.x; x < at.x + kBlock; ++x) sum += magnitude(from(x, y) - to(x + shift.x, y + shift.y));
  }
  return sum;
}

// The mean shift of the blocks that have texture, in pixels.
double motionBetween(const Image<uint8_t>& from, const Image<uint8_t>& to) {
  double sum = 0;
  double count = 0;
  for (int y = kSearch; y + kBlock + kSearch <= from.height; y += 2 * kBlock) {
    for (int x = kSearch; x + kBlock + kSearch <= from.width; x += 2 * kBlock) {
      if (blockDifference(from.view(), from.view(), {x, y}, {2, 2}) < 3 * square(kBlock)) continue;
      std::pair best{INT32_MAX, 0};
      for (int k = 0; k < square(2 * kSearch + 1); ++k) {
        const Vec2<int> shift{k % (2 * kSearch + 1) - kSearch, k / (2 * kSearch + 1) - kSearch};
        best = std::min(best, {blockDifference(from.view(), to.view(), {x, y}, shift), dot(shift, shift)});
      }
      sum += std::sqrt(best.second);
      ++count;
    }
  }
  return count == 0 ? 0.5 * kSearch : sum / count;
}

}  // namespace

void FrameChooser::add(const Image<Rgb>& frame) {
  Image<uint8_t> small = toGrey(frame);
  while (greater(small.width, small.height) > kSmallSide) small = halve(small);
  // Against an anchor and not the last frame, so that shaking and rounding add up to nothing.
  const bool compares = anchor_.width == small.width && anchor_.height == small.height;
  const double motion = compares ? motionBetween(anchor_, small) : 0;
  const double sharpness = sharpnessOf(frame);
  frames_.push_back({anchorTravel_ + motion / small.width, std::isfinite(sharpness) ? sharpness : -1});
  if (compares && motion < 2) return;
  anchor_ = std::move(small);
  anchorTravel_ = frames_.back().travel;
}

std::vector<size_t> FrameChooser::choice() const {
  std::vector<size_t> chosen;
  if (frames_.empty()) return chosen;
  const double travel = frames_.back().travel + 1e-9;
  const double stretch = travel / clampTo(std::round(travel / kStretch), kLeastFrames, kMostFrames);
  double reached = 0;
  int current = -1;
  double best = 0;
  for (size_t i = 0; i < frames_.size(); ++i) {
    reached = lesser(greater(reached, frames_[i].travel), travel - 1e-9);
    const double place = reached / stretch;
    // Among equally sharp ones the middle wins, which keeps the spacing even.
    const double worth = frames_[i].sharpness * (1 - square(place - std::floor(place) - 0.5));
    if (static_cast<int>(place) != std::exchange(current, static_cast<int>(place))) {
      chosen.push_back(i);
    } else if (worth <= best) {
      continue;
    }
    chosen.back() = i;
    best = worth;
  }
  return chosen;
}

}  // namespace resurface
