#include "matching/descriptors/descriptor_matching.h"

#include <numeric>
#include <utility>

#include "geometry/solvers/epipolar_points.h"
#include "gpu/launch/host_loop.h"
#include "matching/descriptors/descriptor_matching_math.h"

namespace resurface {
namespace {

using kernels::DescriptorSearch;
using kernels::NearestTwo;

kernels::DescriptorSet setOf(const MatchableFeatures& features) {
  return {features.descriptors.data(), features.sums.data(), features.positions.data(),
          features.forwards.empty() ? nullptr : features.forwards.data()};
}

DescriptorSearch searchOf(const MatchableFeatures& queries, const MatchableFeatures& candidates, bool dark,
                          const EpipolarBand& band) {
  const auto firstOf = [&](const MatchableFeatures& set) { return static_cast<int>(dark ? 0 : set.darkCount); };
  const auto endOf = [&](const MatchableFeatures& set) {
    return static_cast<int>(dark ? set.darkCount : set.positions.size());
  };
  return {setOf(queries),
          firstOf(queries),
          endOf(queries),
          setOf(candidates),
          firstOf(candidates),
          endOf(candidates),
          band.fundamental.as<float>(),
          static_cast<float>(band.halfWidth)};
}

std::vector<uint32_t> queriesOf(const DescriptorSearch& search) {
  std::vector<uint32_t> indices(search.endQuery - search.firstQuery);
  std::iota(indices.begin(), indices.end(), search.firstQuery);
  return indices;
}

bool hasVnni() {
#ifdef __aarch64__
  return false;
#else
  return __builtin_cpu_supports("avx512vnni");
#endif
}

template <int Words, bool HasVnni>
std::vector<NearestTwo> searchInLanes(const DescriptorSearch& search, const std::vector<uint32_t>& queries) {
  using Kernel = kernels::FindNearest<Words, HasVnni>;
  std::vector<NearestTwo> nearest(queries.size());
  const Kernel kernel{search, queries.data(), static_cast<int>(queries.size()), nearest.data()};
  auto* run = RS_FOR_THIS_PROCESSOR(gpu::detail::runLanes, Kernel);
  gpu::detail::forEachRange(queries.size(), 256, [&](size_t begin, size_t end) {
    run(static_cast<int>(begin), static_cast<int>(end), 0, kernel);
  });
  return nearest;
}

// Queries with neighbouring epipolar lines share a vector, so that most candidates lie in none of its bands.
std::vector<NearestTwo> findNearestOnCpu(const DescriptorSearch& search, uint32_t dimensions,
                                         const std::vector<uint32_t>& queries) {
  const auto find = dimensions == 64 ? (hasVnni() ? searchInLanes<16, true> : searchInLanes<16, false>)
                                     : (hasVnni() ? searchInLanes<32, true> : searchInLanes<32, false>);
  if (search.halfWidth == 0) return find(search, queries);
  // The lines form a pencil, in which the ratio of two independent coefficients orders them.
  const Mat3d fundamental = search.fundamental.as<double>();
  const Vec3d offset = fundamental.z;
  const Vec3d slope = std::ranges::max(std::array{fundamental.x, fundamental.y}, {},
                                       [&](const Vec3d& row) { return norm(cross(row, offset)); });
  std::vector<std::pair<double, uint32_t>> order;
  for (const uint32_t query : queries) {
    Vec3d point = homogeneous(search.queries.positions[query].as<double>());
    if (search.queries.forwards != nullptr) point.z = search.queries.forwards[query];
    const double ratio = dot(offset, point) / dot(slope, point);
    order.emplace_back(std::isnan(ratio) ? 0 : ratio, order.size());
  }
  std::ranges::sort(order);
  std::vector<uint32_t> sorted(order.size());
  for (size_t i = 0; i < order.size(); ++i) sorted[i] = queries[order[i].second];
  const std::vector<NearestTwo> found = find(search, sorted);
  std::vector<NearestTwo> nearest(found.size());
  for (size_t i = 0; i < order.size(); ++i) nearest[order[i].second] = found[i];
  return nearest;
}

// The results of all queries, one search after another.
std::vector<NearestTwo> findNearest(Device device, std::span<const DescriptorSearch> searches, uint32_t dimensions) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) {
      size_t count = 0;
      for (const DescriptorSearch& search : searches) count += search.endQuery - search.firstQuery;
      Buffer<NearestTwo> nearest(device, count);
      kernels::findNearestOnGpu(searches, dimensions, nearest.data());
      return nearest.download();
    }
  }
  std::vector<NearestTwo> nearest;
  for (const DescriptorSearch& search : searches)
    std::ranges::copy(findNearestOnCpu(search, dimensions, queriesOf(search)), std::back_inserter(nearest));
  return nearest;
}

EpipolarBand reversed(const EpipolarBand& band) { return {band.fundamental.transposed(), band.halfWidth}; }

bool passesRatioAndDistanceTests(const NearestTwo& nearest, const MatchCriteria& criteria) {
  return nearest.index >= 0 && nearest.distance < square(criteria.ratio) * nearest.runnerUpDistance &&
         nearest.distance <= square(criteria.maxDistance * kDescriptorLength);
}

// Few queries pass the ratio test, so only their partners are searched for in the first photo.
std::vector<Match> matchOnCpu(const MatchableFeatures& first, const MatchableFeatures& second,
                              const MatchCriteria& criteria) {
  const EpipolarBand band = criteria.band.value_or(EpipolarBand{});
  std::vector<Match> matches;
  for (const bool dark : {true, false}) {
    const DescriptorSearch search = searchOf(first, second, dark, band);
    const std::vector<uint32_t> queries = queriesOf(search);
    const std::vector<NearestTwo> forward = findNearestOnCpu(search, first.dimensions, queries);
    std::vector<uint32_t> passed;
    std::vector<uint32_t> partners;
    for (size_t i = 0; i < queries.size(); ++i) {
      if (!passesRatioAndDistanceTests(forward[i], criteria)) continue;
      passed.push_back(queries[i]);
      partners.push_back(forward[i].index);
    }
    const std::vector<NearestTwo> backward =
        findNearestOnCpu(searchOf(second, first, dark, reversed(band)), first.dimensions, partners);
    for (size_t i = 0; i < passed.size(); ++i) {
      if (backward[i].index == static_cast<int32_t>(passed[i])) matches.push_back({passed[i], partners[i]});
    }
  }
  return matches;
}

// A second wait for the GPU would take longer than searching both ways for every feature.
std::vector<std::vector<Match>> matchOnGpu(std::span<const std::array<const MatchableFeatures*, 2>> pairs,
                                           const MatchCriteria& criteria) {
  const EpipolarBand band = criteria.band.value_or(EpipolarBand{});
  std::vector<DescriptorSearch> searches;
  uint32_t dimensions = 0;
  for (const auto& [first, second] : pairs) {
    dimensions = greater(dimensions, first->dimensions);
    for (const bool dark : {true, false}) searches.push_back(searchOf(*first, *second, dark, band));
    for (const bool dark : {true, false}) searches.push_back(searchOf(*second, *first, dark, reversed(band)));
  }
  const std::vector<NearestTwo> nearest = findNearest(Device::Cuda, searches, dimensions);
  std::vector<std::vector<Match>> matches;
  const NearestTwo* forward = nearest.data();
  for (const auto& [first, second] : pairs) {
    const NearestTwo* backward = forward + first->positions.size();
    std::vector<Match>& mutual = matches.emplace_back();
    for (uint32_t i = 0; i < first->positions.size(); ++i) {
      if (passesRatioAndDistanceTests(forward[i], criteria) && std::cmp_equal(backward[forward[i].index].index, i))
        mutual.push_back({i, static_cast<uint32_t>(forward[i].index)});
    }
    forward = backward + second->positions.size();
  }
  return matches;
}

}  // namespace

MatchableFeatures::MatchableFeatures(Device device, const Features& features)
    : MatchableFeatures(device, features, Intrinsics{}) {}

MatchableFeatures::MatchableFeatures(Device device, const Features& features, const Intrinsics& lens)
    : darkCount(features.darkCount),
      dimensions(features.dimensions),
      descriptors(upload(device, features.descriptors)) {
  std::vector<Vec2<int32_t>> hostSums(features.keypoints.size());
  gpu::forEachOnHost(hostSums.size(), hostSums.size() + 1, [&](size_t i) {
    int32_t squares = 0;
    int32_t sum = 0;
    for (const int8_t value : std::span(features.descriptors).subspan(i * dimensions, dimensions)) {
      squares += value * value;
      sum += value;
    }
    hostSums[i] = {squares, sum};
  });
  sums = upload(device, hostSums);
  const bool isDistorted = lens.isDistorted();
  std::vector<Vec2f> hostPositions;
  std::vector<float> hostForwards;
  for (const Keypoint& keypoint : features.keypoints) {
    const Vec3f point = isDistorted ? epipolarPointOf(lens, keypoint.position.as<double>()).as<float>()
                                    : homogeneous(keypoint.position);
    hostPositions.push_back({point.x, point.y});
    hostForwards.push_back(point.z);
  }
  positions = upload(device, hostPositions);
  if (lens.isWide()) forwards = upload(device, hostForwards);
}

std::vector<Match> matchDescriptors(const MatchableFeatures& first, const MatchableFeatures& second,
                                    const MatchCriteria& criteria) {
  const std::array pair{&first, &second};
  return std::move(matchDescriptors({&pair, 1}, criteria)[0]);
}

std::vector<std::vector<Match>> matchDescriptors(std::span<const std::array<const MatchableFeatures*, 2>> pairs,
                                                 const MatchCriteria& criteria) {
  if (!pairs.empty() && pairs[0][0]->descriptors.device() == Device::Cuda) return matchOnGpu(pairs, criteria);
  std::vector<std::vector<Match>> matches;
  for (const auto& [first, second] : pairs) matches.push_back(matchOnCpu(*first, *second, criteria));
  return matches;
}

std::vector<uint32_t> nearestDescriptors(const MatchableFeatures& queries, const MatchableFeatures& candidates) {
  const std::array searches{searchOf(queries, candidates, true, {}), searchOf(queries, candidates, false, {})};
  std::vector<uint32_t> indices;
  for (const NearestTwo& nearest : findNearest(queries.descriptors.device(), searches, queries.dimensions)) {
    if (nearest.index >= 0) indices.push_back(nearest.index);
  }
  return indices;
}

}  // namespace resurface
