#include "matching/descriptors/descriptor_matching.h"

#include <numeric>

#include "geometry/solvers/epipolar_points.h"
#include "gpu/primitives/primitives.h"
#include "matching/descriptors/descriptor_matching_math.h"

namespace resurface {
namespace {

using gpu::IndexRange;
using kernels::NearestTwo;

IndexRange blobsOfSign(const MatchableFeatures& features, bool dark) {
  if (dark) return {0, features.darkCount};
  return {features.darkCount, static_cast<uint32_t>(features.positions.size())};
}

std::vector<uint32_t> indicesIn(IndexRange range) {
  std::vector<uint32_t> indices(range.end - range.begin);
  std::iota(indices.begin(), indices.end(), range.begin);
  return indices;
}

kernels::DescriptorSet setOf(const MatchableFeatures& features) {
  return {features.descriptors.data(), features.sums.data(), features.positions.data(),
          features.forwards.empty() ? nullptr : features.forwards.data()};
}

std::vector<NearestTwo> findNearest(const MatchableFeatures& queries, const std::vector<uint32_t>& indices,
                                    const MatchableFeatures& candidates, IndexRange range, const EpipolarBand& band) {
  const Device device = queries.descriptors.device();
  const Buffer<uint32_t> indicesOnDevice = upload(device, indices);
  // One thread per query would leave a GPU nearly idle, so there the candidates are split into slices too.
  const int slices = device == Device::Cuda ? 32 : 1;
  const auto sliceLength = static_cast<int>(range.end - range.begin) / slices + 1;
  Buffer<NearestTwo> nearest(device, slices * indices.size());
  const auto count = static_cast<int>(indices.size());
  const auto search = [&]<int Words>() {
    gpu::forEachLane(
        device, count, slices,
        kernels::FindNearest<Words>{setOf(queries), indicesOnDevice.data(), count, setOf(candidates),
                                    static_cast<int>(range.begin), static_cast<int>(range.end), sliceLength,
                                    band.fundamental.as<float>(), static_cast<float>(band.halfWidth), nearest.data()});
  };
  if (queries.dimensions == 64) search.operator()<16>();
  if (queries.dimensions == 128) search.operator()<32>();

  gpu::forEach(device, indices.size(), kernels::MergeSlices{nearest.data(), indices.size(), slices});
  return nearest.download(0, indices.size());
}

// The same, but sooner on a CPU: queries with neighbouring epipolar lines share a vector, so that most candidates lie
// in none of its bands.
std::vector<NearestTwo> findNearestInBand(const MatchableFeatures& queries, const std::vector<uint32_t>& indices,
                                          const MatchableFeatures& candidates, IndexRange range,
                                          const EpipolarBand& band) {
  if (band.halfWidth == 0 || queries.descriptors.device() != Device::Cpu)
    return findNearest(queries, indices, candidates, range, band);
  // The lines form a pencil, in which the ratio of two independent coefficients orders them.
  const Vec3d offset = band.fundamental.z;
  const Vec3d slope = std::ranges::max(std::array{band.fundamental.x, band.fundamental.y}, {},
                                       [&](const Vec3d& row) { return norm(cross(row, offset)); });
  std::vector<std::pair<double, uint32_t>> order;
  for (const uint32_t query : indices) {
    Vec3d point = homogeneous(queries.positions.data()[query].as<double>());
    if (!queries.forwards.empty()) point.z = queries.forwards.data()[query];
    const double ratio = dot(offset, point) / dot(slope, point);
    order.emplace_back(std::isnan(ratio) ? 0 : ratio, order.size());
  }
  std::ranges::sort(order);
  std::vector<uint32_t> sorted(order.size());
  for (size_t i = 0; i < order.size(); ++i) sorted[i] = indices[order[i].second];
  const std::vector<NearestTwo> found = findNearest(queries, sorted, candidates, range, band);
  std::vector<NearestTwo> nearest(found.size());
  for (size_t i = 0; i < order.size(); ++i) nearest[order[i].second] = found[i];
  return nearest;
}

bool passesRatioAndDistanceTests(const NearestTwo& nearest, const MatchCriteria& criteria) {
  return nearest.index >= 0 && nearest.distance < square(criteria.ratio) * nearest.runnerUpDistance &&
         nearest.distance <= square(criteria.maxDistance * kDescriptorLength);
}

}  // namespace

MatchableFeatures::MatchableFeatures(Device device, const Features& features)
    : darkCount(features.darkCount),
      dimensions(features.dimensions),
      descriptors(upload(device, features.descriptors)) {
  std::vector<Vec2<int32_t>> hostSums(features.keypoints.size());
  std::vector<Vec2f> hostPositions(features.keypoints.size());
  for (size_t i = 0; i < features.keypoints.size(); ++i) {
    hostPositions[i] = features.keypoints[i].position;
    for (const int8_t value : std::span(features.descriptors).subspan(i * dimensions, dimensions)) {
      hostSums[i] = hostSums[i] + Vec2<int32_t>{value * value, value};
    }
  }
  sums = upload(device, hostSums);
  positions = upload(device, hostPositions);
}

MatchableFeatures::MatchableFeatures(Device device, const Features& features, const Intrinsics& lens)
    : MatchableFeatures(device, features) {
  if (!lens.isDistorted()) return;
  std::vector<Vec2f> hostPositions;
  std::vector<float> hostForwards;
  for (const Keypoint& keypoint : features.keypoints) {
    const Vec3f point = epipolarPointOf(lens, keypoint.position.as<double>()).as<float>();
    hostPositions.push_back({point.x, point.y});
    hostForwards.push_back(point.z);
  }
  positions = upload(device, hostPositions);
  if (lens.isWide()) forwards = upload(device, hostForwards);
}

std::vector<Match> matchDescriptors(const MatchableFeatures& first, const MatchableFeatures& second,
                                    const MatchCriteria& criteria) {
  const EpipolarBand band = criteria.band.value_or(EpipolarBand{});
  const EpipolarBand reverseBand{band.fundamental.transposed(), band.halfWidth};
  std::vector<Match> matches;
  for (const bool dark : {true, false}) {
    const IndexRange firstRange = blobsOfSign(first, dark);
    const std::vector<uint32_t> queries = indicesIn(firstRange);
    const std::vector<NearestTwo> forward = findNearestInBand(first, queries, second, blobsOfSign(second, dark), band);

    // The mutual test. Few queries pass the ratio test, so only their partners are searched for in the first photo.
    std::vector<uint32_t> passed;
    std::vector<uint32_t> partners;
    for (size_t i = 0; i < queries.size(); ++i) {
      if (!passesRatioAndDistanceTests(forward[i], criteria)) continue;
      passed.push_back(queries[i]);
      partners.push_back(forward[i].index);
    }
    const std::vector<NearestTwo> backward = findNearestInBand(second, partners, first, firstRange, reverseBand);
    for (size_t i = 0; i < passed.size(); ++i) {
      if (backward[i].index == static_cast<int32_t>(passed[i])) matches.push_back({passed[i], partners[i]});
    }
  }
  return matches;
}

std::vector<uint32_t> nearestDescriptors(const MatchableFeatures& queries, const MatchableFeatures& candidates) {
  std::vector<uint32_t> indices;
  for (const bool dark : {true, false}) {
    for (const NearestTwo& nearest :
         findNearest(queries, indicesIn(blobsOfSign(queries, dark)), candidates, blobsOfSign(candidates, dark), {})) {
      if (nearest.index >= 0) indices.push_back(nearest.index);
    }
  }
  return indices;
}

}  // namespace resurface
