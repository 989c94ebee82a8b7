#include "pipeline/stages/set_size.h"

#include <climits>

#include "densify/depth/resample.h"
#include "densify/tiles/tile_jobs.h"

namespace resurface {
namespace {

// Measured, and rounded up.
constexpr double kBytesPerFeature = 300;
constexpr double kModelBytesPerFeature = 80;
constexpr double kBytesPerAdjustedPhoto = 4e5;
constexpr double kMinPixelsPerFeature = 25;
constexpr double kMaxPointsPerPixel = 0.3;

double pixelsWithin(const Vec2<int>& size, int maxSize) {
  const Intrinsics dense = denseIntrinsics(Intrinsics::centred(size.x, size.y, 1), maxSize);
  return 1.0 * dense.width * dense.height;
}

double featuresIn(std::span<const Vec2<int>> sizes, const FeatureOptions& options) {
  double features = 0;
  for (const Vec2<int>& size : sizes) features += lesser<double>(options.count, size.x / kMinPixelsPerFeature * size.y);
  return features;
}

}  // namespace

size_t featureBytesFor(std::span<const Vec2<int>> sizes, const FeatureOptions& options) {
  double maximum = 0;
  for (const Vec2<int>& size : sizes) {
    double scale = 2;
    while (scale * greater(size.x, size.y) > options.maxSize) scale /= 2;
    maximum = greater(maximum, (4 + (options.kind == "sift" ? 80 : 40) * square(scale)) * size.x * size.y);
  }
  return static_cast<size_t>(maximum);
}

double SetSize::pixelsOfLargest(int maxSize) const {
  double pixels = 0;
  for (const Vec2<int>& size : photos) pixels = greater(pixels, pixelsWithin(size, maxSize));
  return pixels;
}

double SetSize::pixelsOfAll(int maxSize) const {
  double pixels = 0;
  for (const Vec2<int>& size : photos) pixels += pixelsWithin(size, maxSize);
  return pixels;
}

double SetSize::points(const Config& config) const {
  return countedPoints.value_or(kMaxPointsPerPixel * pixelsOfAll(config.depth.maxSize));
}

// Decoding takes a copy.
double SetSize::bytesToDecode() const { return 2 * sizeof(Rgb) * pixelsOfLargest(INT_MAX); }

double SetSize::bytesOfDepthWork(int maxSize, int sources) const {
  return static_cast<double>(depthBytesFor(static_cast<size_t>(pixelsOfLargest(maxSize)), sources));
}

double SetSize::bytesOfAllFeatures(const Config& config) const {
  return kBytesPerAdjustedPhoto * static_cast<double>(photos.size()) +
         kBytesPerFeature * featuresIn(photos, config.features);
}

double SetSize::bytesOfSparseModel(const Config& config) const {
  return kModelBytesPerFeature * featuresIn(photos, config.features);
}

}  // namespace resurface
