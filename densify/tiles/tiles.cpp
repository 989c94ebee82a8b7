#include "densify/tiles/tiles.h"

#include "densify/tiles/tiles_math.h"
#include "geometry/statistics.h"
#include "geometry/voting/morton_order.h"
#include "gpu/primitives/sample.h"

namespace resurface {
namespace {

constexpr size_t kPointsPerSample = 256;  // the samples of all parts must fit in memory together
constexpr size_t kSamplesPerTile = 2000;  // enough to balance the tiles; more only lengthen the sorts

// Splits the box across the axis on which the sample spreads widest. The outer tenths are ignored, as they hold strays.
void splitInto(size_t count, const Box& box, std::span<CloudSample> sample, std::vector<Box>& tiles) {
  if (count == 1 || sample.size() < count) return tiles.push_back(box);
  const auto widthAlong = [&](int axis) {
    std::vector<float> values(sample.size());
    std::ranges::transform(sample, values.begin(), [axis](const CloudSample& point) { return point.position[axis]; });
    return quantile(values, 0.9) - quantile(values, 0.1);
  };
  const std::array widths{widthAlong(0), widthAlong(1), widthAlong(2)};
  const auto axis = static_cast<int>(std::ranges::max_element(widths) - widths.begin());
  const size_t middle = sample.size() * (count / 2) / count;
  // The order is total, so every library's selection gives the same halves.
  std::ranges::nth_element(
      sample, sample.begin() + static_cast<std::ptrdiff_t>(middle), {}, [axis](const CloudSample& point) {
        return std::tuple(point.position[axis], point.position.x, point.position.y, point.position.z);
      });
  float Vec3f::*coordinate = std::array{&Vec3f::x, &Vec3f::y, &Vec3f::z}.at(axis);
  Box lower = box;
  Box upper = box;
  lower.high.*coordinate = upper.low.*coordinate = sample[middle].position[axis];
  splitInto(count / 2, lower, sample.first(middle), tiles);
  splitInto(count - count / 2, upper, sample.subspan(middle), tiles);
}

// One prefix sum serves all the parts, since a GPU's result takes a while to fetch.
PointCloud pointsAmong(Device device, std::span<const Held<PointCloud>> parts, const Box& box, float margin) {
  std::vector<size_t> firsts{0};
  for (const Held<PointCloud>& part : parts) firsts.push_back(firsts.back() + part->size());
  Buffer<uint32_t> flags(device, firsts.back());
  const auto flagging = [&](size_t i) {
    return kernels::FlagPointsAround{parts[i]->data(), box, margin, flags.data() + firsts[i]};
  };
  for (size_t i = 0; i < parts.size(); ++i) gpu::forEach(device, parts[i]->size(), flagging(i));
  PointCloud found(device, gpu::exclusiveSum(flags));
  for (size_t i = 0; i < parts.size() && !found.empty(); ++i)
    gpu::forEach(device, parts[i]->size(), kernels::CopyPointsAround{flagging(i), found.data()});
  return found;
}

}  // namespace

CloudSummary summaryOf(const PointCloud& points) {
  if (points.empty()) return {};
  CloudSummary summary{points.size(), boundsOf(points).box, {}};
  for (const Point& point : gpu::evenSample(points, points.size() / kPointsPerSample + 1))
    summary.sample.push_back({point.position, point.footprint});
  return summary;
}

Tiling planTiles(size_t partCount, const ItemSource<CloudSummary>& summaries, size_t maxPoints) {
  const size_t stride = maxPoints / (kPointsPerSample * kSamplesPerTile) + 1;
  Tiling tiling;
  std::vector<CloudSample> sample;
  std::vector<float> footprints;
  for (size_t part = 0; part < partCount; ++part) {
    const Held<CloudSummary> summary = summaries(part);
    tiling.parts.push_back({summary->bounds, 0});
    if (summary->count == 0) continue;
    tiling.parts.back().widestFootprint = std::ranges::max(summary->sample, {}, &CloudSample::footprint).footprint;
    tiling.pointCount += summary->count;
    tiling.bounds.include(summary->bounds.low);
    tiling.bounds.include(summary->bounds.high);
    for (size_t i = 0; i < summary->sample.size(); i += stride) sample.push_back(summary->sample[i]);
    // The cells follow the footprint, so the size of the tiles must not choose its sample.
    for (size_t i = 0; i < summary->sample.size(); i += 2) footprints.push_back(summary->sample[i].footprint);
  }
  if (sample.empty()) return tiling;
  tiling.footprint = median(std::move(footprints));
  splitInto((tiling.pointCount - 1) / maxPoints + 1, {}, sample, tiling.tiles);
  return tiling;
}

PointCloud pointsAround(Device device, const Tiling& tiling, const ItemSource<PointCloud>& parts, const Box& box,
                        float margin) {
  constexpr size_t kPointsAtOnce = 1000000;
  std::vector<PointCloud> found;
  std::vector<Held<PointCloud>> batch;
  size_t held = 0;
  for (size_t i = 0; i < tiling.parts.size(); ++i) {
    if (!tiling.parts[i].bounds.widened(margin * tiling.parts[i].widestFootprint).meets(box)) continue;
    held += batch.emplace_back(parts(i))->size();
    if (held < kPointsAtOnce) continue;
    found.push_back(pointsAmong(device, std::exchange(batch, {}), box, margin));
    held = 0;
  }
  found.push_back(pointsAmong(device, batch, box, margin));
  return concatenate(device, std::move(found));
}

PointCloud joinClouds(Device device, size_t partCount, const ItemSource<PointCloud>& parts) {
  std::vector<PointCloud> copies;
  for (size_t i = 0; i < partCount; ++i) copies.push_back(parts(i)->copyTo(device));
  return concatenate(device, std::move(copies));
}

}  // namespace resurface
