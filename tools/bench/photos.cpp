// Surfaces with no truth but the photos: renders against them.
#include <fmt/core.h>

#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "densify/depth/resample.h"
#include "densify/texture/raster.h"
#include "densify/texture/texture.h"
#include "pipeline/input/ingest.h"
#include "pipeline/stages/config.h"
#include "tools/bench/bench.h"

namespace resurface::bench {
namespace {

struct Solved {
  std::vector<Image<Rgb>> photos;
  SparseModel model;
};

Solved solve(const Path& set) {
  const Device device = devices().back();
  Solved solved;
  StageNotes notes;
  const Dataset dataset = openDataset({set, {}});
  const PhotoSet photos = ingest(DecodedPhotos(dataset), IngestOptions{}, notes, {});
  for (const uint32_t index : photos.datasetIndices) solved.photos.push_back(loadPhoto(dataset.photos[index]).pixels);
  const std::vector<Features> features = detectFeatures(device, solved.photos, {});
  const std::vector<std::optional<Vec3d>> noCentres(features.size());
  const std::vector<ViewPair> pairs = matchPairs(device, features, choosePairs(device, features, noCentres, 50), {});
  solved.model = estimateCameras(device, photos.start, {solved.photos, features, pairs, {}}, {}).model;
  return solved;
}

HostMesh meshOf(const SparseModel& model, const Photos& photos) {
  const Fusion fusion = fuse(devices().back(), estimateDepth(devices().back(), model, photos, {}), {});
  return download(reconstructSurface(voteAmongPoints(fusion.points, {}), fusion.sights, {}));
}

struct RenderScore {
  double coverage = 0;  // percent of the photo's pixels
  double error = 0;     // the mean absolute one over those, in grey levels, once a gain per channel is taken out
};

template <class Surface>
RenderScore compare(const Surface& surface, const Solved& solved, size_t photo, int side) {
  const Camera camera{denseIntrinsics(solved.model.intrinsicsOf(photo), side), solved.model.camera(photo).pose};
  const std::vector<Rgba> truth =
      undistort(solved.photos[photo], solved.model.intrinsicsOf(photo), camera.intrinsics).pixels.download();
  const std::vector<Rgba> render = renderMesh(surface, Pinhole::of(camera)).pixels.download();
  std::vector<std::pair<Vec3d, Vec3d>> covered;
  Vec3d truthSum{};
  Vec3d renderSum{};
  for (size_t i = 0; i < truth.size(); ++i) {
    if (render[i].a == 0 || truth[i].a != kUsable) continue;
    covered.emplace_back(toVector(truth[i]).as<double>(), toVector(render[i]).as<double>());
    truthSum += covered.back().first;
    renderSum += covered.back().second;
  }
  double error = 0;
  for (const auto& [wanted, found] : covered) {
    for (int k = 0; k < 3; ++k) error += magnitude(wanted[k] - found[k] * truthSum[k] / renderSum[k]) / 3;
  }
  const auto count = static_cast<double>(covered.size());
  return {100 * count / static_cast<double>(truth.size()), error / count};
}

void leaveOneOut(benchmark::State& state, const Path& set, uint32_t photo) {
  const Solved solved = solve(set);
  SparseModel others = solved.model;
  others.shots[photo].pose.reset();
  for (SparsePoint& point : others.points)
    std::erase_if(point.track, [&](const Observation& seen) { return seen.photo == photo; });
  std::erase_if(others.points, [](const SparsePoint& point) { return point.track.size() < 2; });
  HostMesh mesh = meshOf(others, solved.photos);
  const RenderScore plain = compare(mesh, solved, photo, 1600);
  const RenderScore textured =
      compare(textureMesh(std::move(mesh), others, solved.photos, {}).parts, solved, photo, 1600);
  state.counters = {{"coverage", plain.coverage}, {"error", plain.error}, {"textured_error", textured.error}};
}

void textureAgainstPhotos(benchmark::State& state, const Path& set) {
  const Solved solved = solve(set);
  const TexturedMesh parts = textureMesh(meshOf(solved.model, solved.photos), solved.model, solved.photos, {}).parts;
  std::vector<RenderScore> scores(solved.model.shots.size());
  gpu::forEachTask(scores.size(), [&](size_t photo) { scores[photo] = compare(parts, solved, photo, 3200); });
  for (const RenderScore& score : scores) {
    state.counters["coverage"] += score.coverage / static_cast<double>(scores.size());
    state.counters["error"] += score.error / static_cast<double>(scores.size());
    state.counters["worst_error"] = greater<double>(state.counters["worst_error"], score.error);
  }
}

}  // namespace

void addPhotos(const Path& data) {
  const Path set = data / "fountain-P11";
  for (const uint32_t photo : {2, 5, 8})
    addOnce(fmt::format("photos/leave_out_{}", photo),
            [=](benchmark::State& state) { leaveOneOut(state, set, photo); });
  addOnce("photos/textured", [=](benchmark::State& state) { textureAgainstPhotos(state, set); });
}

}  // namespace resurface::bench
