#include "features/photos/frame_choice.h"

#include <algorithm>

#include "features/filters/grey.h"
#include "features/photos/sharpness.h"
#include "gpu/base/linear.h"

namespace resurface {
namespace {

// Motion is found by block matching on a copy this small, so that a search of a few pixels covers a frame's motion.
constexpr int kSmallSide = 200;
constexpr int kBlock = 12;          // pixels; smaller blocks match by chance
constexpr int kSearch = 6;          // pixels each way; faster motion is underestimated
constexpr double kStretch = 0.05;   // image widths between keyframes; less adds frames with little parallax
constexpr double kMinFrames = 12;   // even a video that hardly moves gives enough views for stereo
constexpr double kMaxFrames = 400;  // bounds the time of the reconstruction

int sumOfAbsoluteDifferences(const ImageView<const uint8_t>& from, const ImageView<const uint8_t>& to, Vec2<int> at,
                             Vec2<int> shift) {
  int sum = 0;
  for (int y = at.y; y < at.y + kBlock; ++y) {
    for (int x = at.x; x < at.x + kBlock; ++x) sum += magnitude(from(x, y) - to(x + shift.x, y + shift.y));
  }
  return sum;
}

// Returns the mean shift of the blocks that have texture, in pixels.
double motionBetween(const Image<uint8_t>& from, const Image<uint8_t>& to) {
  double sum = 0;
  double count = 0;
  for (int y = kSearch; y + kBlock + kSearch <= from.height; y += 2 * kBlock) {
    for (int x = kSearch; x + kBlock + kSearch <= from.width; x += 2 * kBlock) {
      if (sumOfAbsoluteDifferences(from.view(), from.view(), {x, y}, {2, 2}) < 3 * square(kBlock)) continue;
      std::pair best{INT32_MAX, 0};
      for (int k = 0; k < square(2 * kSearch + 1); ++k) {
        const Vec2<int> shift{k % (2 * kSearch + 1) - kSearch, k / (2 * kSearch + 1) - kSearch};
        best = std::min(best, {sumOfAbsoluteDifferences(from.view(), to.view(), {x, y}, shift), dot(shift, shift)});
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
  // Motion is measured from an anchor and not from the last frame, so that shaking and rounding do not add up.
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
  const double stretch = travel / clampTo(std::round(travel / kStretch), kMinFrames, kMaxFrames);
  double reached = 0;
  int current = -1;
  double best = 0;
  for (size_t i = 0; i < frames_.size(); ++i) {
    reached = lesser(greater(reached, frames_[i].travel), travel - 1e-9);
    const double position = reached / stretch;
    // Among equally sharp ones the middle wins, which keeps the spacing even.
    const double worth = frames_[i].sharpness * (1 - square(position - std::floor(position) - 0.5));
    if (static_cast<int>(position) != std::exchange(current, static_cast<int>(position))) {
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
