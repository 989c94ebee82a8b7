#include "matching/pair_choice.h"

#include <algorithm>
#include <array>
#include <set>

#include "matching/retrieval.h"

namespace resurface {
namespace {

constexpr size_t kByLooks = 10;
constexpr size_t kByPlace = 6;
// The longer steps give frames taken close together some baseline.
constexpr std::array<uint32_t, 5> kStepsInOrder{1, 2, 4, 8, 16};

std::vector<uint32_t> nearestByPlace(std::span<const std::optional<Vec3d>> places, uint32_t photo) {
  std::vector<std::pair<double, uint32_t>> distances;
  for (uint32_t other = 0; other < places.size() && places[photo]; ++other) {
    if (other != photo && places[other]) distances.emplace_back(norm(*places[other] - *places[photo]), other);
  }
  std::vector<uint32_t> nearest(std::min(kByPlace, distances.size()));
  std::ranges::partial_sort(distances, distances.begin() + std::ssize(nearest));
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = distances[i].second;
  return nearest;
}

}  // namespace

std::vector<PhotoPair> choosePairs(Device device, std::span<const Features> features,
                                   std::span<const std::optional<Vec3d>> places, int exhaustiveUpTo) {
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
    const std::vector<std::vector<uint32_t>> alike = findSimilarPhotos(device, features, kByLooks);
    for (uint32_t photo = 0; photo < count; ++photo) {
      for (const uint32_t other : alike[photo]) add(photo, other);
      for (const uint32_t step : kStepsInOrder) add(photo, photo + step);
      for (const uint32_t other : nearestByPlace(places, photo)) add(photo, other);
    }
  }
  return {pairs.begin(), pairs.end()};
}

}  // namespace resurface
