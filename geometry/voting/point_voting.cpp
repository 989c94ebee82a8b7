#include "geometry/voting/point_voting.h"

#include "geometry/voting/morton_order.h"
#include "geometry/voting/point_voting_math.h"
#include "gpu/primitives.h"

namespace resurface {

PointCloud voteAmongPoints(const PointCloud& points, const VoteOptions& options) {
  const Device device = points.device();
  if (points.empty()) return {device, 0};
  const auto sigma = static_cast<float>(options.sigma);
  const float reach = sigma * kernels::kVoteReach;
  const OrderedCloud cloud = orderByPlace(points, 1.3F * reach);
  const auto pointCount = static_cast<uint32_t>(points.size());

  const Buffer<uint64_t> cells = cellsOfPoints(cloud, reach);
  const Buffer<uint32_t> tileStarts = gpu::startsOfRuns(cells);
  Buffer<gpu::IndexRange> voters(device, tileStarts.size() * 27);
  gpu::forEach(device, tileStarts.size(),
               kernels::FindVoters{cloud.keys.data(), pointCount, cells.data(), tileStarts.data(), voters.data()});

  PointCloud voted = cloud.points.copyTo(device);
  Buffer<uint32_t> inlierFlags(device, pointCount);
  gpu::forEachLane(device, kernels::CollectVotes::kReceiversAtOnce, static_cast<int>(tileStarts.size()),
                   kernels::CollectVotes{cloud.points.data(), pointCount, tileStarts.data(),
                                         static_cast<uint32_t>(tileStarts.size()), voters.data(), sigma,
                                         static_cast<float>(options.minSaliency), voted.data(), inlierFlags.data()});
  return gpu::gather(voted, gpu::indicesOf(std::move(inlierFlags)));
}

}  // namespace resurface
