// A photo's keypoints and their descriptors.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

struct Keypoint {
  Vec2f position;
  Vec2f direction;  // unit length
  float scale;      // the sigma of the Gaussian that the detector stands for, in pixels
  float response;
};

// Descriptor values lie within this bound, so that the matcher's 16-bit sums cannot saturate.
inline constexpr int kDescriptorBound = 90;
// Descriptors are scaled to this Euclidean length. A longer one would clip more values; a shorter one rounds coarsely.
inline constexpr int kDescriptorLength = 256;

struct Features {
  // Dark blobs (positive Laplacian) come first, then light ones. Only blobs of one kind can match.
  std::vector<Keypoint> keypoints;
  uint32_t darkCount = 0;
  uint32_t dimensions = 0;
  std::vector<int8_t> descriptors;  // `dimensions` values per keypoint
  float pixelSize = 1;              // of the image that the detector saw, in pixels of the photo
};

}  // namespace resurface
