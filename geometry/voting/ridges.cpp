#include "geometry/voting/ridges.h"

#include "geometry/voting/votes_math.h"

namespace resurface {
namespace {

// Directions are mixed within a sigma of a ridge, so it is found from further off.
constexpr float kWidening = 1.4F;
constexpr int kMoves = 4;
constexpr float kLeastCurveShare = 0.25F;  // of the first eigenvalue; a fold of 53 degrees
constexpr float kLeastJunctionShare = 0.12F;
constexpr float kLeastSaliency = 0.03F;
constexpr float kLongestLastStep = 0.1F;  // sigmas
constexpr float kMostMisfit = 0.25F;      // sigmas

float shareOf(TensorView tensor, int normals) { return tensor.saliency(normals) / (tensor.eigenvalue(0) + 1e-20F); }

// How the voters' planes and lines lie around each place.
struct Meetings {
  Tensors stiffnesses;
  std::vector<float> sums;

  Meetings(const Voters& voters, const Sites& sites, float sigma) {
    const Pulls pulls = collectPulls(voters.ordered, voters.tensors, sites, {sigma});
    stiffnesses = decompose(sites.dimensions, pulls.stiffnesses).copyTo(Device::Cpu);
    sums = pulls.sums.download();
  }

  [[nodiscard]] kernels::PullView sumsAt(size_t i) const {
    return {&sums[i * kernels::PullView::size(stiffnesses.dimensions)], stiffnesses.dimensions};
  }

  // To where they meet, in sigmas. Damped, since they may hardly do so.
  [[nodiscard]] Place stepAt(size_t i, int normals) const {
    const TensorView stiffness = stiffnesses[i];
    Place step;
    for (int k = 0; k < normals; ++k) {
      const Place normal = Place::at(stiffness.direction(k), stiffness.dimensions);
      const float pull = dot(normal, Place::at(sumsAt(i).pull(), stiffness.dimensions));
      step = step + normal * (pull / (stiffness.eigenvalue(k) + 0.02F * stiffness.eigenvalue(0) + 1e-20F));
    }
    return step * (1 / std::max(norm(step), 1.0F));
  }
};

}  // namespace

std::vector<RidgePoint> findRidgePoints(const Voters& voters, const DenseVotes& grid, int normals) {
  const int dimensions = grid.sites.dimensions;
  const float leastShare = normals == dimensions ? kLeastJunctionShare : kLeastCurveShare;
  const float sigma = kWidening * voters.sigma;
  const std::vector<float> centres = grid.sites.coordinates.download();
  const Tensors cells = grid.tensors.copyTo(Device::Cpu);
  std::vector<Place> places;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (shareOf(cells[i], normals) > leastShare / 2) places.push_back(Place::at(&centres[i * dimensions], dimensions));
  }
  const auto sites = [&] { return sitesAt(grid.sites.device(), dimensions, places); };
  Meetings meetings(voters, sites(), sigma);
  for (int move = 0; move < kMoves; ++move) {
    for (size_t i = 0; i < places.size(); ++i) places[i] = places[i] + meetings.stepAt(i, normals) * sigma;
    meetings = Meetings(voters, sites(), sigma);
  }
  // Noise scatters the votes, and curvature the planes. Only a true ridge shows in both.
  const Tensors votes = collectVotes(voters.ordered, voters.tensors, sites(), {sigma}).copyTo(Device::Cpu);
  std::vector<RidgePoint> points;
  for (size_t i = 0; i < places.size(); ++i) {
    const TensorView stiffness = meetings.stiffnesses[i];
    if (std::min(shareOf(votes[i], normals), shareOf(stiffness, normals)) < leastShare) continue;
    if (stiffness.saliency(normals) < kLeastSaliency || norm(meetings.stepAt(i, normals)) > kLongestLastStep) continue;
    if (meetings.sumsAt(i).squaredDistances() > square(kMostMisfit) * meetings.sumsAt(i).weight()) continue;
    points.push_back(
        {places[i], Place::at(stiffness.direction(dimensions - 1), dimensions), stiffness.saliency(normals)});
  }
  std::ranges::stable_sort(points, std::greater{}, &RidgePoint::saliency);
  return points;
}

}  // namespace resurface
