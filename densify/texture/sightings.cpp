#include "densify/texture/sightings.h"

#include "densify/depth/resample.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kDepthBufferSide = 1600;    // a smaller buffer misses thin occluders; a larger one takes longer to draw
constexpr size_t kMostObservations = 10;  // per face; enough for a median colour, and bounds the memory
constexpr float kMostOccluded = 0.3F;     // of a face's samples; more would paint the occluder onto the face
// A face's colour is sampled at these barycentric weights: near each corner, and at the centre.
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
        zBuffer_(projected_.inverseDepths()) {}

  [[nodiscard]] std::optional<FaceObservation> observationOf(size_t index) const {
    const std::optional<ProjectedFace> face = projected_.face(index);
    if (!face || !(face->area() > 0) ||
        !std::ranges::all_of(face->pixels, [&](const Vec2f& at) { return isInFrame(at); }))
      return std::nullopt;
    const float occluded = occludedShare(*face);
    if (occluded > kMostOccluded) return std::nullopt;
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
    const float doubt = occluded > 0 ? 0.5F + occluded / (2 * kMostOccluded) : (isBesideOutline(*face) ? 0.25F : 0);
    return FaceObservation{0, magnitude(ProjectedFace{inPhoto, {}}.area()), doubt, colour};
  }

 private:
  [[nodiscard]] bool isInFrame(const Vec2f& at) const {
    return at.x > -0.5F && at.y > -0.5F && at.x < static_cast<float>(camera_.width) &&
           at.y < static_cast<float>(camera_.height);
  }

  // Returns whether something lies nearer by more than so many footprints. This depth bias keeps a face from occluding
  // itself.
  [[nodiscard]] bool isOccluded(int x, int y, float inverseDepth, float footprints) const {
    return zBuffer_.view().clamped(x, y) > inverseDepth * (1 + footprints / camera_.fx);
  }

  [[nodiscard]] float occludedShare(const ProjectedFace& face) const {
    const Vec2f centre = blend(face.pixels, kSamples[3]);
    float samples = 0;
    float occluded = 0;
    forEachPixelIn(face.pixels, camera_.width, camera_.height, [&](int x, int y, const Vec3f& weights) {
      ++samples;
      occluded += isOccluded(x, y, dot(weights, face.inverseDepths), 3) ? 1 : 0;
    });
    if (samples > 0) return occluded / samples;
    return isOccluded(roundToInt(centre.x), roundToInt(centre.y), dot(kSamples[3], face.inverseDepths), 6) ? 1 : 0;
  }

  // The mesh's outlines are a pixel or two off, so beside one the photo may show what stands in front.
  [[nodiscard]] bool isBesideOutline(const ProjectedFace& face) const {
    constexpr int kReach = 3;
    for (int k = 0; k < 12; ++k) {
      const Vec2f& corner = face.pixels.at(k / 4);
      if (isOccluded(roundToInt(corner.x) + (k % 2 * 2 - 1) * kReach,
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
  Image<float> zBuffer_;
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

FaceObservations findFaceObservations(const HostMesh& mesh, std::span<const TextureView> views) {
  using OfFace = std::pair<uint32_t, FaceObservation>;
  std::vector<std::vector<OfFace>> perView(views.size());
  gpu::forEachTask(views.size(), [&](size_t i) {
    const OcclusionTest test(mesh, views[i]);
    for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
      if (const std::optional<FaceObservation> observation = test.observationOf(face))
        perView[i].emplace_back(face, *observation).second.view = i;
    }
  });
  constexpr size_t kBatch = 4096;
  FaceObservations observations(mesh.faces.size());
  gpu::forEachTask(observations.size() / kBatch + 1, [&](size_t batch) {
    const auto worthOf = [](const FaceObservation& observation) {
      return observation.area * (1.1F - observation.doubt);
    };
    for (const std::vector<OfFace>& found : perView) {
      for (auto at = std::ranges::lower_bound(found, batch * kBatch, {}, &OfFace::first);
           at != found.end() && at->first < (batch + 1) * kBatch; ++at) {
        std::vector<FaceObservation>& best = observations[at->first];
        best.insert(std::ranges::upper_bound(best, worthOf(at->second), std::greater{}, worthOf), at->second);
        if (best.size() > kMostObservations) best.pop_back();
      }
    }
  });
  return observations;
}

void compensateGains(const FaceObservations& observations, std::span<TextureView> views) {
  // The faces' mean colours and the gains are estimated in turn. Each round carries an exposure one view farther.
  constexpr int kRounds = 40;
  const size_t stride = observations.size() / (1000 * views.size()) + 1;
  // Occluded or clipped colours say nothing about the gain.
  const auto isReliable = [](const FaceObservation& observation) {
    return observation.doubt == 0 && std::max({observation.colour.x, observation.colour.y, observation.colour.z}) < 250;
  };
  for (int round = 0; round < kRounds; ++round) {
    // A prior worth a few faces of mid-grey keeps the gain near 1 for a view that shares little.
    std::vector<Vec3d> wanted(views.size(), {500, 500, 500});
    std::vector<Vec3d> given = wanted;
    for (size_t face = 0; face < observations.size(); face += stride) {
      const auto count = static_cast<float>(std::ranges::count_if(observations[face], isReliable));
      if (count < 2) continue;
      Vec3f mean{};
      for (const FaceObservation& observation : observations[face])
        mean += isReliable(observation) ? views[observation.view].levelled(observation.colour) / count : Vec3f{};
      for (const FaceObservation& observation : observations[face]) {
        if (!isReliable(observation)) continue;
        wanted[observation.view] += mean.as<double>();
        given[observation.view] += observation.colour.as<double>();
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
