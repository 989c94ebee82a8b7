#include "features/photos/still_background.h"

#include <algorithm>

#include "features/photos/pixel_regions.h"
#include "gpu/base/linear.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

Image<Rgb> medianOf(std::span<const Image<Rgb>> photos) {
  Image<Rgb> median(Device::Cpu, photos[0].width, photos[0].height);
  gpu::forEachTask(median.height, [&](size_t row) {
    std::vector<Rgb> colours(photos.size());
    const auto middle = colours.begin() + std::ssize(colours) / 2;
    for (int x = 0, y = static_cast<int>(row); x < median.width; ++x) {
      std::ranges::transform(photos, colours.begin(), [&](const Image<Rgb>& photo) { return photo.view()(x, y); });
      std::ranges::nth_element(colours, middle, {}, [](Rgb c) { return std::tuple(scaledLuma(c), c.r, c.g); });
      median.view()(x, y) = *middle;
    }
  });
  return median;
}

Vec2f lumaGradientAt(const ImageView<const Rgb>& photo, int x, int y) {
  const auto at = [&](int dx, int dy) { return scaledLuma(photo.clamped(x + dx, y + dy)); };
  return Vec2<int>{at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)}.as<float>() * (1.0F / 256);
}

// Gradients are compared, which a change of exposure disturbs less than colours.
struct Likeness {
  PixelSet still;    // has corners, which both images share
  PixelSet changed;  // has detail in one that the other lacks

  Likeness(const Image<Rgb>& photo, const Image<Rgb>& other)
      : still{photo.width, photo.height}, changed{photo.width, photo.height} {
    constexpr int kWindow = 2;
    constexpr float kNoise = 12;             // squared grey levels
    std::array<std::vector<float>, 4> sums;  // the shared structure tensor, and the difference
    for (int i = 0; i < std::ssize(photo.pixels); ++i) {
      const Vec2f a = lumaGradientAt(photo.view(), i % photo.width, i / photo.width);
      const Vec2f b = lumaGradientAt(other.view(), i % photo.width, i / photo.width);
      const std::array values{a.x * b.x, (a.x * b.y + a.y * b.x) / 2, a.y * b.y, dot(a - b, a - b)};
      for (int k = 0; k < 4; ++k) sums[k].push_back(values[k]);
    }
    for (std::vector<float>& sum : sums) sum = boxMeans(std::move(sum), photo.width, kWindow);
    const auto& [xx, xy, yy, difference] = sums;
    for (size_t i = 0; i < xx.size(); ++i) {
      const float shared = xx[i] + yy[i];
      const float smallerEigenvalue = shared / 2 - norm(Vec2f{(xx[i] - yy[i]) / 2, xy[i]});
      changed.members[i] = difference[i] > 0.5F * shared + 2 * kNoise ? 1 : 0;
      still.members[i] = difference[i] < 0.25F * shared && smallerEigenvalue > greater(kNoise, 0.15F * shared) ? 1 : 0;
    }
  }
};

// Of the pixels that are neither black nor white, as a margin or a background is wherever the camera goes.
double shareUnchanged(const Image<Rgb>& photo, const Image<Rgb>& other) {
  double count = 0;
  for (size_t i = 0; i < photo.pixels.size(); ++i) {
    const int luma = scaledLuma(photo.pixels.data()[i]) / 256;
    count += luma > 24 && luma < 245 && magnitude(luma - scaledLuma(other.pixels.data()[i]) / 256) < 12 ? 1 : 0;
  }
  return count / static_cast<double>(photo.pixels.size());
}

double shareOf(const PixelSet& pixels) {
  return static_cast<double>(std::ranges::count(pixels.members, 1)) / static_cast<double>(pixels.members.size());
}

}  // namespace

std::optional<StillBackground> StillBackground::of(std::span<const Image<Rgb>> thumbnails) {
  // A logo has some still corners too. A room has many, or else the plain parts between them stay the same.
  constexpr double kSomeStill = 0.0007;
  constexpr double kMuchStill = 0.03;
  constexpr double kMinUnchanged = 0.4;
  constexpr double kMinChanged = 0.02;
  if (thumbnails.size() < 5) return std::nullopt;
  // The first and the last photo of a circle are neighbours, so the middle one is compared with each.
  for (const Image<Rgb>* end : {&thumbnails.front(), &thumbnails.back()}) {
    const Image<Rgb>& middle = thumbnails[thumbnails.size() / 2];
    const Likeness likeness(*end, middle);
    const bool isCalm = shareUnchanged(*end, middle) > kMinUnchanged && shareOf(likeness.changed) < 0.5;
    const double minimum = isCalm ? kSomeStill : kMuchStill;
    if (shareOf(likeness.still) < minimum || shareOf(likeness.changed) < kMinChanged) return std::nullopt;
  }
  return StillBackground(medianOf(thumbnails));
}

void StillBackground::addTo(Overlay& overlay, const Image<Rgb>& thumbnail) const {
  const Likeness likeness(thumbnail, median_);
  const int gap = greater(thumbnail.width, thumbnail.height) / 60;
  PixelSet background = likeness.still.closed(gap);
  std::ranges::transform(background.members, likeness.changed.members, background.members.begin(), std::greater());
  // A highlight stands still too, but amid what moves.
  const PixelSet nearChange = likeness.changed.dilated(gap);
  for (const std::vector<int>& region : background.regions()) {
    const auto isNearChange = [&](int pixel) { return nearChange.members[pixel] != 0; };
    if (50 * region.size() < background.members.size() && std::ranges::all_of(region, isNearChange)) continue;
    for (const int pixel : region) overlay.covered[pixel] = 1;
  }
  // Far from all that moves, plain areas and edges are background too. Noise changes only specks.
  PixelSet moving{thumbnail.width, thumbnail.height};
  for (const std::vector<int>& region : likeness.changed.regions()) {
    if (200 * region.size() > moving.members.size()) moving.add(region);
  }
  if (shareOf(moving) == 0) return;
  for (const std::vector<int>& region : moving.dilated(4 * gap).inverted().regions()) {
    if (!moving.touchesBorder(region)) continue;
    for (const int pixel : region) overlay.covered[pixel] = 1;
  }
}

}  // namespace resurface
