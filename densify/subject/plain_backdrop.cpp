#include "densify/subject/plain_backdrop.h"

#include <algorithm>

#include "geometry/statistics.h"

namespace resurface {
namespace {

// The largest difference in any channel from a pixel to its eight neighbours.
int contrastAt(const ImageView<const Rgb>& photo, int x, int y) {
  const Rgb own = photo(x, y);
  int contrast = 0;
  for (int k = 0; k < 9; ++k) {
    const Rgb other = photo.clamped(x + k % 3 - 1, y + k / 3 - 1);
    contrast = std::max({contrast, magnitude(other.r - own.r), magnitude(other.g - own.g), magnitude(other.b - own.b)});
  }
  return contrast;
}

// The limit follows the background's noise, so that a dark cloth is not plain before a clean black.
PixelSet plainPixelsOf(const Image<Rgb>& photo, const PixelSet& cover) {
  constexpr int kMinNoise = 3;  // it seems less where it is clipped, or smoothed by compression
  constexpr int kMaxNoise = 6;  // more is texture
  std::vector<int> contrasts(photo.pixels.size());
  std::vector<int> ofBackground;
  for (int i = 0; i < std::ssize(contrasts); ++i) {
    contrasts[i] = contrastAt(photo.view(), i % photo.width, i / photo.width);
    if (cover.members[i] == 0) ofBackground.push_back(contrasts[i]);
  }
  PixelSet plain{photo.width, photo.height};
  if (ofBackground.empty()) return plain;
  const int limit = 2 * clampTo(median(ofBackground), kMinNoise, kMaxNoise) + 2;
  std::ranges::transform(contrasts, plain.members.begin(), [&](int contrast) { return contrast <= limit; });
  return plain;
}

// A histogram whose bins overlap, so that noise does not carry a flat colour out of its own.
class ColourVotes {
 public:
  void add(Rgb colour, int votes) { bins_[binOf(colour)] += votes; }

  [[nodiscard]] int around(Rgb colour) const {
    int sum = 0;
    for (int k = 0; k < 27; ++k)
      sum += bins_[binOf(colour) + ((k / 9 - 1) * kSide + k / 3 % 3 - 1) * kSide + k % 3 - 1];
    return sum;
  }

 private:
  static constexpr int kLevelsPerBin = 4;
  static constexpr int kSide = 256 / kLevelsPerBin + 2;  // with an empty bin at each end

  static int binOf(Rgb colour) {
    return ((colour.r / kLevelsPerBin + 1) * kSide + colour.g / kLevelsPerBin + 1) * kSide + colour.b / kLevelsPerBin +
           1;
  }

  std::vector<int> bins_ = std::vector<int>(size_t{kSide} * kSide * kSide);
};

}  // namespace

PixelSet findPlainBackdrop(const Image<Rgb>& photo, const PixelSet& cover, const PixelSet& core) {
  // A colour is the backdrop's if it is this much commoner there than in the core, which holds the gaps too.
  constexpr int kMinRatio = 8;
  PixelSet candidates = plainPixelsOf(photo, cover);
  const std::span colours(photo.pixels.data(), photo.pixels.size());
  ColourVotes votes;
  for (size_t i = 0; i < colours.size(); ++i)
    votes.add(colours[i], cover.members[i] == 0 ? candidates.members[i] : -kMinRatio * core.members[i]);
  for (size_t i = 0; i < colours.size(); ++i) {
    if (candidates.members[i] != 0 && votes.around(colours[i]) <= 0) candidates.members[i] = 0;
  }
  // Erosion keeps a region from leaking into the object through a few pixels.
  PixelSet backdrop{photo.width, photo.height};
  for (const std::vector<int>& region : candidates.eroded(1).regions()) {
    if (std::ranges::any_of(region, [&](int pixel) { return cover.members[pixel] == 0; })) backdrop.add(region);
  }
  return backdrop.dilated(1);
}

}  // namespace resurface
