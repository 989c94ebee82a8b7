// Exact nearest neighbours among descriptors, with Lowe's ratio test and a mutual test.
#pragma once

#include "features/keypoints/features.h"
#include "geometry/model/view_graph.h"
#include "gpu/memory/buffer.h"

namespace resurface {

// One photo's features, on the device that matches them.
struct MatchableFeatures {
  MatchableFeatures() = default;
  MatchableFeatures(Device device, const Features& features);

  uint32_t darkCount = 0;
  uint32_t dimensions = 0;  // 64 or 128
  Buffer<int8_t> descriptors;
  Buffer<Vec2<int32_t>> sums;  // of each descriptor's squares (x) and values (y)
  Buffer<Vec2f> positions;
};

// Only features within `halfWidth` pixels of each other's epipolar lines compete.
struct EpipolarBand {
  Mat3d fundamental;
  double halfWidth;
};

struct MatchCriteria {
  double ratio = 0.8;        // of the nearest distance to the second nearest
  double maxDistance = 2.0;  // between descriptors of length 1
  std::optional<EpipolarBand> band;
};

// Ordered by the first photo's feature.
std::vector<Match> matchDescriptors(const MatchableFeatures& first, const MatchableFeatures& second,
                                    const MatchCriteria& criteria);

// The nearest candidate of each query that has any of its kind.
std::vector<uint32_t> nearestDescriptors(const MatchableFeatures& queries, const MatchableFeatures& candidates);

}  // namespace resurface
