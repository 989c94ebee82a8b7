#include "matching/tracks/patch_alignment.h"

#include <algorithm>
#include <map>

#include "gpu/launch/device.h"
#include "gpu/launch/tasks.h"
#include "matching/tracks/lucas_kanade.h"

namespace resurface {
namespace {

// In pixels. Without this floor, a patch that fits by luck would outweigh all others in bundle adjustment.
constexpr double kMinUncertainty = 0.1;
// In the keypoint's uncertainties. A patch that moved further has probably locked onto other texture.
constexpr float kMaxShift = 4;

// The view nearest to the mean direction differs least from the others.
const Observation& mostCentralView(const SparseModel& model, const SparsePoint& point) {
  const auto towards = [&](const Observation& seen) {
    return normalized(model.camera(seen.photo).pose.centre - point.position);
  };
  Vec3d mean{};
  for (const Observation& seen : point.track) mean += towards(seen);
  return *std::ranges::max_element(point.track, {}, [&](const Observation& seen) { return dot(towards(seen), mean); });
}

// The first guess of the warp: the reference patch as the other camera sees it, if the surface faces both equally.
std::optional<PatchWarp> predictWarp(const Camera& reference, const PatchWarp& patch, const Camera& other,
                                     const Vec3d& position) {
  const Vec3d normal = normalized(reference.pose.centre - position) + normalized(other.pose.centre - position);
  const auto transfer = [&](const Vec2d& pixel) {
    const Vec3d ray = reference.unproject(pixel);
    return other.project(reference.pose.centre +
                         ray * (dot(position - reference.pose.centre, normal) / dot(ray, normal)));
  };
  const auto centre = transfer(patch.centre);
  const auto right = transfer(patch.centre + patch.right);
  const auto down = transfer(patch.centre + patch.down);
  if (!centre || !right || !down) return std::nullopt;
  return PatchWarp{*centre, *right - *centre, *down - *centre};
}

// One track while its observations are aligned, photo by photo.
struct TrackAlignment {
  const SparsePoint* point;
  const Observation* reference;
  PatchWarp patch;
  std::optional<PatchTemplate> patchTemplate;
  Track aligned{};

  void add(const SparseModel& model, const Observation& seen, const Image<uint8_t>& photo) {
    std::optional<PatchWarp> warp =
        predictWarp(model.camera(reference->photo), patch, model.camera(seen.photo), point->position);
    if (!warp) return;
    const std::optional<double> standardError = patchTemplate->align(photo, *warp);
    if (!standardError || norm(warp->centre - seen.pixel.as<double>()) > kMaxShift * seen.uncertainty) return;
    aligned.push_back({seen.photo, warp->centre.as<float>(), seen.scale,
                       static_cast<float>(kMinUncertainty + *standardError * patch.right.x)});
  }

  Track finish() {
    if (aligned.empty()) return {};
    // The reference defines the track's point, so it is at least as certain as the best observation aligned to it.
    const float minimum = std::ranges::min(aligned, {}, &Observation::uncertainty).uncertainty;
    aligned.push_back(
        {reference->photo, reference->pixel, reference->scale, std::min(reference->uncertainty, minimum)});
    std::ranges::sort(aligned, {}, &Observation::photo);
    return std::move(aligned);
  }
};

// Aligns a batch of points that share their reference photo. Only one photo is held at a time.
void alignBatch(const SparseModel& model, const ItemSource<Image<uint8_t>>& photos, std::span<const uint32_t> batch,
                std::span<const Observation* const> references, std::vector<Track>& tracks) {
  std::vector<TrackAlignment> alignments;
  alignments.reserve(batch.size());
  std::map<uint32_t, std::vector<std::pair<TrackAlignment*, const Observation*>>> observationsByPhoto;
  Held<Image<uint8_t>> photo = photos(references[batch[0]]->photo);
  for (const uint32_t i : batch) {
    // A large blob has its texture at a coarser scale. Samples are not low-pass filtered, so wider spacing would alias.
    const double spacing = clampTo(references[i]->scale / 3.0, 1.0, 2.0);
    const PatchWarp patch{references[i]->pixel.as<double>(), {spacing, 0}, {0, spacing}};
    alignments.push_back({&model.points[i], references[i], patch, PatchTemplate::extract(*photo, patch)});
    for (const Observation& seen : model.points[i].track) {
      if (alignments.back().patchTemplate && &seen != references[i])
        observationsByPhoto[seen.photo].emplace_back(&alignments.back(), &seen);
    }
  }
  for (const auto& [index, observations] : observationsByPhoto) {
    photo = photos(index);
    for (const auto& [alignment, seen] : observations) alignment->add(model, *seen, *photo);
  }
  for (size_t k = 0; k < batch.size(); ++k) tracks[batch[k]] = alignments[k].finish();
}

}  // namespace

std::vector<Track> alignTracks(const SparseModel& model, const ItemSource<Image<uint8_t>>& photos,
                               const Progress& progress) {
  // A batch holds a template per point, and fetches each photo once. Smaller batches fetch the photos more often.
  constexpr size_t kBatch = 100;
  const std::vector<const Observation*> references = gpu::collect<const Observation*>(
      model.points.size(), [&](size_t i, auto& all) { all.push_back(&mostCentralView(model, model.points[i])); });
  std::vector<std::vector<uint32_t>> pointsOfPhotos(model.shots.size());
  for (uint32_t i = 0; i < references.size(); ++i) pointsOfPhotos[references[i]->photo].push_back(i);
  std::vector<std::span<const uint32_t>> batches;
  // Threads that run at once get different photos, so that they do not all wait for one to be decoded.
  const size_t threads = gpu::threadCount();
  for (size_t group = 0; group < pointsOfPhotos.size(); group += threads) {
    const auto lists = std::span(pointsOfPhotos).subspan(group, std::min(threads, pointsOfPhotos.size() - group));
    const size_t longest = std::ranges::max_element(lists, {}, &std::vector<uint32_t>::size)->size();
    for (size_t first = 0; first < longest; first += kBatch) {
      for (const std::span<const uint32_t> points : lists) {
        if (first < points.size()) batches.push_back(points.subspan(first, std::min(kBatch, points.size() - first)));
      }
    }
  }
  std::vector<Track> tracks(model.points.size());
  gpu::forEachTask(
      batches.size(), [&](size_t i) { alignBatch(model, photos, batches[i], references, tracks); }, progress);
  std::erase_if(tracks, [](const Track& track) { return track.empty(); });
  return tracks;
}

}  // namespace resurface
