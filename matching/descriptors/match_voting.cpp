#include "matching/descriptors/match_voting.h"

#include "geometry/statistics.h"
#include "geometry/voting/structure.h"
#include "geometry/voting/vec_n.h"

namespace resurface {
namespace {

// The eight-point fit suits any eight matches, so a few more are needed before it means anything.
constexpr size_t kMinPairs = 12;
constexpr int kRefinements = 12;
// The last refinements use every match within the caller's threshold, to regain the inliers that voting missed.
constexpr int kFinalRefinements = 3;

// The first eight coefficients of the match's epipolar equation. The ninth is always 1.
VecN coefficientsOf(const Correspondence& pair) {
  const Mat3f equation = epipolarEquation(pair).as<float>();
  return {
      {equation.x.x, equation.x.y, equation.x.z, equation.y.x, equation.y.y, equation.y.z, equation.z.x, equation.z.y}};
}

// The matches span only three dimensions of the hyperplane, so each has five normals. The hyperplane's normal is the
// one that they all share: the first eigenvector of the sum of their tensors.
Mat3d hyperplaneOf(const std::vector<VecN>& points, const Tensors& tensors, const std::vector<uint32_t>& inliers) {
  std::vector<float> sum(triangleSize(kMostDimensions));
  for (const uint32_t i : inliers) {
    for (int k = 0; k < kMostDimensions; ++k) {
      const float* direction = tensors[i].direction(k);
      auto entry = sum.begin();
      for (int row = 0; row < kMostDimensions; ++row) {
        for (int column = 0; column <= row; ++column)
          *entry++ += tensors[i].eigenvalue(k) * direction[row] * direction[column];
      }
    }
  }
  const VecN normal = VecN::at(decompose(kMostDimensions, upload(Device::Cpu, sum))[0].direction(0), kMostDimensions);
  std::vector<float> offsets;
  offsets.reserve(inliers.size());
  for (const uint32_t i : inliers) offsets.push_back(dot(normal, points[i]));
  const auto& f = normal.values;
  return {{f[0], f[1], f[2]}, {f[3], f[4], f[5]}, {f[6], f[7], -median(offsets)}};
}

}  // namespace

std::vector<uint32_t> voteForSmoothMatches(Device device, std::span<const Correspondence> pairs) {
  if (pairs.size() < kMinPairs) return {};
  std::vector<VecN> points;
  for (const Correspondence& pair : pairs) {
    const Vec2f first = pair.first.as<float>();
    const Vec2f second = pair.second.as<float>();
    points.push_back({{first.x, first.y, second.x, second.y}});
  }
  return gpu::indicesOf(inferStructure(sitesAt(device, 4, points), {}, {{}, 2}).inlierFlags).download();
}

std::optional<RansacResult<Mat3d>> voteForFundamental(Device device, std::span<const Correspondence> pairs,
                                                      double threshold) {
  if (pairs.size() < kMinPairs) return std::nullopt;
  const NormalisedPairs conditioned(pairs);
  std::vector<VecN> points(pairs.size());
  std::ranges::transform(conditioned.pairs, points.begin(), coefficientsOf);
  Structure structure = inferStructure(sitesAt(device, kMostDimensions, points));
  const std::vector<uint32_t> voted = gpu::indicesOf(std::move(structure.inlierFlags)).download();
  if (voted.size() < kMinPairs) return std::nullopt;
  Mat3d model = hyperplaneOf(points, structure.tensors.copyTo(Device::Cpu), voted);

  // The hyperplane is only a first estimate, which trimmed IRLS refines. Until the final rounds, each fit takes the
  // voted matches within twice their median Sampson distance.
  const auto squaredErrorOf = [&](uint32_t i) {
    return epipolarResidual(model, conditioned.pairs[i]).sampsonSquared();
  };
  const double finalLimit = square(threshold * conditioned.scale);
  for (int round = 0; round < kRefinements; ++round) {
    std::vector<double> errors(voted.size());
    std::ranges::transform(voted, errors.begin(), squaredErrorOf);
    const bool isFinal = round >= kRefinements - kFinalRefinements;
    const double limit = isFinal ? finalLimit : std::max(finalLimit, 4 * median(errors));
    std::vector<Correspondence> inliers;
    for (uint32_t i = 0; i < pairs.size(); ++i) {
      if (squaredErrorOf(i) < limit && (isFinal || std::ranges::binary_search(voted, i)))
        inliers.push_back(conditioned.pairs[i]);
    }
    if (inliers.size() < kMinPairs) return std::nullopt;
    model = refineFundamental(model, inliers);
  }
  RansacResult<Mat3d> consensus{conditioned.forPixels(model), {}};
  for (uint32_t i = 0; i < pairs.size(); ++i) {
    if (squaredErrorOf(i) < finalLimit) consensus.inliers.push_back(i);
  }
  return consensus;
}

}  // namespace resurface
