#include "geometry/voting/point_voting.h"

#include "geometry/voting/morton_order.h"
#include "geometry/voting/neighbours.h"
#include "geometry/voting/point_voting_math.h"

namespace resurface {
namespace {

VotedCloud vote(const PointCloud& points, const VoteOptions& options, bool showSaliencies, const Box& wanted = {}) {
  const Device device = points.device();
  if (points.empty()) return {{device, 0}, {device, 0}};
  const auto sigma = static_cast<float>(options.sigma);
  const PointCloud ordered = sortInMortonOrder(points, sigma).points;
  const Bvh tree(device, &ordered.data()->position.x, kernels::CollectVotes::kPointWords, ordered.size(), 3);
  VotedCloud voted{ordered.copyTo(device), {device, ordered.size()}};
  gpu::forEachLane(device, static_cast<int>(ordered.size()), 1,
                   kernels::CollectVotes{ordered.data(), tree.view(), sigma, static_cast<float>(options.minSaliency),
                                         showSaliencies, voted.points.data(), voted.inlierFlags.data()});
  gpu::forEach(device, ordered.size(), kernels::UnflagOthers{ordered.data(), wanted, voted.inlierFlags.data()});
  return voted;
}

}  // namespace

PointCloud voteAmongPoints(const PointCloud& points, const VoteOptions& options, const Box& wanted) {
  VotedCloud voted = vote(points, options, false, wanted);
  return gpu::gather(voted.points, gpu::indicesOf(std::move(voted.inlierFlags)));
}

VotedCloud colourBySaliency(const PointCloud& points, const VoteOptions& options) {
  return vote(points, options, true);
}

}  // namespace resurface
