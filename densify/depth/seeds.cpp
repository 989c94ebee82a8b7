#include "densify/depth/seeds.h"

#include <algorithm>
#include <map>

#include "features/filters/blur.h"
#include "features/filters/corners.h"
#include "geometry/solvers/relative_pose.h"

namespace resurface {
namespace {

constexpr int kCell = 12;             // pixels; smaller cells give more seeds, and more candidates for each
constexpr int kRadius = 2;            // the same 5x5 window as PatchMatch's
constexpr double kLineTolerance = 1;  // pixels from the epipolar line; the points lie on whole pixels
constexpr double kMinNcc = 0.8;       // a lower one lets chance matches through
constexpr size_t kViewsSearched = 2;  // these views propose depths; the others only check them

using Patch = std::array<double, static_cast<size_t>(2 * kRadius + 1) * (2 * kRadius + 1)>;

std::vector<Vec2d> strongestPerCell(const Image<float>& response, float threshold) {
  std::map<std::pair<int, int>, Peak> cells;
  for (const Peak& peak : peaksOf(response, threshold)) {
    Peak& best = cells[{peak.pixel.y / kCell, peak.pixel.x / kCell}];
    if (peak.value > best.value) best = peak;
  }
  std::vector<Vec2d> points;
  points.reserve(cells.size());
  for (const auto& [cell, peak] : cells) points.push_back(peak.pixel.as<double>());
  return points;
}

// Returns a patch of mean 0 and length 1, so that the dot product of two is their NCC. It is all 0 if it leaves the
// image.
Patch patchAt(const Image<float>& grey, const Vec2d& centre, const Vec2d& right, const Vec2d& down) {
  Patch patch{};
  double mean = 0;
  for (int k = 0; k < std::ssize(patch); ++k) {
    const auto [i, j] = Vec2<int>{k % (2 * kRadius + 1) - kRadius, k / (2 * kRadius + 1) - kRadius};
    const Vec2d at = centre + right * i + down * j;
    if (!(at.x >= 0 && at.y >= 0 && at.x < grey.width - 1 && at.y < grey.height - 1)) return {};
    const Vec2d fraction = at - at.as<int>().as<double>();
    const float* top = &grey.view()(static_cast<int>(at.x), static_cast<int>(at.y));
    const auto along = [&](const float* left) { return left[0] + fraction.x * (left[1] - left[0]); };
    patch[k] = along(top) + fraction.y * (along(top + grey.width) - along(top));
    mean += patch[k] / std::ssize(patch);
  }
  double sumOfSquares = 1e-9;
  for (double& value : patch) sumOfSquares += square(value -= mean);
  const double scale = 1 / std::sqrt(sumOfSquares);
  for (double& value : patch) value *= scale;
  return patch;
}

// Returns the second best NCC of a fronto-parallel patch among the other views, or the only one.
double nccAt(const SeedView& reference, const Patch& own, const Vec2d& pixel, double depth,
             std::span<const SeedView* const> others) {
  const auto pointAt = [&](const Vec2d& offset) {
    return reference.camera.pose.centre + reference.camera.ray(pixel + offset) * depth;
  };
  const std::array corners{pointAt({0, 0}), pointAt({1, 0}), pointAt({0, 1})};
  double best = -1;
  double second = -1;
  for (const SeedView* other : others) {
    const auto seen = [&](int corner) { return other->camera.project(corners[corner]).value_or(Vec2d{-1, -1}); };
    const Patch patch = patchAt(other->grey, seen(0), seen(1) - seen(0), seen(2) - seen(0));
    double ncc = 0;
    for (size_t k = 0; k < patch.size(); ++k) ncc += patch[k] * own[k];
    second = greater(second, lesser(best, ncc));
    best = greater(best, ncc);
  }
  return others.size() == 1 ? best : second;
}

// Adds the depths at which `pixel` would match one of the other view's points near its epipolar line.
void addCandidateDepths(const Camera& reference, const Vec2d& pixel, const Camera& other, const Mat3d& fundamental,
                        std::span<const Vec2d> points, std::vector<double>& depths) {
  const Vec3d line = fundamental * homogeneous(pixel);
  const double tolerance = kLineTolerance * norm(Vec2d{line.x, line.y});
  const RelativePose pose{other.pose.rotation * reference.pose.rotation.transposed(),
                          other.pose.toCamera(reference.pose.centre)};
  for (const Vec2d& point : points) {
    if (!(magnitude(dot(line, homogeneous(point))) < tolerance)) continue;
    const PairDepths pair =
        triangulateDepths(pose, reference.intrinsics.unproject(pixel), other.intrinsics.unproject(point));
    // Rays less than a degree apart say little about the depth.
    if (pair.first > 0 && pair.second > 0 && pair.sineSquared > square(radians(1))) depths.push_back(pair.first);
  }
}

}  // namespace

SeedView findSeedPoints(const Camera& camera, const Image<uint16_t>& grey) {
  SeedView view{camera, {Device::Cpu, grey.width, grey.height}, {}};
  std::ranges::transform(grey.pixels.download(), view.grey.pixels.data(),
                         [](uint16_t level) { return static_cast<float>(level) / 65280; });
  const Image<float> onDevice = view.grey.copyTo(grey.device());
  // The thresholds are very low, since the grid and the NCC do the choosing.
  view.points[0] = strongestPerCell(harrisResponse(std::span(&onDevice, 1), {1, 0.06}), 1e-13F);
  Image<float> blobs = blur(onDevice, 1).copyTo(Device::Cpu);
  const std::vector<float> softer = blur(onDevice, 2).pixels.download();
  for (size_t i = 0; i < softer.size(); ++i) blobs.pixels.data()[i] = magnitude(blobs.pixels.data()[i] - softer[i]);
  view.points[1] = strongestPerCell(blobs, 1e-3F);
  return view;
}

std::vector<Vec3d> matchSeedPoints(const SeedView& reference, std::span<const SeedView* const> others) {
  std::vector<Mat3d> fundamentals;
  for (const SeedView* other : others.first(std::min(others.size(), kViewsSearched))) {
    fundamentals.push_back(fundamentalBetween(reference.camera, other->camera));
  }
  std::vector<Vec3d> seeds;
  for (size_t kind = 0; kind < reference.points.size(); ++kind) {
    for (const Vec2d& pixel : reference.points[kind]) {
      std::vector<double> depths;
      for (size_t i = 0; i < fundamentals.size(); ++i) {
        addCandidateDepths(reference.camera, pixel, others[i]->camera, fundamentals[i], others[i]->points[kind],
                           depths);
      }
      const Patch own = patchAt(reference.grey, pixel, {1, 0}, {0, 1});
      std::pair best{kMinNcc, 0.0};
      for (const double depth : depths) best = std::max(best, {nccAt(reference, own, pixel, depth, others), depth});
      if (best.second > 0) seeds.push_back(reference.camera.pose.centre + reference.camera.ray(pixel) * best.second);
    }
  }
  return seeds;
}

}  // namespace resurface
