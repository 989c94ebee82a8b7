#include "densify/texture/sightings.h"

#include "densify/depth/resample.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kDepthBufferSide = 1600;
constexpr size_t kMostSightings = 10;
constexpr float kMostHidden = 0.3F;  // of a face's samples
// The corners, drawn in a little, and the centre.
constexpr std::array<Vec3f, 4> kSamples{
    {{0.8F, 0.1F, 0.1F}, {0.1F, 0.8F, 0.1F}, {0.1F, 0.1F, 0.8F}, {1.0F / 3, 1.0F / 3, 1.0F / 3}}};

class OcclusionTest {
 public:
  OcclusionTest(const HostMesh& mesh, const TextureView& view)
      : mesh_(mesh),
        view_(view),
        photo_(view.photo()),
        camera_(Pinhole::of({denseIntrinsics(view.camera.intrinsics, kDepthBufferSide), view.camera.pose})),
        projected_(mesh, camera_),
        nearest_(projected_.inverseDepths()) {}

  [[nodiscard]] std::optional<Sighting> sightingOf(size_t index) const {
    const std::optional<ProjectedFace> face = projected_.face(index);
    if (!face || !(face->area() > 0) ||
        !std::ranges::all_of(face->pixels, [&](const Vec2f& at) { return isInFrame(at); }))
      return std::nullopt;
    const float hidden = hiddenShare(*face);
    if (hidden > kMostHidden) return std::nullopt;
    const std::array<Vec3f, 3> corners = mesh_.cornersOf(index);
    std::array<Vec2f, 3> inPhoto{};
    for (int k = 0; k < 3; ++k) {
      const Vec2f at = inPhoto.at(k) = view_.pixelOf(corners.at(k));
      if (at.x < 0 || at.y < 0 || at.x > static_cast<float>(photo_.pixels->width - 1) ||
          at.y > static_cast<float>(photo_.pixels->height - 1) || !isKept(photo_.mask->view(), at.x, at.y))
        return std::nullopt;
    }
    Vec3f colour{};
    for (const Vec3f& weights : kSamples) {
      const Vec2f at = blend(inPhoto, weights);
      if (!isKept(photo_.mask->view(), at.x, at.y)) return std::nullopt;
      colour += sampleColour(photo_.pixels->view(), at) / kSamples.size();
    }
    const float doubt = hidden > 0 ? 0.5F + hidden / (2 * kMostHidden) : (isBesideOutline(*face) ? 0.25F : 0);
    return Sighting{0, magnitude(ProjectedFace{inPhoto, {}}.area()), doubt, colour};
  }

 private:
  [[nodiscard]] bool isInFrame(const Vec2f& at) const {
    return at.x > -0.5F && at.y > -0.5F && at.x < static_cast<float>(camera_.width) &&
           at.y < static_cast<float>(camera_.height);
  }

  // Whether something lies nearer by more than so many footprints.
  [[nodiscard]] bool isCovered(int x, int y, float inverseDepth, float footprints) const {
    return nearest_.view().clamped(x, y) > inverseDepth * (1 + footprints / camera_.fx);
  }

  [[nodiscard]] float hiddenShare(const ProjectedFace& face) const {
    const Vec2f centre = blend(face.pixels, kSamples[3]);
    float samples = 0;
    float hidden = 0;
    forEachPixelIn(face.pixels, camera_.width, camera_.height, [&](int x, int y, const Vec3f& weights) {
      ++samples;
      hidden += isCovered(x, y, dot(weights, face.inverseDepths), 3) ? 1 : 0;
    });
    if (samples > 0) return hidden / samples;
    return isCovered(roundToInt(centre.x), roundToInt(centre.y), dot(kSamples[3], face.inverseDepths), 6) ? 1 : 0;
  }

  // The mesh's outlines are a pixel or two off, so beside one the photo may show what stands in front.
  [[nodiscard]] bool isBesideOutline(const ProjectedFace& face) const {
    constexpr int kReach = 3;
    for (int k = 0; k < 12; ++k) {
      const Vec2f& corner = face.pixels.at(k / 4);
      if (isCovered(roundToInt(corner.x) + (k % 2 * 2 - 1) * kReach,
                    roundToInt(corner.y) + (k / 2 % 2 * 2 - 1) * kReach, face.inverseDepths[k / 4], 6 * kReach))
        return true;
    }
    return false;
  }

  const HostMesh& mesh_;
  const TextureView& view_;
  HeldPhoto photo_;
  Pinhole camera_;
  ProjectedMesh projected_;
  Image<float> nearest_;
};

}  // namespace

std::vector<Vec3f> coloursOf(std::span<const PointInView> points, std::span<const TextureView> views) {
  std::vector<std::vector<uint32_t>> inViews(views.size());
  for (uint32_t i = 0; i < points.size(); ++i) inViews[points[i].view].push_back(i);
  std::vector<Vec3f> colours(points.size());
  gpu::forEachTask(views.size(), [&](size_t index) {
    if (inViews[index].empty()) return;
    const TextureView& view = views[index];
    const HeldPhoto photo = view.photo();
    for (const uint32_t i : inViews[index])
      colours[i] = view.levelled(sampleColour(photo.pixels->view(), view.pixelOf(points[i].point)));
  });
  return colours;
}

Sightings findSightings(const HostMesh& mesh, std::span<const TextureView> views) {
  using FaceSighting = std::pair<uint32_t, Sighting>;
  std::vector<std::vector<FaceSighting>> perView(views.size());
  gpu::forEachTask(views.size(), [&](size_t i) {
    const OcclusionTest test(mesh, views[i]);
    for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
      if (const std::optional<Sighting> sighting = test.sightingOf(face))
        perView[i].emplace_back(face, *sighting).second.view = i;
    }
  });
  constexpr size_t kBatch = 4096;
  Sightings sightings(mesh.faces.size());
  gpu::forEachTask(sightings.size() / kBatch + 1, [&](size_t batch) {
    const auto worthOf = [](const Sighting& sighting) { return sighting.area * (1.1F - sighting.doubt); };
    for (const std::vector<FaceSighting>& found : perView) {
      for (auto at = std::ranges::lower_bound(found, batch * kBatch, {}, &FaceSighting::first);
           at != found.end() && at->first < (batch + 1) * kBatch; ++at) {
        std::vector<Sighting>& best = sightings[at->first];
        best.insert(std::ranges::upper_bound(best, worthOf(at->second), std::greater{}, worthOf), at->second);
        if (best.size() > kMostSightings) best.pop_back();
      }
    }
  });
  return sightings;
}

void levelExposures(const Sightings& sightings, std::span<TextureView> views) {
  constexpr int kRounds = 40;
  const size_t stride = sightings.size() / (1000 * views.size()) + 1;
  const auto isSound = [](const Sighting& seen) {
    return seen.doubt == 0 && std::max({seen.colour.x, seen.colour.y, seen.colour.z}) < 250;
  };
  for (int round = 0; round < kRounds; ++round) {
    // A few faces of mid-grey hold a view that shares little.
    std::vector<Vec3d> wanted(views.size(), {500, 500, 500});
    std::vector<Vec3d> given = wanted;
    for (size_t face = 0; face < sightings.size(); face += stride) {
      const auto count = static_cast<float>(std::ranges::count_if(sightings[face], isSound));
      if (count < 2) continue;
      Vec3f mean{};
      for (const Sighting& seen : sightings[face])
        mean += isSound(seen) ? views[seen.view].levelled(seen.colour) / count : Vec3f{};
      for (const Sighting& seen : sightings[face]) {
        if (!isSound(seen)) continue;
        wanted[seen.view] += mean.as<double>();
        given[seen.view] += seen.colour.as<double>();
      }
    }
    const auto ratio = [](const Vec3d& a, const Vec3d& b) { return Vec3d{a.x / b.x, a.y / b.y, a.z / b.z}; };
    Vec3d meanGain{};
    for (size_t i = 0; i < views.size(); ++i)
      meanGain += ratio(wanted[i], given[i]) / static_cast<double>(views.size());
    for (size_t i = 0; i < views.size(); ++i) views[i].gain = ratio(ratio(wanted[i], given[i]), meanGain).as<float>();
  }
}

}  // namespace resurface
