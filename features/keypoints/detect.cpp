#include "features/keypoints/detect.h"

#include <algorithm>

#include "features/filters/grey.h"
#include "features/keypoints/sift.h"
#include "features/keypoints/subset.h"
#include "features/keypoints/surf.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

Features detectBlobs(const Image<uint8_t>& grey, const FeatureOptions& options) {
  if constexpr (kHasSurf) {
    if (options.kind == "surf") return detectSurf(grey, options.count);
  }
  if (options.kind == "sift") return detectSift(grey, options.count);
  throw Error(Error::Kind::BadInput, "this build has no detector \"" + options.kind + "\". Use sift.");
}

Features detectInPhoto(Device device, const Image<Rgb>& photo, const FeatureOptions& options) {
  Image<uint8_t> grey = device == photo.device() ? toGrey(photo) : toGrey(photo.copyTo(device));
  float pixelSize = 1;
  if (2 * std::max(grey.width, grey.height) <= options.maxSize) {
    grey = enlargeTwice(grey);
    pixelSize = 0.5F;
  }
  while (std::max(grey.width, grey.height) > options.maxSize) {
    grey = halve(grey);
    pixelSize *= 2;
  }
  Features features = detectBlobs(grey, options);
  features.pixelSize = pixelSize;
  const Vec2f halfPixel{0.5F, 0.5F};
  for (Keypoint& keypoint : features.keypoints) {
    keypoint.position = (keypoint.position + halfPixel) * pixelSize - halfPixel;
    keypoint.scale *= pixelSize;
  }
  return features;
}

Image<Rgb> blanked(const Image<Rgb>& photo, const PhotoMask& mask) {
  Image<Rgb> copy = photo.copyTo(Device::Cpu);
  for (size_t i = 0; i < copy.pixels.size(); ++i) {
    if (mask.pixels.data()[i] == 0) copy.pixels.data()[i] = {128, 128, 128};
  }
  return copy;
}

}  // namespace

Features detectFeatures(Device device, const Image<Rgb>& photo, const PhotoMask& mask, const FeatureOptions& options) {
  if (mask.pixels.empty() || !options.masks) return detectInPhoto(device, photo, options);
  const Features found = detectInPhoto(device, blanked(photo, mask), options);
  return subsetOf(found, keypointsClearOfBoundary(found, mask));
}

std::vector<Features> detectFeatures(Device device, std::span<const Image<Rgb>> photos, const FeatureOptions& options,
                                     const Progress& progress) {
  std::vector<Features> features(photos.size());
  gpu::forEachTask(
      photos.size(), [&](size_t i) { features[i] = detectInPhoto(device, photos[i], options); }, progress);
  return features;
}

}  // namespace resurface
