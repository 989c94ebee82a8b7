#include "geometry/voting/ridges.h"

#include "geometry/voting/votes_math.h"

namespace resurface {
namespace {

// Voters within a sigma of a ridge have mixed directions, so sigma is widened to reach the clean ones beyond.
constexpr float kWidening = 1.4F;
// The voters' weights change as a point moves, so the fit is iterated. Each iteration is a pass of voting.
constexpr int kIntersectionIterations = 4;
// Saliencies over the largest eigenvalue. A crease that bends by 53 degrees gives 0.25. Lower values take smoothly
// curved surfaces for creases and junctions.
constexpr float kMinCurveShare = 0.25F;
constexpr float kMinJunctionShare = 0.12F;
// A usual inlier has about 1. This drops the points that only a few distant voters reach.
constexpr float kMinSaliency = 0.03F;
// In sigmas. A point that would still move further has not converged.
constexpr float kLongestLastStep = 0.1F;
// In sigmas. With a larger residual, the voters' planes and lines do not meet in one point.
constexpr float kMaxRmsResidual = 0.25F;

float relativeSaliency(TensorView tensor, int normals) {
  return tensor.saliency(normals) / (tensor.eigenvalue(0) + 1e-20F);
}

// For each site, the normal equations of the point that is nearest to its voters' planes and lines.
struct IntersectionFits {
  Tensors hessians;
  std::vector<float> sums;

  IntersectionFits(const Voters& voters, const Sites& sites, float sigma) {
    const PlaneFits pulls = collectPulls(voters.ordered, voters.tensors, sites, {sigma});
    hessians = decompose(sites.dimensions, pulls.stiffnesses).copyTo(Device::Cpu);
    sums = pulls.sums.download();
  }

  [[nodiscard]] kernels::PullView sumsAt(size_t i) const {
    return {&sums[i * kernels::PullView::size(hessians.dimensions)], hessians.dimensions};
  }

  // The Newton step to the intersection, in sigmas, within the normal space. It is damped and limited to one sigma,
  // since nearly parallel planes meet far away.
  [[nodiscard]] VecN stepAt(size_t i, int normals) const {
    const TensorView hessian = hessians[i];
    VecN step;
    for (int k = 0; k < normals; ++k) {
      const VecN normal = VecN::at(hessian.direction(k), hessian.dimensions);
      const float pull = dot(normal, VecN::at(sumsAt(i).pull(), hessian.dimensions));
      step = step + normal * (pull / (hessian.eigenvalue(k) + 0.02F * hessian.eigenvalue(0) + 1e-20F));
    }
    return step * (1 / std::max(norm(step), 1.0F));
  }
};

}  // namespace

std::vector<RidgePoint> findRidgePoints(const Voters& voters, const DenseVotes& grid, int normals) {
  const int dimensions = grid.sites.dimensions;
  const float minShare = normals == dimensions ? kMinJunctionShare : kMinCurveShare;
  const float sigma = kWidening * voters.sigma;
  const std::vector<float> centres = grid.sites.coordinates.download();
  const Tensors cells = grid.tensors.copyTo(Device::Cpu);
  std::vector<VecN> positions;
  for (size_t i = 0; i < cells.size(); ++i) {
    // The threshold is halved, since a cell's centre lies off the ridge.
    if (relativeSaliency(cells[i], normals) > minShare / 2)
      positions.push_back(VecN::at(&centres[i * dimensions], dimensions));
  }
  const auto sites = [&] { return sitesAt(grid.sites.device(), dimensions, positions); };
  IntersectionFits fits(voters, sites(), sigma);
  for (int iteration = 0; iteration < kIntersectionIterations; ++iteration) {
    for (size_t i = 0; i < positions.size(); ++i) positions[i] = positions[i] + fits.stepAt(i, normals) * sigma;
    fits = IntersectionFits(voters, sites(), sigma);
  }
  // Noise spreads the votes' directions, and curvature spreads the planes'. Only a true ridge is salient in both.
  const Tensors votes = collectVotes(voters.ordered, voters.tensors, sites(), {sigma}).copyTo(Device::Cpu);
  std::vector<RidgePoint> points;
  for (size_t i = 0; i < positions.size(); ++i) {
    const TensorView hessian = fits.hessians[i];
    if (std::min(relativeSaliency(votes[i], normals), relativeSaliency(hessian, normals)) < minShare) continue;
    if (hessian.saliency(normals) < kMinSaliency || norm(fits.stepAt(i, normals)) > kLongestLastStep) continue;
    if (fits.sumsAt(i).squaredDistances() > square(kMaxRmsResidual) * fits.sumsAt(i).weight()) continue;
    points.push_back(
        {positions[i], VecN::at(hessian.direction(dimensions - 1), dimensions), hessian.saliency(normals)});
  }
  std::ranges::stable_sort(points, std::greater{}, &RidgePoint::saliency);
  return points;
}

}  // namespace resurface
