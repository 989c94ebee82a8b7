#include "densify/subject/silhouette.h"

#include "densify/labelling/segmentation.h"
#include "densify/subject/plain_backdrop.h"
#include "features/photos/crop.h"
#include "features/photos/overlay.h"
#include "features/photos/pixel_regions.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// Log-odds for the object, in nats. Colour can overrule the points only near the outline, where depth spills over.
constexpr float kInCore = 6;
constexpr float kWellCovered = 3;  // keeps the cut off the edges of a pattern that runs beside a faint outline
constexpr float kCovered = 1;
constexpr float kUncovered = -1;
constexpr float kSeenPast = -3;
constexpr float kMaxByColour = 4;
// Against GrabCut's smoothness, which would cut off a tail at such small odds.
constexpr float kDataWeight = 3;

// The part of a small copy of the photo that the cut works in.
struct Window : PixelBox {
  int shrink;  // pixels of the photo to one of the window

  [[nodiscard]] Vec2d fromPhoto(const Vec2d& pixel) const {
    return (pixel + Vec2d{0.5, 0.5}) * (1.0 / shrink) - Vec2d{0.5, 0.5} - corner.as<double>();
  }
};

struct Splat {
  Vec2d centre;  // in pixels of the photo
  double radius;
};

std::vector<Splat> splatsOf(std::span<const Point> points, const Camera& camera) {
  std::vector<Splat> splats;
  const Intrinsics& lens = camera.intrinsics;
  for (const Point& point : points) {
    const Vec3d position = point.position.as<double>();
    const std::optional<Vec2d> at = camera.project(position);
    if (at && at->x >= 0 && at->y >= 0 && at->x < lens.width && at->y < lens.height)
      splats.push_back({*at, point.footprint * lens.focal() / norm(position - camera.pose.centre)});
  }
  return splats;
}

PixelSet coverOf(std::span<const Splat> splats, const Window& window, int blur) {
  PixelSet cover{window.size.x, window.size.y};
  for (const Splat& splat : splats) {
    const Vec2f at = window.fromPhoto(splat.centre).as<float>();
    const auto reach = static_cast<float>(lesser(splat.radius / window.shrink / 2, 1.0 * blur));
    for (int y = greater(roundToInt(at.y - reach), 0); y <= lesser(roundToInt(at.y + reach), cover.height - 1); ++y) {
      for (int x = greater(roundToInt(at.x - reach), 0); x <= lesser(roundToInt(at.x + reach), cover.width - 1); ++x)
        cover.members[y * cover.width + x] = 1;
    }
  }
  return cover;
}

// Sets of pixels, each within the next.
struct Trimap {
  PixelSet core, inner, cover, near, reach;
  // The cover with its bays and holes. A dark or glossy part has no points, so one is empty only if its colour says so.
  PixelSet spanned;
};

// The odds against an uncovered pixel grow with its distance, so a like colour does not draw the outline far out.
std::vector<float> priorOf(const Trimap& trimap, const PixelSet& seenPast) {
  std::vector<float> prior(seenPast.members.size());
  for (size_t i = 0; i < prior.size(); ++i) {
    prior[i] = trimap.near.members[i] != 0 ? kUncovered : 2 * kUncovered;
    if (trimap.spanned.members[i] != 0) prior[i] = kCovered;
    if (trimap.inner.members[i] != 0) prior[i] = kWellCovered;
    if (seenPast.members[i] != 0) prior[i] += kSeenPast;
    if (trimap.core.members[i] != 0) prior[i] = kInCore;
    if (trimap.reach.members[i] == 0) prior[i] = -4 * kInCore;
  }
  return prior;
}

ColourModels coloursOf(const Image<Rgb>& photo, const PixelSet& object, const PixelSet& notBackground) {
  constexpr size_t kSamples = 4000;
  std::vector<Rgb> inside;
  std::vector<Rgb> outside;
  for (size_t i = 0; i < photo.pixels.size(); ++i) {
    if (object.members[i] != 0) inside.push_back(photo.pixels.data()[i]);
    if (notBackground.members[i] == 0) outside.push_back(photo.pixels.data()[i]);
  }
  return {fitColourModel(evenSample(inside, kSamples)), fitColourModel(evenSample(outside, kSamples))};
}

PixelSet cutWithPrior(const Image<Rgb>& photo, const Trimap& trimap, const std::vector<float>& prior) {
  const Lattice grid = Lattice::grid(Device::Cpu, 8, {photo.width, photo.height, 1});
  Capacities capacities = SegmentationGraph(grid, photo).capacities().copyTo(Device::Cpu);
  const auto nodeOf = [&](int pixel) { return grid.view<8>().nodeAt({pixel % photo.width, pixel / photo.width, 0}); };
  MaxFlow solver(grid);
  Flows flows;
  PixelSet object{photo.width, photo.height};
  // The first colours are those well inside and well outside; the second also those that the first cut gave.
  for (int round = 0; round < 2; ++round) {
    const ColourModels colours =
        round == 0 ? coloursOf(photo, trimap.core, trimap.near) : coloursOf(photo, object, object.dilated(2));
    for (int i = 0; i < std::ssize(prior); ++i) {
      const Vec3f colour = vectorOf(photo.pixels.data()[i]);
      const float byColour = colours.background.costOf(colour) - colours.object.costOf(colour);
      capacities.terminals.data()[nodeOf(i)] =
          roundToInt(kernels::kCostsPerNat * kDataWeight * (prior[i] + clampTo(byColour, -kMaxByColour, kMaxByColour)));
    }
    const uint8_t* isBackground = solver.cut(capacities, flows).data();
    for (int i = 0; i < std::ssize(prior); ++i) object.members[i] = isBackground[nodeOf(i)] == 0 ? 1 : 0;
  }
  PixelSet held{photo.width, photo.height};
  for (const std::vector<int>& region : object.regions()) {
    if (std::ranges::any_of(region, [&](int pixel) { return trimap.cover.members[pixel] != 0; })) held.add(region);
  }
  return held;
}

// Bilinear, and a little generous, since an outline that is too tight would carve the object.
PhotoMask enlarged(const PixelSet& object, const Window& window, int width, int height) {
  const ImageView<const uint8_t> small{object.members.data(), object.width, object.height};
  PhotoMask mask(Device::Cpu, width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec2d at = window.fromPhoto(Vec2<int>{x, y}.as<double>()) + Vec2d{2, 2};
      const Vec2<int> cell = at.as<int>();
      const bool isInWindow = at.x > 0 && at.y > 0 && cell.x < small.width + 3 && cell.y < small.height + 3;
      double sum = 0;
      for (int k = 0; k < 4 && isInWindow; ++k) {
        const Vec2<int> step{k % 2, k / 2};
        sum += small.clamped(cell.x - 2 + step.x, cell.y - 2 + step.y) * magnitude(cell.x + 1 - step.x - at.x) *
               magnitude(cell.y + 1 - step.y - at.y);
      }
      mask.view()(x, y) = sum > 0.2 ? 255 : 0;
    }
  }
  return mask;
}

// The object's points in a small copy of the part of a photo around them.
struct Projection {
  Window window;
  Image<Rgb> photo;
  int blur;  // how exact the points are, in its pixels
  PixelSet cover;
};

// How far a part that has no points may reach, in multiples of the blur.
constexpr int kReach = 14;

std::optional<Projection> projectionOf(std::span<const Point> object, const Image<Rgb>& photo, const Camera& camera) {
  constexpr size_t kMinSplats = 50;
  const std::vector<Splat> splats = splatsOf(object, camera);
  if (splats.size() < kMinSplats) return std::nullopt;
  const Image<Rgb> small = overlayThumbnailOf(photo);
  const int shrink = photo.width / small.width;
  const int blur = greater(greater(small.width, small.height) / 250, 1);
  const PixelSet whole = coverOf(splats, {{{0, 0}, {small.width, small.height}}, shrink}, blur);
  const std::optional<PixelBox> box = boxAround({whole.members.data(), whole.width, whole.height}, (kReach + 2) * blur);
  if (!box) return std::nullopt;
  const Window window{*box, shrink};
  return Projection{window, cropped(small, window), blur, coverOf(splats, window, blur).closed(blur)};
}

}  // namespace

std::vector<uint32_t> pointsOnBackdrop(const Image<Rgb>& photo, const Camera& camera, std::span<const Point> object) {
  const std::optional<Projection> projection = projectionOf(object, photo, camera);
  if (!projection) return {};
  const auto& [window, part, blur, cover] = *projection;
  const PixelSet backdrop = findPlainBackdrop(part, cover, cover.eroded(3 * blur));
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < object.size(); ++i) {
    const std::optional<Vec2d> pixel = camera.project(object[i].position.as<double>());
    if (!pixel) continue;
    const Vec2d at = window.fromPhoto(*pixel) + Vec2d{0.5, 0.5};
    if (at.x >= 0 && at.y >= 0 && at.x < part.width && at.y < part.height &&
        backdrop.members[at.as<int>().y * part.width + at.as<int>().x] != 0)
      found.push_back(i);
  }
  return found;
}

PhotoMask cutSilhouette(const Image<Rgb>& photo, const Camera& camera, std::span<const Point> object,
                        std::span<const Point> surroundings) {
  const std::optional<Projection> projection = projectionOf(object, photo, camera);
  if (!projection) return {};
  const auto& [window, part, blur, cover] = *projection;
  Trimap trimap{cover.eroded(3 * blur),  cover.eroded(blur),           cover,
                cover.dilated(2 * blur), cover.dilated(kReach * blur), cover.closed(kReach / 2 * blur)};
  if (std::ranges::count(trimap.core.members, 1) < std::ranges::count(cover.members, 1) / 10)
    trimap.core = trimap.inner;
  const std::vector<float> prior = priorOf(trimap, coverOf(splatsOf(surroundings, camera), window, blur));
  return enlarged(cutWithPrior(part, trimap, prior), window, photo.width, photo.height);
}

}  // namespace resurface
