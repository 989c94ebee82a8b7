#include "pipeline/ingest.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "datasets/colmap_cameras.h"
#include "datasets/mask_file.h"
#include "datasets/photo_file.h"
#include "features/sharpness.h"
#include "gpu/digest.h"
#include "gpu/error.h"
#include "pipeline/advice.h"
#include "pipeline/lenses.h"

namespace resurface {
namespace {

constexpr int kLeastSide = 32;

bool isMirrored(int orientation) {
  return orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7;
}

template <class T>
void mirror(Image<T>& image) {
  for (int y = 0; y < image.height; ++y) std::reverse(&image.view()(0, y), &image.view()(0, y) + image.width);
}

// Of photos with equal pixels and places, the one with the shortest name stays.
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
  if (!entry.problem.empty()) return {{}, {}, entry.problem};
  LoadedPhoto photo;
  try {
    photo = decodePhoto(readFile(entry.path));
  } catch (const Error& error) {
    photo.problem = error.what();
  }
  if (!photo.problem.empty()) return photo;
  const int width = photo.pixels.width;
  const int height = photo.pixels.height;
  if (std::min(width, height) < kLeastSide)
    return {{}, {}, fmt::format("it has only {}x{} pixels; use the full-size photo", width, height)};
  // A scaled copy can use its camera; a cropped or turned one cannot.
  const Intrinsics given = entry.intrinsics.value_or(Intrinsics{});
  if (given.width != 0 && magnitude(1.0 * given.height * width / given.width - height) > 1.5) {
    return {{},
            {},
            fmt::format("it has {}x{} pixels, but its camera is for {}x{}; use the photo that the camera was found for",
                        width, height, given.width, given.height)};
  }
  // No camera takes a mirror image. Given poses were found for the pixels as they are, though.
  if (isMirrored(photo.exif.orientation) && !entry.pose) {
    mirror(photo.pixels);
    mirror(photo.mask);
    photo.exif.up.x = -photo.exif.up.x;
  }
  if (!entry.mask.empty()) {
    const PhotoMask opaque = std::exchange(photo.mask, readMask(entry.mask, width, height, photo.exif.up));
    for (size_t i = 0; i < opaque.pixels.size(); ++i) photo.mask.pixels.data()[i] &= opaque.pixels.data()[i];
  }
  return photo;
}

uint64_t digestOf(const Dataset& dataset) {
  std::vector<uint64_t> digests(dataset.photos.size());
  gpu::forEachTask(digests.size(), [&](size_t i) {
    const DatasetPhoto& photo = dataset.photos[i];
    digests[i] = digestOf(photo.name + '\n' + (photo.intrinsics ? textOf(*photo.intrinsics) : photo.problem));
    if (photo.pose) digests[i] = digestOf(bytesOf(std::span(&*photo.pose, 1)), digests[i]);
    try {
      if (photo.problem.empty()) digests[i] = digestOf(readFile(photo.path), digests[i]);
    } catch (const Error&) {
      // ingest() reports it.
    }
  });
  uint64_t digest = digestOf(bytesOf(std::span(digests)));
  for (const SkippedFile& skipped : dataset.skipped) digest = digestOf(skipped.file + skipped.reason, digest);
  return digest;
}

std::vector<Vec2<int>> sizesInHeaders(const Dataset& dataset) {
  std::vector<Vec2<int>> sizes(dataset.photos.size());
  gpu::forEachTask(sizes.size(), [&](size_t i) {
    try {
      if (dataset.photos[i].problem.empty()) sizes[i] = photoSizeOf(readFile(dataset.photos[i].path));
    } catch (const Error&) {
      // ingest() reports it.
    }
  });
  return sizes;
}

uint64_t digestOfMasks(const Dataset& dataset) {
  uint64_t digest = 0;
  for (const DatasetPhoto& photo : dataset.photos) {
    if (!photo.mask.empty()) digest = digestOf(readFile(photo.mask), digestOf(photo.name, digest));
  }
  return digest;
}

PhotoSet ingest(const DecodedPhotos& decoded, StageNotes& notes, const Progress& progress) {
  const Dataset& dataset = decoded.dataset();
  std::vector<LoadedPhoto> photos(dataset.photos.size());  // with their sizes, but no pixels
  std::vector<uint64_t> digests(photos.size());
  std::vector<double> sharpness(photos.size());
  const auto load = [&](size_t i) {
    const Held<LoadedPhoto> photo = decoded.shelf()[i];
    const Image<Rgb>& image = photo->pixels;
    photos[i] = {{image.width, image.height, {}}, photo->exif, photo->problem};
    if (!photo->problem.empty()) return;
    const Vec3d place = dataset.photos[i].pose.value_or(Pose{}).centre;
    digests[i] =
        digestOf(bytesOf(std::span(image.pixels.data(), image.pixels.size())), digestOf(bytesOf(std::span(&place, 1))));
    sharpness[i] = sharpnessOf(image);
  };
  gpu::forEachTask(photos.size(), load, progress);
  markCopies(dataset, digests, photos);
  const LensFinder lenses(dataset, photos);

  PhotoSet set;
  std::vector<double> sharpnessOfUsable;
  notes.skipped = dataset.skipped;
  std::map<std::string, uint32_t> lensOfKind;
  for (uint32_t i = 0; i < photos.size(); ++i) {
    const DatasetPhoto& entry = dataset.photos[i];
    if (!photos[i].problem.empty()) {
      notes.skipped.push_back({entry.name, photos[i].problem});
      continue;
    }
    const Lens lens = lenses.lensOf(entry, photos[i]);
    const std::string kind = textOf(lens.intrinsics) + (entry.intrinsics ? "" : photos[i].exif.cameraAndZoom);
    const auto [known, isNew] = lensOfKind.emplace(kind, set.start.lenses.size());
    if (isNew) set.start.lenses.push_back(lens);
    set.start.shots.push_back({known->second, entry.pose});
    set.names.push_back(entry.name);
    set.datasetIndices.push_back(i);
    set.ups.push_back(photos[i].exif.up);
    set.fixes.push_back(photos[i].exif.position);
    sharpnessOfUsable.push_back(sharpness[i]);
  }
  requireTwoPhotos(set, notes);
  adviseOnBlur(set.names, sharpnessOfUsable, notes);
  notes.add("sharpness", sharpnessOfUsable);
  notes.add("photos", set.names.size());
  notes.add("cameras_given", set.hasCameras() ? 1.0 : 0.0);
  notes.add("lenses", set.start.lenses.size());
  notes.summary = fmt::format("{} photos{}", set.names.size(), set.hasCameras() ? " with cameras" : "");
  return set;
}

Photos DecodedPhotos::of(const PhotoSet& set) const {
  return {set.names.size(), [this, &set](size_t i) {
            const Held<LoadedPhoto> photo = shelf_[set.datasetIndices[i]];
            const Intrinsics& lens = set.start.intrinsicsOf(i);
            if (photo->pixels.width == lens.width && photo->pixels.height == lens.height)
              return HeldPhoto{{photo, &photo->pixels}, {photo, &photo->mask}};
            throw Error(Error::Kind::BadInput, fmt::format("{} changed during the run. Run again.",
                                                           dataset_.photos[set.datasetIndices[i]].path.string()));
          }};
}

}  // namespace resurface
