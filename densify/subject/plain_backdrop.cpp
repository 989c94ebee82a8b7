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
  constexpr int kMinNoise = 2;  // it seems less where it is clipped at black or white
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

constexpr int kLevelsPerBin = 8;
constexpr int kBinsPerChannel = 256 / kLevelsPerBin;

int binOf(Rgb colour) {
  return (colour.r / kLevelsPerBin * kBinsPerChannel + colour.g / kLevelsPerBin) * kBinsPerChannel +
         colour.b / kLevelsPerBin;
}

}  // namespace

PixelSet findPlainBackdrop(const Image<Rgb>& photo, const PixelSet& cover, const PixelSet& core) {
  // A colour is the backdrop's if it is this much commoner there than in the core, which holds the gaps too.
  constexpr int kMinRatio = 8;
  PixelSet candidates = plainPixelsOf(photo, cover);
  const std::span colours(photo.pixels.data(), photo.pixels.size());
  std::vector<int> votes(size_t{kBinsPerChannel} * kBinsPerChannel * kBinsPerChannel);
  for (size_t i = 0; i < colours.size(); ++i)
    votes[binOf(colours[i])] += cover.members[i] == 0 ? candidates.members[i] : -kMinRatio * core.members[i];
  for (size_t i = 0; i < colours.size(); ++i) {
    if (votes[binOf(colours[i])] <= 0) candidates.members[i] = 0;
  }
  // Erosion keeps a region from leaking into the object through a few pixels.
  PixelSet backdrop{photo.width, photo.height};
  for (const std::vector<int>& region : candidates.inverted().dilated(1).inverted().regions()) {
    if (std::ranges::any_of(region, [&](int pixel) { return cover.members[pixel] == 0; })) backdrop.add(region);
  }
  return backdrop.dilated(1);
}

}  // namespace resurface
