#include "geometry/voting/point_voting.h"

#include "geometry/voting/morton_order.h"
#include "geometry/voting/neighbours.h"
#include "geometry/voting/point_voting_math.h"

namespace resurface {
namespace {

// Lanes that search together visit the voters of any of them, so those with like footprints should be neighbours.
PointCloud receiversAmong(const PointCloud& ordered, const Box& wanted) {
  const Device device = ordered.device();
  Buffer<uint32_t> flags(device, ordered.size());
  gpu::forEach(device, flags.size(), kernels::FlagOwnedPoints{ordered.data(), wanted, flags.data()});
  const PointCloud owned = gpu::gather(ordered, gpu::indicesOf(std::move(flags)));
  Buffer<uint64_t> keys(device, owned.size());
  gpu::forEach(device, keys.size(), kernels::KeyByFootprint{owned.data(), keys.data()});
  return gpu::gather(owned, gpu::sortWithOrder(keys));
}

VotedCloud vote(const PointCloud& points, const VoteOptions& options, bool showSaliencies, const Box& wanted = {}) {
  const Device device = points.device();
  if (points.empty()) return {{device, 0}, {device, 0}};
  const auto sigma = static_cast<float>(options.sigma);
  const PointCloud ordered = sortInMortonOrder(points, sigma).points;
  const Bvh tree(device, &ordered.data()->position.x, kernels::CollectVotes::kPointWords, ordered.size(), 3);
  VotedCloud voted{receiversAmong(ordered, wanted), {}};
  const auto count = static_cast<int>(voted.points.size());
  voted.inlierFlags = {device, voted.points.size()};
  gpu::forEachLane(
      device, count, 1,
      kernels::CollectVotes{ordered.data(), tree.view(), count, sigma, static_cast<float>(options.minSaliency),
                            showSaliencies, voted.points.data(), voted.inlierFlags.data()});
  gpu::forEach(device, voted.points.size(), kernels::RoundPoints{voted.points.data()});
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
