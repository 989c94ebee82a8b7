#include "features/photos/panorama.h"

#include "gpu/base/linear.h"

namespace resurface {
namespace {

// In grey levels, as the mean over the rows.
double differenceOfColumns(const ImageView<const Rgb>& photo, int first, int second) {
  int64_t sum = 0;
  for (int y = 0; y < photo.height; ++y) sum += magnitude(scaledLuma(photo(first, y)) - scaledLuma(photo(second, y)));
  return static_cast<double>(sum) / (256.0 * photo.height);
}

}  // namespace

// A plain background or a level horizon is also alike on both edges, but then so it is further in.
bool wrapsRound(const Image<Rgb>& photo) {
  constexpr double kNoise = 1;
  if (photo.width != 2 * photo.height || photo.height < 16) return false;
  const int last = photo.width - 1;
  const int inset = photo.width / 24;
  const auto inwards = [&](int columns) {
    return std::pair(differenceOfColumns(photo.view(), 0, columns),
                     differenceOfColumns(photo.view(), last, last - columns));
  };
  const double seam = differenceOfColumns(photo.view(), 0, last);
  const auto [left, right] = inwards(inset);
  const auto [nextLeft, nextRight] = inwards(2);
  return seam < nextLeft + nextRight + kNoise && 2 * (seam + kNoise) < lesser(left, right);
}

}  // namespace resurface
