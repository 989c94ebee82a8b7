#include "geometry/solvers/fundamental.h"

#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/polynomial.h"

namespace resurface {
namespace {

struct FundamentalProblem {
  using Datum = Correspondence;
  using Model = Mat3d;
  static constexpr size_t kSampleSize = 7;

  // The seven-point algorithm: det(A + x B) = 0 on the two-dimensional null space.
  static std::vector<Mat3d> solve(std::span<const Correspondence> sample) {
    std::array<Mat3d, kSampleSize> equations{};
    std::ranges::transform(sample, equations.begin(), epipolarEquation);
    const std::vector<Mat3d> basis = nullSpace(equations, 2);
    const Mat3d& a = basis[0];
    const Mat3d& b = basis[1];
    const Polynomial determinant{a.determinant(), (a.cofactors() * b.transposed()).trace(),
                                 (b.cofactors() * a.transposed()).trace(), b.determinant()};
    std::vector<Mat3d> models;
    for (const double x : determinant.realRoots()) models.push_back(a + b * x);
    return models;
  }

  static Mat3d refine(const Mat3d& model, std::span<const Correspondence> inliers) {
    return refineFundamental(model, inliers);
  }

  static double squaredError(const Mat3d& model, const Correspondence& pair) {
    return epipolarResidual(model, pair).sampsonSquared();
  }
};

}  // namespace

NormalisedPairs::NormalisedPairs(std::span<const Correspondence> pixels) {
  const double share = 1.0 / static_cast<double>(pixels.size());
  for (const Correspondence& pair : pixels) mean = {mean.first + pair.first * share, mean.second + pair.second * share};
  double meanDistance = 1e-9;
  for (const Correspondence& pair : pixels) {
    meanDistance += (norm(pair.first - mean.first) + norm(pair.second - mean.second)) * share / 2;
  }
  scale = 1 / meanDistance;
  for (const Correspondence& pair : pixels) {
    pairs.push_back({(pair.first - mean.first) * scale, (pair.second - mean.second) * scale});
  }
}

Mat3d NormalisedPairs::forPixels(const Mat3d& fundamental) const {
  const auto normalisation = [&](const Vec2d& centre) {
    return Mat3d{{scale, 0, -scale * centre.x}, {0, scale, -scale * centre.y}, {0, 0, 1}};
  };
  return normalisation(mean.second).transposed() * fundamental * normalisation(mean.first);
}

Mat3d refineFundamental(const Mat3d& model, std::span<const Correspondence> inliers) {
  std::vector<Mat3d> equations;
  for (const Correspondence& pair : inliers) {
    equations.push_back(epipolarEquation(pair) * (1 / std::sqrt(epipolarResidual(model, pair).gradientSquared)));
  }
  const Mat3d fit = nullSpace(equations, 1)[0];
  const Vec3d epipole = decompose(fit).v.transposed().z;
  return fit - outer(fit * epipole, epipole);
}

std::optional<RansacResult<Mat3d>> estimateFundamental(std::span<const Correspondence> pairs, RansacOptions options) {
  const NormalisedPairs conditioned(pairs);
  options.threshold *= conditioned.scale;
  auto consensus = Ransac<FundamentalProblem>(conditioned.pairs, options).run();
  if (consensus) consensus->model = conditioned.forPixels(consensus->model);
  return consensus;
}

Mat3d fundamentalBetween(const Camera& first, const Camera& second) {
  const Mat3d essential = second.pose.rotation * crossMatrix(normalized(first.pose.centre - second.pose.centre)) *
                          first.pose.rotation.transposed();
  return second.intrinsics.matrix().inverse().transposed() * essential * first.intrinsics.matrix().inverse();
}

}  // namespace resurface
