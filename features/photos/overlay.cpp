#include "features/photos/overlay.h"

#include <algorithm>
#include <array>

#include "features/photos/pixel_regions.h"
#include "gpu/base/linear.h"
#include "gpu/launch/host_loop.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

using Thumbnails = std::span<const Image<Rgb>>;

constexpr int kLongestThumbnail = 1000;  // smaller ones blur small lettering away; larger ones take longer
constexpr int kBoundary = 3;             // pixels that compression smears an overlay into

int halvingsFor(int width, int height) {
  int halvings = 0;
  while (greater(width, height) >> halvings > kLongestThumbnail && lesser(width, height) >> halvings > 1) ++halvings;
  return halvings;
}

// A margin is black or white, reaches the border of every photo, and has the scene right beside it in three quarters of
// them. A dark background fails the last test, since the subject comes up to its boundary in only a few photos.
PixelSet marginsOf(Thumbnails photos, int fill) {
  constexpr int kMeanNoise = 22;  // video puts black at 16
  constexpr int kMaxNoise = 48;   // in any one photo; leaves room for compression's ringing
  const auto count = static_cast<int>(photos.size());
  PixelSet filled{photos[0].width, photos[0].height};
  std::vector<int> timesUnlike(filled.members.size());
  gpu::forEachOnHost(timesUnlike.size(), 8192, [&](size_t i) {
    int sum = 0;
    int maximum = 0;
    int unlike = 0;
    for (const Image<Rgb>& photo : photos) {
      const int distance = magnitude(scaledLuma(photo.pixels.data()[i]) / 256 - fill);
      sum += distance;
      maximum = greater(maximum, distance);
      unlike += distance > kMeanNoise + 8 ? 1 : 0;
    }
    timesUnlike[i] = unlike;
    filled.members[i] = sum <= kMeanNoise * count && maximum <= kMaxNoise ? 1 : 0;
  });
  PixelSet margins{filled.width, filled.height};
  for (const std::vector<int>& region : filled.regions()) {
    if (std::ssize(region) < filled.width / 2 || !filled.touchesBorder(region)) continue;
    PixelSet own{filled.width, filled.height};
    own.add(region);
    const PixelSet near = own.dilated(1);
    const PixelSet around = own.dilated(2);
    int boundary = 0;
    int showsScene = 0;
    for (size_t i = 0; i < timesUnlike.size(); ++i) {
      boundary += around.members[i] - near.members[i];
      showsScene += (around.members[i] - near.members[i]) * timesUnlike[i];
    }
    if (4 * showsScene > 3 * boundary * count) margins.add(region);
  }
  return margins;
}

// Returns the black and the white margins, with whatever is written in them.
PixelSet allMarginsOf(Thumbnails photos) {
  PixelSet margins = marginsOf(photos, 0);
  std::ranges::transform(marginsOf(photos, 255).members, margins.members, margins.members.begin(), std::bit_or());
  if (std::ranges::count(margins.members, 1) == 0) return margins;
  margins = margins.dilated(kBoundary);
  for (const std::vector<int>& region : margins.inverted().regions()) {
    if (20 * region.size() < margins.members.size()) margins.add(region);
  }
  return margins;
}

// A normalised gradient along x and y, for each channel. Edges above some ten grey levels count about alike.
struct ColourGradient {
  Vec3f x{}, y{};

  static ColourGradient at(const ImageView<const Rgb>& photo, int column, int row) {
    constexpr float kFaint = 17;  // keeps the normalisation from amplifying noise
    const auto change = [](Rgb to, Rgb from) {
      return Vec3<int>{to.r - from.r, to.g - from.g, to.b - from.b}.as<float>();
    };
    const ColourGradient plain{change(photo(column + 1, row), photo(column - 1, row)),
                               change(photo(column, row + 1), photo(column, row - 1))};
    const float factor = 1 / (std::sqrt(plain * plain) + kFaint);
    return {plain.x * factor, plain.y * factor};
  }

  ColourGradient operator+(const ColourGradient& other) const { return {x + other.x, y + other.y}; }
  float operator*(const ColourGradient& other) const { return dot(x, other.x) + dot(y, other.y); }
  [[nodiscard]] Vec3f tensor() const { return {dot(x, x), dot(x, y), dot(y, y)}; }
};

// An overlay's edges are the same in every photo, even if it is transparent, while the scene's are not (Dekel et
// al. 2017). So the mean product of two photos' gradients is the overlay's structure tensor, and 0 elsewhere.
struct SharedEdges {
  std::vector<float> xx, xy, yy;
  std::vector<float> energy;       // of the gradients, shared or not
  std::vector<float> longTerm;     // xx + yy between the first and the last photos alone
  std::vector<float> consecutive;  // xx + yy between each photo and the next

  SharedEdges(Thumbnails photos, const PixelSet& margins)
      : xx(margins.members.size()), xy(xx), yy(xx), energy(xx), longTerm(xx), consecutive(xx) {
    gpu::forEachTask(greater(margins.height - 2, 0), [&](size_t row) {
      for (int x = 1, y = static_cast<int>(row) + 1; x < margins.width - 1; ++x) {
        if (margins.members[y * margins.width + x] == 0) measureAt(photos, x, y);
      }
    });
  }

  void measureAt(Thumbnails photos, int x, int y) {
    const size_t third = photos.size() / 3;
    ColourGradient all, first, last, previous;
    Vec3f own{};
    float withPrevious = 0;
    for (size_t i = 0; i < photos.size(); ++i) {
      const ColourGradient gradient = ColourGradient::at(photos[i].view(), x, y);
      all = all + gradient;
      if (i < third) first = first + gradient;
      if (i >= photos.size() - third) last = last + gradient;
      own = own + gradient.tensor();
      withPrevious += gradient * std::exchange(previous, gradient);
    }
    const auto count = static_cast<float>(photos.size());
    const Vec3f shared = (all.tensor() - own) / (count * (count - 1));
    const int i = y * photos[0].width + x;
    xx[i] = shared.x;
    xy[i] = shared.y;
    yy[i] = shared.z;
    energy[i] = (own.x + own.z) / count;
    longTerm[i] = first * last / static_cast<float>(third * third);
    consecutive[i] = withPrevious / (count - 1);
  }

  // Coherence runs from 0 where the photos have nothing in common to 1 where they are the same. coherenceIn compares
  // all pairs of photos, and consecutiveCoherenceIn each photo with the next.
  [[nodiscard]] double coherenceIn(const PixelSet& pixels) const { return shareIn(pixels, xx) + shareIn(pixels, yy); }
  [[nodiscard]] double consecutiveCoherenceIn(const PixelSet& pixels) const { return shareIn(pixels, consecutive); }

  [[nodiscard]] double shareIn(const PixelSet& pixels, const std::vector<float>& part) const {
    double shared = 0;
    double all = 1e-9;
    for (size_t i = 0; i < energy.size(); ++i) {
      shared += pixels.members[i] != 0 ? part[i] : 0;
      all += pixels.members[i] != 0 ? energy[i] : 0;
    }
    return shared / all;
  }
};

// The digits of a clock change, and so are found only as part of their line.
void addLineOfText(const std::vector<int>& region, PixelSet& marks) {
  const auto [first, last] = std::ranges::minmax(region);
  const auto [left, right] = std::ranges::minmax(region, {}, [&](int pixel) { return pixel % marks.width; });
  const int rows = last / marks.width - first / marks.width + 1;
  if (8 * rows > marks.height) return;
  for (int y = first / marks.width; y <= last / marks.width; ++y) {
    for (int x = greater(left % marks.width - rows, 0); x <= lesser(right % marks.width + 2 * rows, marks.width - 1);
         ++x)
      marks.members[y * marks.width + x] = 1;
  }
}

// A straight edge may stay still as the camera moves along it, so a mark needs corners. What the camera circles or
// heads for also stays nearly still, but it drifts with time and fades into its surroundings.
PixelSet marksOf(const SharedEdges& edges, int width, int height) {
  constexpr int kWindow = 3;
  // Lower limits take still parts of the scene for marks; higher ones miss faint watermarks.
  constexpr float kMinEdge = 0.04F;
  constexpr float kMinCorner = 0.05F;
  constexpr float kMinLongTermShare = 0.85F;
  constexpr int kMinCorners = 40;  // pixels
  std::vector<float> xx, xy, yy, energy, longTerm;
  const std::array fields{std::pair(&edges.xx, &xx), std::pair(&edges.xy, &xy), std::pair(&edges.yy, &yy),
                          std::pair(&edges.energy, &energy), std::pair(&edges.longTerm, &longTerm)};
  gpu::forEachTask(fields.size(), [&](size_t i) { *fields[i].second = boxMeans(*fields[i].first, width, kWindow); });
  PixelSet steady{width, height};
  for (size_t i = 0; i < xx.size(); ++i)
    steady.members[i] = lesser(xx[i] + yy[i], longTerm[i]) > greater(0.3F * energy[i], kMinEdge) ? 1 : 0;
  const auto isCorner = [&](int i) {
    const float smallerEigenvalue = (xx[i] + yy[i]) / 2 - norm(Vec2f{(xx[i] - yy[i]) / 2, xy[i]});
    return xx[i] + yy[i] > 0.5F * energy[i] && smallerEigenvalue > kMinCorner;
  };
  steady = steady.dilated(kBoundary);
  PixelSet marks{width, height};
  for (const std::vector<int>& region : steady.regions()) {
    int corners = 0;
    float excess = 0;
    for (const int pixel : region) {
      if (!isCorner(pixel)) continue;
      ++corners;
      excess += edges.longTerm[pixel] - kMinLongTermShare * edges.consecutive[pixel];
    }
    if (corners < kMinCorners) continue;
    PixelSet own{width, height};
    own.add(region);
    PixelSet ring = own.dilated(2 * kBoundary);
    std::ranges::transform(ring.members, steady.members, ring.members.begin(), std::greater());
    const bool standsAlone = edges.consecutiveCoherenceIn(ring) < 0.1;
    if (!standsAlone && (excess < 0 || edges.coherenceIn(ring) > 0.25)) continue;
    marks.add(region);
    addLineOfText(region, marks);
  }
  if (std::ranges::count(marks.members, 1) == 0) return marks;
  // The plain inside of a logo has no edges. A frame round the whole picture encloses too much to be one.
  for (const std::vector<int>& region : marks.inverted().regions()) {
    if (20 * region.size() < marks.members.size()) marks.add(region);
  }
  return marks;
}

}  // namespace

double Overlay::share() const {
  return covered.empty() ? 0
                         : static_cast<double>(std::ranges::count(covered, 1)) / static_cast<double>(covered.size());
}

PhotoMask Overlay::mask() const {
  const ImageView<const uint8_t> small{covered.data(), photoWidth >> halvings, photoHeight >> halvings};
  PhotoMask kept(Device::Cpu, photoWidth, photoHeight);
  for (int y = 0; y < photoHeight; ++y) {
    for (int x = 0; x < photoWidth; ++x) kept.view()(x, y) = small.clamped(x >> halvings, y >> halvings) != 0 ? 0 : 255;
  }
  return kept;
}

Image<Rgb> overlayThumbnailOf(const Image<Rgb>& photo) {
  const int halvings = halvingsFor(photo.width, photo.height);
  Image<Rgb> small(Device::Cpu, photo.width >> halvings, photo.height >> halvings);
  for (int y = 0; y < small.height; ++y) {
    std::vector<Vec3<int>> sums(small.width);
    for (int row = y << halvings; row < (y + 1) << halvings; ++row) {
      for (int column = 0; column < small.width << halvings; ++column) {
        const Rgb pixel = photo.view()(column, row);
        sums[column >> halvings] = sums[column >> halvings] + Vec3<int>{pixel.r, pixel.g, pixel.b};
      }
    }
    const auto mean = [&](int sum) { return static_cast<uint8_t>(sum >> (2 * halvings)); };
    for (int x = 0; x < small.width; ++x) small.view()(x, y) = {mean(sums[x].x), mean(sums[x].y), mean(sums[x].z)};
  }
  return small;
}

Overlay findMargins(Thumbnails thumbnails, int photoWidth, int photoHeight) {
  return {photoWidth, photoHeight, halvingsFor(photoWidth, photoHeight), allMarginsOf(thumbnails).members};
}

Overlay findOverlay(Thumbnails thumbnails, int photoWidth, int photoHeight) {
  // Above this the camera stands still, or nearly so, and the scene itself would pass for an overlay.
  constexpr double kMaxCoherence = 0.3;
  if (thumbnails.size() < 3) return {};
  PixelSet covered = allMarginsOf(thumbnails);
  const SharedEdges edges(thumbnails, covered);
  if (thumbnails.size() >= 5 && edges.coherenceIn(covered.inverted()) < kMaxCoherence) {
    std::ranges::transform(marksOf(edges, covered.width, covered.height).members, covered.members,
                           covered.members.begin(), std::bit_or());
  }
  return {photoWidth, photoHeight, halvingsFor(photoWidth, photoHeight), std::move(covered.members)};
}

}  // namespace resurface
