#include "pipeline/input/ingest.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "features/photos/panorama.h"
#include "features/photos/sharpness.h"
#include "features/photos/still_background.h"
#include "geometry/statistics.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"
#include "pipeline/base/advice.h"
#include "pipeline/input/bands.h"
#include "pipeline/input/device_capture.h"
#include "pipeline/input/lenses.h"

namespace resurface {
namespace {

// Per camera. Each is decoded again if it has left memory; with too few, still parts of the scene look like an overlay.
constexpr size_t kPhotosForOverlay = 16;

// Among photos with equal pixels and camera centres, the one with the shortest name stays.
void markCopies(const Dataset& dataset, const std::vector<uint64_t>& digests, std::vector<LoadedPhoto>& photos) {
  std::vector<size_t> order(photos.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return dataset.photos[i].name.size(); });
  std::map<uint64_t, size_t> firsts;
  for (const size_t i : order) {
    if (!photos[i].problem.empty()) continue;
    const size_t first = firsts.emplace(digests[i], i).first->second;
    if (first != i) photos[i] = {{}, {}, fmt::format("it is a copy of {}, which is used", dataset.photos[first].name)};
  }
}

// Groups the usable photos by size, format, make and model, and frames also by their video.
std::map<std::string, std::vector<uint32_t>> groupByCamera(const Dataset& dataset, std::span<const LoadedPhoto> photos,
                                                           const PhotoSet& set) {
  std::map<std::string, std::vector<uint32_t>> groups;
  for (uint32_t i = 0; i < set.names.size(); ++i) {
    const LoadedPhoto& photo = photos[set.datasetIndices[i]];
    const std::string& camera = photo.exif.cameraAndZoom;
    const std::string makeAndModel = camera.substr(0, camera.find('\n', camera.find('\n') + 1));
    // A video's frames are named after it but stored in another folder, which tells them from photos.
    const Path& path = dataset.photos[set.datasetIndices[i]].path;
    const Path folder = Path(set.names[i]).parent_path();
    const bool isFrame = !folder.empty() && folder.filename() != path.parent_path().filename();
    groups[fmt::format("{} {} {} {} {}", photo.pixels.width, photo.pixels.height, lowerCaseSuffix(path), makeAndModel,
                       isFrame ? folder.string() : "")]
        .push_back(i);
  }
  return groups;
}

// Decoding guesses a 16-bit file's bit depth from its brightest sample, which amplifies a dark photo. This gives all
// photos of a camera the same gain.
void equaliseGain(std::span<const LoadedPhoto> photos, std::span<const uint32_t> group, PhotoSet& set) {
  const auto bitsOf = [&](uint32_t i) { return photos[set.datasetIndices[i]].sampleBits; };
  const int maximum = bitsOf(std::ranges::max(group, {}, bitsOf));
  for (const uint32_t i : group) set.corrections[i].surplusBits = bitsOf(i) > 8 ? maximum - bitsOf(i) : 0;
}

// Each photo gets an overlay of its own, since the subject hides another part of the background in each.
void maskStillBackground(const Photos& photos, const std::vector<uint32_t>& group, const StillBackground& background,
                         const Overlay& shared, PhotoSet& set, StageNotes& notes) {
  std::vector<Overlay> overlays(group.size(), shared);
  gpu::forEachTask(group.size(),
                   [&](size_t i) { background.addTo(overlays[i], overlayThumbnailOf(*photos[group[i]].pixels)); });
  notes.warnings.push_back(fmt::format(
      "the camera stands still in {} and {} photos like it, so what does not move in them ({:.0f}% of the first) is "
      "left out. --set ingest.mask_overlays=false keeps it.",
      set.names[group[0]], group.size() - 1, 100 * overlays[0].share()));
  for (size_t i = 0; i < group.size(); ++i) {
    set.corrections[group[i]].overlay = static_cast<int32_t>(set.overlays.size());
    set.overlays.push_back(std::move(overlays[i]));
  }
}

void maskOverlay(const DecodedPhotos& decoded, const std::vector<uint32_t>& group, PhotoSet& set, StageNotes& notes) {
  if (group.size() < 3) return;
  const std::vector<uint32_t> sample = evenSample(group, kPhotosForOverlay);
  std::vector<Image<Rgb>> thumbnails(sample.size());
  const Photos photos = decoded.of(set);
  gpu::forEachTask(sample.size(), [&](size_t i) { thumbnails[i] = overlayThumbnailOf(*photos[sample[i]].pixels); });
  const Intrinsics& lens = set.start.intrinsicsOf(group[0]);
  // Where cameras are given, their poses already say whether they moved.
  const bool hasPoses = set.hasCameras() || decoded.dataset().capture.hasDevicePoses;
  if (const auto background = hasPoses ? std::nullopt : StillBackground::of(thumbnails))
    return maskStillBackground(photos, group, *background, findMargins(thumbnails, lens.width, lens.height), set,
                               notes);
  Overlay overlay = findOverlay(thumbnails, lens.width, lens.height);
  if (overlay.share() == 0) return;
  notes.warnings.push_back(fmt::format(
      "{:.1f}% of {} and of {} photos like it is the same in all, as a margin, a timestamp or a logo is, and is left "
      "out. --set ingest.mask_overlays=false keeps it.",
      100 * overlay.share(), set.names[group[0]], group.size() - 1));
  for (const uint32_t i : group) set.corrections[i].overlay = static_cast<int32_t>(set.overlays.size());
  set.overlays.push_back(std::move(overlay));
}

void findCorrections(const DecodedPhotos& decoded, std::span<const LoadedPhoto> photos, const IngestOptions& options,
                     PhotoSet& set, StageNotes& notes) {
  set.corrections.resize(set.names.size());
  for (const auto& [camera, group] : groupByCamera(decoded.dataset(), photos, set)) {
    equaliseGain(photos, group, set);
    if (options.maskOverlays) maskOverlay(decoded, group, set, notes);
  }
  notes.add("photos_corrected",
            static_cast<size_t>(std::ranges::count_if(set.corrections, &PhotoCorrection::changesPhoto)));
}

// The median altitude is used instead, so that such a photo is still paired with its neighbours.
void fillMissingAltitudes(PhotoSet& set) {
  std::vector<double> known;
  for (size_t i = 0; i < set.fixes.size(); ++i) {
    if (set.fixes[i] && set.sensors[i].hasAltitude()) known.push_back(set.fixes[i]->altitude);
  }
  const double usual = known.empty() ? 0 : median(known);
  for (size_t i = 0; i < set.fixes.size(); ++i) {
    if (set.fixes[i] && !set.sensors[i].hasAltitude()) set.fixes[i]->altitude = usual;
  }
}

void takeGivenFix(const GivenFix& fix, Exif& exif) {
  const bool hasAltitude = !std::isnan(fix.position.altitude);
  exif.position = {fix.position.latitude, fix.position.longitude, hasAltitude ? fix.position.altitude : 0};
  exif.sensors.horizontalError = fix.accuracy.x;
  exif.sensors.heightError = hasAltitude ? fix.accuracy.y : INFINITY;
}

void requireTwoPhotos(const PhotoSet& set, const StageNotes& notes) {
  if (set.names.size() >= 2) return;
  const std::string skipped = notes.skipped.empty()
                                  ? ""
                                  : fmt::format(" ({} left out, such as {}: {})", notes.skipped.size(),
                                                notes.skipped[0].file, notes.skipped[0].reason);
  if (set.names.empty()) throw Error(Error::Kind::BadInput, fmt::format("none of the photos can be used{}.", skipped));
  throw Error(Error::Kind::NoReconstruction,
              fmt::format("{} is the only usable photo{}. Depth needs two or more: add photos of the same scene, "
                          "taken a step apart.",
                          set.names[0], skipped));
}

}  // namespace

PhotoSet ingest(const DecodedPhotos& decoded, const IngestOptions& options, StageNotes& notes,
                const Progress& progress) {
  const Dataset& dataset = decoded.dataset();
  std::vector<LoadedPhoto> photos(dataset.photos.size());  // with their sizes, but no pixels
  std::vector<uint64_t> digests(photos.size());
  std::vector<double> sharpness(photos.size());
  std::vector<uint8_t> wraps(photos.size());
  std::map<std::string, Pose> tracked;
  for (const CaptureFrame& frame : dataset.capture.frames) tracked[frame.photo] = frame.pose;
  const auto load = [&](size_t i) {
    const Held<LoadedPhoto> photo = decoded.cache()[i];
    const Image<Rgb>& image = photo->pixels;
    photos[i] = {
        {image.width, image.height, {}}, photo->exif, photo->problem, {}, photo->sampleBits, photo->isOneChannel};
    if (!photo->problem.empty()) return;
    const auto found = tracked.find(dataset.photos[i].name);
    const Vec3d centre = dataset.photos[i].pose.value_or(found == tracked.end() ? Pose{} : found->second).centre;
    digests[i] = digestOf(bytesOf(std::span(image.pixels.data(), image.pixels.size())),
                          digestOf(bytesOf(std::span(&centre, 1))));
    sharpness[i] = sharpnessOf(image);
    wraps[i] = wrapsRound(image) ? 1 : 0;
  };
  gpu::forEachTask(photos.size(), load, progress);
  markCopies(dataset, digests, photos);
  if (options.skipBands) markRepeatedBands(decoded, photos);
  settleLensKinds(options.lens, dataset, wraps, photos);
  if (options.lens != "auto" &&
      std::ranges::any_of(dataset.photos, [](const DatasetPhoto& photo) { return photo.intrinsics || photo.lens; }))
    notes.warnings.emplace_back(
        "--lens is not used where the input gives a calibration. To estimate it, add --ignore-calibration.");
  const LensFinder lenses(dataset, photos);

  PhotoSet set;
  std::vector<double> sharpnessOfUsable;
  notes.skipped = dataset.skipped;
  const std::vector<std::string> cameras = camerasOf(dataset, photos);
  std::map<std::string, uint32_t> lensOfKind;
  for (uint32_t i = 0; i < photos.size(); ++i) {
    const DatasetPhoto& entry = dataset.photos[i];
    if (!photos[i].problem.empty()) {
      notes.skipped.push_back({entry.name, photos[i].problem});
      continue;
    }
    const Lens lens = lenses.lensOf(entry, photos[i]);
    std::string kind = textOf(lens.intrinsics) + (entry.intrinsics ? "" : cameras[i]);
    if (entry.lens) kind += Path(entry.name).parent_path();  // two cameras of one make are refined apart
    const auto [known, isNew] = lensOfKind.emplace(kind, set.start.lenses.size());
    if (isNew) set.start.lenses.push_back(lens);
    set.start.shots.push_back({known->second, entry.pose});
    set.names.push_back(entry.name);
    set.datasetIndices.push_back(i);
    set.ups.push_back(photos[i].exif.up);
    if (entry.fix) takeGivenFix(*entry.fix, photos[i].exif);
    set.fixes.push_back(photos[i].exif.position);
    set.sensors.push_back(photos[i].exif.sensors);
    sharpnessOfUsable.push_back(sharpness[i]);
  }
  requireTwoPhotos(set, notes);
  fillMissingAltitudes(set);
  findCorrections(decoded, photos, options, set, notes);
  adviseOnBlur(set.names, sharpnessOfUsable, notes);
  notes.add("sharpness", sharpnessOfUsable);
  notes.add("photos", set.names.size());
  notes.add("cameras_given", set.hasCameras() ? 1.0 : 0.0);
  notes.add("lenses", set.start.lenses.size());
  notes.summary = fmt::format("{} photos{}", set.names.size(), set.hasCameras() ? " with cameras" : "");
  if (dataset.capture.hasDevicePoses) notes.summary += " with the device's poses";
  checkSensorDepths(dataset, set, notes);
  return set;
}

}  // namespace resurface
