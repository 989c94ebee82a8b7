#include "pipeline/input/lenses.h"

#include <fmt/format.h>

#include "datasets/cameras/colmap_cameras.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr double kGuessedFocal = 1.1;  // times the longer side

double offCentre(const Intrinsics& lens) {
  return greater(magnitude(lens.cx / lens.width - 0.5), magnitude(lens.cy / lens.height - 0.5));
}

bool hasShapeOf(const Intrinsics& lens, int width, int height) {
  return magnitude(1.0 * lens.height * width / lens.width - height) <= 1.5;
}

}  // namespace

std::string textOf(const Intrinsics& lens) {
  const ColmapCameraModel& model = colmapModelFor(lens);
  return fmt::format("{} {} {} {}", model.name, lens.width, lens.height, fmt::join(model.parametersOf(lens), " "));
}

LensFinder::LensFinder(const Dataset& dataset, std::span<const LoadedPhoto> photos) {
  Path example;
  for (size_t i = 0; i < photos.size(); ++i) {
    const DatasetPhoto& entry = dataset.photos[i];
    if (!photos[i].problem.empty() || !entry.intrinsics || entry.pose) continue;
    for (const bool turned : {false, true}) {
      Intrinsics lens = *entry.intrinsics;
      lens.width = turned ? photos[i].pixels.height : photos[i].pixels.width;
      lens.height = turned ? photos[i].pixels.width : photos[i].pixels.height;
      if (shared_ && offCentre(lens) >= offCentre(*shared_) - (turned ? 0.05 : 0)) continue;
      shared_ = lens;
      example = entry.path;
    }
  }
  if (!shared_ || offCentre(*shared_) <= 0.2) return;
  throw Error(Error::Kind::BadInput,
              fmt::format("K.txt does not fit {}: its principal point ({:.0f}, {:.0f}) is far from the middle of a "
                          "{}x{} photo. Scale K with the photos, or use --ignore-calibration.",
                          example.string(), shared_->cx, shared_->cy, shared_->width, shared_->height));
}

Lens LensFinder::lensOf(const DatasetPhoto& entry, const LoadedPhoto& photo) const {
  const int width = photo.pixels.width;
  const int height = photo.pixels.height;
  Intrinsics given = entry.pose ? entry.intrinsics.value() : shared_.value_or(Intrinsics{});
  if (entry.pose && given.width == 0) {
    given.width = width;
    given.height = height;
    if (entry.isCentred)
      given = {width, height, given.fx, given.fy, (width - 1) / 2.0, (height - 1) / 2.0, given.distortion};
  }
  if (given.width == width && given.height == height) return {given, Lens::Source::Given};
  if (given.width != 0 && hasShapeOf(given, width, height)) return {given.resized(width, height), Lens::Source::Given};
  // Which way a photo was turned is unknown, and with it the principal point.
  std::optional<double> focal = photo.exif.relativeFocal;
  if (given.width != 0 && hasShapeOf(given, height, width)) focal = given.focal() / given.longerSide();
  return {Intrinsics::centred(width, height, focal.value_or(kGuessedFocal) * std::max(width, height)),
          focal ? Lens::Source::Exif : Lens::Source::Guess};
}

}  // namespace resurface
