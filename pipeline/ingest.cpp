#include "pipeline/ingest.h"

#include <fmt/format.h>

#include <map>

#include "datasets/colmap_cameras.h"
#include "datasets/exif.h"
#include "datasets/mask_file.h"
#include "datasets/photo_file.h"
#include "gpu/digest.h"
#include "gpu/error.h"

namespace resurface {
namespace {

constexpr int kLeastSide = 32;
constexpr double kGuessedFocal = 1.1;  // times the longer side

Lens lensOf(const DatasetPhoto& entry, const LoadedPhoto& photo) {
  const int width = photo.pixels.width;
  const int height = photo.pixels.height;
  if (!entry.intrinsics) {
    const std::optional<double> focal = photo.exif.relativeFocal;
    return {Intrinsics::centred(width, height, focal.value_or(kGuessedFocal) * std::max(width, height)),
            focal ? Lens::Source::Exif : Lens::Source::Guess};
  }
  Intrinsics given = *entry.intrinsics;
  if (given.width == width && given.height == height) return {given, Lens::Source::Given};
  if (given.width != 0) return {given.resized(width, height), Lens::Source::Given};
  given.width = width;
  given.height = height;
  if (entry.isCentred) {
    given.cx = (width - 1) / 2.0;
    given.cy = (height - 1) / 2.0;
  }
  // A crop may have its principal point anywhere, but then it comes with a pose. K.txt is for whole photos.
  if (!entry.pose && (magnitude(given.cx / width - 0.5) > 0.2 || magnitude(given.cy / height - 0.5) > 0.2)) {
    throw Error(Error::Kind::BadInput,
                fmt::format("K.txt does not fit {}: its principal point ({:.0f}, {:.0f}) is far from the middle of a "
                            "{}x{} photo. Scale K with the photos, or use --ignore-calibration.",
                            entry.path.string(), given.cx, given.cy, width, height));
  }
  return {given, Lens::Source::Given};
}

std::string textOf(const Intrinsics& lens) {
  const ColmapCameraModel& model = colmapModelFor(lens);
  return fmt::format("{} {} {} {}", model.name, lens.width, lens.height, fmt::join(model.parametersOf(lens), " "));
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

LoadedPhoto loadPhoto(const DatasetPhoto& entry) {
  std::string bytes;
  try {
    bytes = readFile(entry.path);
  } catch (const Error& error) {
    return {{}, {}, error.what()};
  }
  PhotoMask mask;
  std::optional<Image<Rgb>> pixels = decodePhoto(bytes, &mask);
  if (!pixels) return {{}, {}, "it is empty, damaged or not an image; copy or export it again"};
  if (std::min(pixels->width, pixels->height) < kLeastSide) {
    return {{}, {}, fmt::format("it has only {}x{} pixels; use the full-size photo", pixels->width, pixels->height)};
  }
  // A scaled copy can use its camera; a cropped or turned one cannot.
  const Intrinsics given = entry.intrinsics.value_or(Intrinsics{});
  if (given.width != 0 && magnitude(1.0 * given.height * pixels->width / given.width - pixels->height) > 1.5) {
    return {{},
            {},
            fmt::format("it has {}x{} pixels, but its camera is for {}x{}; use the photo that the camera was found for",
                        pixels->width, pixels->height, given.width, given.height)};
  }
  if (!entry.mask.empty()) {
    const PhotoMask opaque = std::exchange(mask, readMask(entry.mask, pixels->width, pixels->height));
    for (size_t i = 0; i < opaque.pixels.size(); ++i) mask.pixels.data()[i] &= opaque.pixels.data()[i];
  }
  return {std::move(*pixels), readExif(bytes), "", std::move(mask)};
}

uint64_t digestOf(const Dataset& dataset) {
  std::vector<uint64_t> digests(dataset.photos.size());
  gpu::forEachTask(digests.size(), [&](size_t i) {
    const DatasetPhoto& photo = dataset.photos[i];
    digests[i] = digestOf(photo.name + '\n' + (photo.intrinsics ? textOf(*photo.intrinsics) : ""));
    if (photo.pose) digests[i] = digestOf(bytesOf(std::span(&*photo.pose, 1)), digests[i]);
    try {
      digests[i] = digestOf(readFile(photo.path), digests[i]);
    } catch (const Error&) {
      // ingest() reports it.
    }
  });
  uint64_t digest = digestOf(bytesOf(std::span(digests)));
  for (const SkippedFile& skipped : dataset.skipped) digest = digestOf(skipped.file + skipped.reason, digest);
  return digest;
}

uint64_t digestOfMasks(const Dataset& dataset) {
  uint64_t digest = 0;
  for (const DatasetPhoto& photo : dataset.photos) {
    if (!photo.mask.empty()) digest = digestOf(readFile(photo.mask), digestOf(photo.name, digest));
  }
  return digest;
}

PhotoSet ingest(const Dataset& dataset, PhotoPixels& pixels, StageNotes& notes, const Progress& progress) {
  std::vector<LoadedPhoto> photos(dataset.photos.size());
  gpu::forEachTask(
      photos.size(), [&](size_t i) { photos[i] = loadPhoto(dataset.photos[i]); }, progress);

  PhotoSet set;
  pixels = {};
  notes.skipped = dataset.skipped;
  std::map<std::string, uint32_t> lensOfKind;
  for (uint32_t i = 0; i < photos.size(); ++i) {
    const DatasetPhoto& entry = dataset.photos[i];
    if (!photos[i].problem.empty()) {
      notes.skipped.push_back({entry.name, photos[i].problem});
      continue;
    }
    const Lens lens = lensOf(entry, photos[i]);
    const std::string kind = textOf(lens.intrinsics) + (entry.intrinsics ? "" : photos[i].exif.cameraAndZoom);
    const auto [known, isNew] = lensOfKind.emplace(kind, set.start.lenses.size());
    if (isNew) set.start.lenses.push_back(lens);
    set.start.shots.push_back({known->second, entry.pose});
    set.names.push_back(entry.name);
    set.datasetIndices.push_back(i);
    set.ups.push_back(photos[i].exif.up);
    set.fixes.push_back(photos[i].exif.position);
    pixels.colours.push_back(std::move(photos[i].pixels));
    pixels.masks.push_back(std::move(photos[i].mask));
  }
  requireTwoPhotos(set, notes);
  notes.add("photos", set.names.size());
  notes.add("lenses", set.start.lenses.size());
  notes.summary = fmt::format("{} photos{}", set.names.size(), set.hasCameras() ? " with cameras" : "");
  return set;
}

PhotoPixels decodePhotos(const Dataset& dataset, const PhotoSet& set) {
  PhotoPixels pixels{std::vector<Image<Rgb>>(set.names.size()), std::vector<PhotoMask>(set.names.size())};
  gpu::forEachTask(set.names.size(), [&](size_t i) {
    const DatasetPhoto& entry = dataset.photos[set.datasetIndices[i]];
    LoadedPhoto photo = loadPhoto(entry);
    pixels.colours[i] = std::move(photo.pixels);
    pixels.masks[i] = std::move(photo.mask);
    const Intrinsics& lens = set.start.intrinsicsOf(i);
    if (pixels.colours[i].width != lens.width || pixels.colours[i].height != lens.height) {
      throw Error(Error::Kind::BadInput, fmt::format("{} changed during the run. Run again.", entry.path.string()));
    }
  });
  return pixels;
}

}  // namespace resurface
