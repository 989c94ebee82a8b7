// Exact nearest neighbours among descriptors, with Lowe's ratio test and a mutual test.
#pragma once

#include <array>
#include <span>

#include "features/keypoints/features.h"
#include "geometry/model/view_graph.h"
#include "gpu/memory/buffer.h"

namespace resurface {

// One photo's features, on the device that matches them.
struct MatchableFeatures {
  MatchableFeatures() = default;
  MatchableFeatures(Device device, const Features& features);
  // For guided matching with the points of epipolar_points.h.
  MatchableFeatures(Device device, const Features& features, const Intrinsics& lens);

  uint32_t darkCount = 0;
  uint32_t dimensions = 0;  // 64 or 128
  Buffer<int8_t> descriptors;
  Buffer<Vec2<int32_t>> sums;  // per descriptor: its squared norm (x) and the sum of its values (y)
  Buffer<Vec2f> positions;
  Buffer<float> forwards{};  // the positions' z if they are bearings; empty for pixels
};

// For guided matching: a feature is a candidate only within `halfWidth` pixels of the query's epipolar line.
struct EpipolarBand {
  Mat3d fundamental;
  double halfWidth;
};

struct MatchCriteria {
  double ratio = 0.8;        // Lowe's: the nearest distance over the second nearest
  double maxDistance = 2.0;  // for descriptors scaled to length 1, so 2 is no limit
  std::optional<EpipolarBand> band;
};

// Features match only if their Laplacians have the same sign. The matches are ordered by the first photo's feature.
std::vector<Match> matchDescriptors(const MatchableFeatures& first, const MatchableFeatures& second,
                                    const MatchCriteria& criteria);

// The same for several pairs on one device. A GPU takes them in one go, which matters if they are small.
std::vector<std::vector<Match>> matchDescriptors(std::span<const std::array<const MatchableFeatures*, 2>> pairs,
                                                 const MatchCriteria& criteria);

// The index of each query's nearest candidate. A query with no candidate of its Laplacian's sign is left out.
std::vector<uint32_t> nearestDescriptors(const MatchableFeatures& queries, const MatchableFeatures& candidates);

}  // namespace resurface
