// Depth map fusion: one point cloud from the depths that several views agree on, each point taken from the view that
// sees it most finely.
#pragma once

#include "densify/fusion/agreement.h"
#include "densify/fusion/consensus.h"
#include "densify/tiles/tiles.h"

namespace resurface {

// Statistics of a sample of one view's pixels.
struct SightSummary {
  std::array<uint32_t, 128> spreads;  // a histogram of the agreed pixels' packed spread; see fusion_math.h
  float coverage;                     // the share that are agreed
  float farthest;
};

// The caches that lead to the points, one item per view in each.
class FusionJob {
 public:
  // The plans must outlive it.
  FusionJob(Device device, std::span<const ViewPlan> plans, ItemSource<Image<DepthPixel>> maps,
            ItemSource<Image<Rgba>> colours, const FuseOptions& options, const Region& region);

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  [[nodiscard]] Held<SetConsensus> consensus() const { return consensus_[0]; }
  [[nodiscard]] const ItemCache<SightMap>& sights() const { return sights_; }
  [[nodiscard]] const ItemCache<SightSummary>& sightSummaries() const { return sightSummaries_; }
  [[nodiscard]] const ItemCache<PointCloud>& clouds() const { return clouds_; }
  [[nodiscard]] const ItemCache<CloudSummary>& cloudSummaries() const { return cloudSummaries_; }

  template <class Keep>
  void forEachCache(const Keep& keep) {
    keep(thumbnails_);
    keep(consensus_);
    keep(sights_);
    keep(sightSummaries_);
    keep(clouds_);
    keep(cloudSummaries_);
  }

 private:
  [[nodiscard]] Agreement agreementOf(size_t view) const;
  [[nodiscard]] SightMap sightOf(size_t view) const;
  [[nodiscard]] PointCloud pointsOf(size_t view) const;

  Device device_;
  std::span<const ViewPlan> plans_;
  ItemSource<Image<DepthPixel>> maps_;
  ItemSource<Image<Rgba>> colours_;
  FuseOptions options_;
  Region region_;
  std::vector<uint32_t> order_;
  ItemCache<DepthThumbnail> thumbnails_;
  ItemCache<SetConsensus> consensus_;
  ItemCache<Agreement> agreements_;
  ItemCache<SightMap> sights_;
  ItemCache<SightSummary> sightSummaries_;
  ItemCache<PointCloud> clouds_;
  ItemCache<CloudSummary> cloudSummaries_;
  std::vector<Step> steps_;
};

struct Fusion {
  PointCloud points;
  std::vector<SightMap> sights;
};

// Fuses all views at once, and keeps the result in memory.
Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Region& region = {});

}  // namespace resurface
