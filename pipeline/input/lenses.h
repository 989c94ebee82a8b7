// The calibration that each photo starts from.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photos/photo_file.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// The lens as text, for use as a key: equal lenses give equal text.
std::string textOf(const Intrinsics& lens);

// Whether a photo of this size can be a scaled copy of the lens's image, whose width must not be 0.
bool hasAspectRatio(const Intrinsics& lens, int width, int height);

class LensFinder {
 public:
  // K.txt gives no image size, so it gets the size of the photos in which its principal point is most central. Throws
  // if it fits none.
  LensFinder(const Dataset& dataset, std::span<const LoadedPhoto> photos);

  [[nodiscard]] Lens lensOf(const DatasetPhoto& entry, const LoadedPhoto& photo) const;

 private:
  std::optional<Intrinsics> shared_;  // from K.txt
};

// Per photo, a text that is equal for those that seem to be from one camera at one zoom. Without tags, each folder is
// taken for a camera of its own if it has enough photos to calibrate one.
std::vector<std::string> camerasOf(const Dataset& dataset, std::span<const LoadedPhoto> photos);

// Sets the photos' Exif::isSpherical and Exif::isFisheye by `kind`, as --lens names it. For "auto", the tags stand, and
// the photos of a size are also spherical if a third of them wrap round, which `wraps` says of each.
void settleLensKinds(std::string_view kind, const Dataset& dataset, std::span<const uint8_t> wraps,
                     std::span<LoadedPhoto> photos);

}  // namespace resurface
