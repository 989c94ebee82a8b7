// The size of a set, from which the stages estimate their memory before any of them has run.
#pragma once

#include <optional>
#include <span>

#include "pipeline/stages/config.h"

namespace resurface {

// To find the features of the largest of these photos.
size_t featureBytesFor(std::span<const Vec2<int>> sizes, const FeatureOptions& options);

struct SetSize {
  std::vector<Vec2<int>> photos;
  std::optional<double> countedPoints{};

  // With the photos shrunk to a longer side of at most `maxSize`.
  [[nodiscard]] double pixelsOfLargest(int maxSize) const;
  [[nodiscard]] double pixelsOfAll(int maxSize) const;
  // Until they are counted, an upper estimate.
  [[nodiscard]] double points(const Config& config) const;

  // For the largest photo.
  [[nodiscard]] double bytesToDecode() const;
  [[nodiscard]] double bytesOfDepthWork(int maxSize, int sources) const;
  // With their matches, their tracks and the bundle adjustment.
  [[nodiscard]] double bytesOfAllFeatures(const Config& config) const;
  [[nodiscard]] double bytesOfSparseModel(const Config& config) const;
};

}  // namespace resurface
