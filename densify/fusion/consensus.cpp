#include "densify/fusion/consensus.h"

#include <algorithm>

#include "densify/fusion/consensus_math.h"
#include "geometry/statistics.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"
#include "gpu/primitives/sample.h"

namespace resurface {
namespace {

constexpr int kSquaresAlong = 96;         // on the longer side; more take memory, and fewer miss small movements
constexpr size_t kSampleCount = 797;      // a prime, so that samples do not line up in columns
constexpr int kMinShared = 60;            // samples; with fewer, a pair's conflict ratio is mostly chance
constexpr float kDepthTolerance = 0.01F;  // of the depth; twice the uncertainty that a thumbnail admits
// Two views conflict above this ratio of free-space violations. If it is lower, stray depths make conflicts; if it is
// higher, small moving objects go unnoticed.
constexpr float kMinConflict = 0.04F;
constexpr int kMinRivals = 3;      // fewer conflicting views are no majority
constexpr size_t kMaxRivals = 64;  // bounds the time of yieldToRivals

int squareSideOf(const Pinhole& camera) { return (greater(camera.width, camera.height) - 1) / kSquaresAlong + 1; }

// Returns the world point at the middle of a square and of its depth range.
Vec3f pointOfSquare(const DepthThumbnail& view, int index) {
  const auto side = static_cast<float>(squareSideOf(view.camera));
  const Vec2f at = Vec2<int>{index % view.ranges.width, index / view.ranges.width}.as<float>() * side +
                   Vec2f{side - 1, side - 1} * 0.5F;
  const DepthRange& range = view.ranges.pixels.data()[index];
  return view.camera.centre +
         view.camera.rotation.transposed() * view.camera.localRay(at.x, at.y) * ((range.nearest + range.farthest) / 2);
}

// Returns the view's depth range at a point's pixel, divided by the point's own depth; both 0 if it has none.
RS_SHARED DepthRange rangeAround(const DepthThumbnail& view, const Vec3f& point) {
  const Vec3f local = view.camera.toCamera(point);
  const auto seen = view.camera.nearestPixel<gpu::OneLane>(local);
  if (!seen.inside) return {};
  const Vec2<int> at =
      (Vec2f{seen.x + 0.5F, seen.y + 0.5F} * (1 / static_cast<float>(squareSideOf(view.camera)))).as<int>();
  const DepthRange& range = view.ranges.view()(at.x, at.y);
  return {range.nearest / local.z, range.farthest / local.z};
}

// Samples a view's surface. Squares with a wide depth range hold two surfaces, and are left out.
std::vector<Vec3f> samplesOf(const DepthThumbnail& view) {
  std::vector<Vec3f> points;
  for (int i = 0; i < view.ranges.width * view.ranges.height; ++i) {
    const DepthRange& range = view.ranges.pixels.data()[i];
    if (range.farthest < range.nearest * (1 + 3 * kDepthTolerance)) points.push_back(pointOfSquare(view, i));
  }
  return evenSample(points, kSampleCount);
}

struct Overlap {
  uint32_t other;
  float conflict;  // of the samples that the two views share, the part that one of them sees through
};

// With the earlier views only, since the measure is symmetric.
std::vector<Overlap> overlapsOf(size_t view, std::span<const Held<DepthThumbnail>> views,
                                std::span<const std::vector<Vec3f>> samples) {
  std::vector<Overlap> overlaps;
  for (uint32_t other = 0; other < view; ++other) {
    int shared = 0;
    int violations = 0;
    const auto compare = [&](size_t stride) {
      shared = violations = 0;
      for (const auto& [from, to] : {std::pair<size_t, size_t>{view, other}, {other, view}}) {
        for (size_t i = 0; i < samples[from].size(); i += stride) {
          const DepthRange range = rangeAround(*views[to], samples[from][i]);
          shared += range.farthest > 1 - kDepthTolerance ? 1 : 0;
          violations += range.nearest > 1 + kDepthTolerance ? 1 : 0;
        }
      }
      return shared;
    };
    // In a large set most pairs share nothing, which a few samples show.
    if (compare(23) > 0 && compare(1) >= kMinShared)
      overlaps.push_back({other, static_cast<float>(violations) / static_cast<float>(shared)});
  }
  return overlaps;
}

// Returns a quantile of the conflict ratios between the views that are not outvoted.
float conflictQuantile(std::span<const std::vector<Overlap>> overlaps, const std::vector<bool>& isOutvoted,
                       double fraction) {
  std::vector<float> conflicts{0};
  for (size_t view = 0; view < overlaps.size(); ++view) {
    for (const Overlap& overlap : overlaps[view]) {
      if (!isOutvoted[view] && !isOutvoted[overlap.other]) conflicts.push_back(overlap.conflict);
    }
  }
  return quantile(conflicts, fraction);
}

// Outvotes greedily. The view with the largest share of conflicts goes first, and then no longer counts against the
// others.
std::vector<bool> findOutvoted(std::span<const std::vector<Overlap>> overlaps, float limit) {
  std::vector<bool> isOutvoted(overlaps.size());
  const auto shareAgainst = [&](size_t view) {
    double all = 0;
    double against = 0;
    for (const Overlap& overlap : overlaps[view]) {
      if (isOutvoted[overlap.other]) continue;
      ++all;
      against += overlap.conflict > limit ? 1 : 0;
    }
    return isOutvoted[view] || against < kMinRivals ? 0 : against / all;
  };
  std::vector<double> shares(overlaps.size());
  while (true) {
    for (size_t view = 0; view < shares.size(); ++view) shares[view] = shareAgainst(view);
    const auto worst = std::ranges::max_element(shares);
    if (worst == shares.end() || *worst <= 0.5) return isOutvoted;
    isOutvoted[worst - shares.begin()] = true;
  }
}

std::vector<float> usualConflicts(std::span<const std::vector<Overlap>> overlaps,
                                  std::span<const std::vector<uint32_t>> rivals) {
  std::vector<float> usual(overlaps.size());
  for (size_t view = 0; view < overlaps.size(); ++view) {
    std::vector<float> conflicts;
    for (const Overlap& overlap : overlaps[view]) {
      if (rivals[view].empty() && rivals[overlap.other].empty()) conflicts.push_back(overlap.conflict);
    }
    if (!conflicts.empty()) usual[view] = median(conflicts);
  }
  return usual;
}

}  // namespace

DepthThumbnail thumbnailOf(const Pinhole& camera, const Image<DepthPixel>& map) {
  const int side = squareSideOf(camera);
  Image<DepthRange> ranges(map.device(), (map.width - 1) / side + 1, (map.height - 1) / side + 1);
  gpu::forEachPixel(map.device(), ranges.width, ranges.height,
                    kernels::FindDepthRanges{map.view(), side, ranges.view()});
  std::vector<uint16_t> uncertainties{0};
  for (const DepthPixel& pixel : gpu::evenSample(map.pixels, kSampleCount)) {
    if (unpackCost<gpu::OneLane>(pixel.normalAndCost) < kernels::FindDepthRanges::kMaxCost)
      uncertainties.push_back(pixel.uncertainty);
  }
  return {camera, movedTo(Device::Cpu, std::move(ranges)), unpackUncertainty(median(uncertainties))};
}

SetConsensus findConsensus(size_t viewCount, const ItemSource<DepthThumbnail>& thumbnails) {
  std::vector<Held<DepthThumbnail>> views(viewCount);
  std::vector<std::vector<Vec3f>> samples(viewCount);
  gpu::forEachTask(viewCount, [&](size_t i) { samples[i] = samplesOf(*(views[i] = thumbnails(i))); });
  std::vector<std::vector<Overlap>> overlaps(viewCount);
  gpu::forEachTask(viewCount,
                   [&](size_t i) { overlaps[viewCount - 1 - i] = overlapsOf(viewCount - 1 - i, views, samples); });
  for (uint32_t view = 0; view < viewCount; ++view) {
    for (const Overlap& earlier : overlaps[view]) overlaps[earlier.other].push_back({view, earlier.conflict});
  }
  // Poor cameras or shiny surfaces make all pairs conflict somewhat, so the limit rises with the usual conflict. A low
  // quantile measures that even where half the pairs really conflict.
  const float limit = greater(kMinConflict, 10 * conflictQuantile(overlaps, std::vector<bool>(viewCount), 0.3));
  const std::vector<bool> isOutvoted = findOutvoted(overlaps, limit);
  const bool majorityAgrees = conflictQuantile(overlaps, isOutvoted, 0.5) < kMinConflict / 4;
  std::vector<std::vector<uint32_t>> rivals(viewCount);
  for (size_t view = 0; view < viewCount && majorityAgrees; ++view) {
    // It takes a group to agree on a copy. A lone view that conflicts is only noisy, which fusion deals with.
    const auto isAlly = [&](const Overlap& overlap) {
      return isOutvoted[overlap.other] && overlap.conflict < limit / 4;
    };
    if (!isOutvoted[view] || std::ranges::count_if(overlaps[view], isAlly) < 2) continue;
    for (const Overlap& overlap : overlaps[view]) {
      if (!isOutvoted[overlap.other]) rivals[view].push_back(overlap.other);
    }
    rivals[view] = evenSample(rivals[view], kMaxRivals);
  }
  std::vector<float> conflicts = usualConflicts(overlaps, rivals);
  std::vector<float> uncertainties;
  uncertainties.reserve(viewCount);
  for (const Held<DepthThumbnail>& view : views) uncertainties.push_back(view->usualUncertainty);
  return {std::move(rivals), uncertainties.empty() ? 0 : median(uncertainties), std::move(conflicts)};
}

void yieldToRivals(const DepthThumbnail& own, std::span<const Held<DepthThumbnail>> rivals, Image<float>& depths) {
  constexpr float kHiddenBehind = 0.85F;  // any less far behind a rival's surface, a point may be a copy of it
  Image<uint8_t> isKept(Device::Cpu, own.ranges.width, own.ranges.height);
  for (int i = 0; i < isKept.width * isKept.height; ++i) {
    const Vec3f point = pointOfSquare(own, i);
    const auto sees = [&](const Held<DepthThumbnail>& rival) {
      return rangeAround(*rival, point).farthest > kHiddenBehind;
    };
    isKept.pixels.data()[i] = own.ranges.pixels.data()[i].farthest > 0 && std::ranges::none_of(rivals, sees) ? 1 : 0;
  }
  const Image<uint8_t> onDevice = movedTo(depths.device(), std::move(isKept));
  gpu::forEachPixel(depths.device(), depths.width, depths.height,
                    kernels::ClearYieldedDepths{onDevice.view(), squareSideOf(own.camera), depths.view()});
}

}  // namespace resurface
