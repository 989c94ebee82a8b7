#include "matching/pairs/pair_choice.h"

#include <algorithm>
#include <array>
#include <set>

#include "matching/descriptors/retrieval.h"

namespace resurface {
namespace {

// Per photo. Matching time grows with these counts; with too few, loops stay open or the view graph falls apart.
constexpr size_t kRetrievedPartners = 10;
constexpr size_t kSpatialPartners = 6;
// The longer steps give frames taken close together some baseline.
constexpr std::array<uint32_t, 5> kSequentialSteps{1, 2, 4, 8, 16};

std::vector<uint32_t> spatialNeighbours(std::span<const std::optional<Vec3d>> positions, uint32_t photo) {
  std::vector<std::pair<double, uint32_t>> distances;
  for (uint32_t other = 0; other < positions.size() && positions[photo]; ++other) {
    if (other != photo && positions[other]) distances.emplace_back(norm(*positions[other] - *positions[photo]), other);
  }
  std::vector<uint32_t> nearest(std::min(kSpatialPartners, distances.size()));
  std::ranges::partial_sort(distances, distances.begin() + std::ssize(nearest));
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = distances[i].second;
  return nearest;
}

}  // namespace

std::vector<PhotoPair> choosePairs(Device device, std::span<const Features> features,
                                   std::span<const std::optional<Vec3d>> positions, int exhaustiveUpTo) {
  const auto count = static_cast<uint32_t>(features.size());
  std::set<PhotoPair> pairs;
  const auto add = [&](uint32_t a, uint32_t b) {
    if (b < count) pairs.emplace(std::min(a, b), std::max(a, b));
  };
  if (std::ssize(features) <= exhaustiveUpTo) {
    for (uint32_t photo = 0; photo < count; ++photo) {
      for (uint32_t other = 0; other < photo; ++other) add(photo, other);
    }
  } else {
    const std::vector<std::vector<uint32_t>> retrieved = findSimilarPhotos(device, features, kRetrievedPartners);
    for (uint32_t photo = 0; photo < count; ++photo) {
      for (const uint32_t other : retrieved[photo]) add(photo, other);
      for (const uint32_t step : kSequentialSteps) add(photo, photo + step);
      for (const uint32_t other : spatialNeighbours(positions, photo)) add(photo, other);
    }
  }
  return {pairs.begin(), pairs.end()};
}

}  // namespace resurface
