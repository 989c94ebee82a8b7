#include "geometry/frame/pose_fit.h"

#include <algorithm>

#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

struct PosePair {
  Pose from, to;
};

struct PoseFit {
  Similarity similarity;
  double spread;  // of the targets: the root mean square distance from their mean
};

PoseFit leastSquaresFit(const std::vector<PosePair>& pairs) {
  const Vec3d fromMean = meanOver(pairs, [](const PosePair& pair) { return pair.from.centre; });
  const Vec3d toMean = meanOver(pairs, [](const PosePair& pair) { return pair.to.centre; });
  const double fromSpread =
      std::sqrt(meanOver(pairs, [&](const PosePair& pair) { return square(norm(pair.from.centre - fromMean)); }));
  const double toSpread =
      std::sqrt(meanOver(pairs, [&](const PosePair& pair) { return square(norm(pair.to.centre - toMean)); }));
  const Mat3d rotation = nearestRotation(
      meanOver(pairs, [](const PosePair& pair) { return pair.to.rotation.transposed() * pair.from.rotation; }));
  const double scale = toSpread / fromSpread;
  return {{scale, rotation, toMean - rotation * fromMean * scale}, toSpread};
}

}  // namespace

std::optional<Similarity> fitToPoses(const SparseModel& model, std::span<const std::optional<Pose>> targets) {
  // A model that is further off was bent or misjoined, and lengths that were measured on it no longer hold.
  constexpr double kMaxError = 0.05;
  std::vector<PosePair> all;
  for (const uint32_t photo : model.registeredPhotos()) {
    if (targets[photo]) all.push_back({model.camera(photo).pose, *targets[photo]});
  }
  if (all.size() < 2) return std::nullopt;
  // Trimmed least squares, since some photos may have been misplaced.
  PoseFit fit = leastSquaresFit(all);
  const auto errorOf = [&](const PosePair& pair) { return norm(fit.similarity(pair.from.centre) - pair.to.centre); };
  for (int round = 0; round < 4 && fit.spread > 0 && std::isfinite(fit.similarity.scale); ++round) {
    std::ranges::stable_sort(all, {}, errorOf);
    const double limit = 3 * errorOf(all[all.size() / 2]);
    std::vector<PosePair> inliers;
    std::ranges::copy_if(all, std::back_inserter(inliers),
                         [&](const PosePair& pair) { return errorOf(pair) <= limit; });
    fit = leastSquaresFit(inliers);
  }
  return errorOf(all[all.size() / 2]) < kMaxError * fit.spread ? std::optional(fit.similarity) : std::nullopt;
}

}  // namespace resurface
