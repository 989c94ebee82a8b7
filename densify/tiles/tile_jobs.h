// Voting and meshing, tile by tile. Each tile also sees a margin of its neighbours' points, so that both sides of a
// seam come to the same result.
#pragma once

#include "densify/fusion/fusion.h"
#include "densify/surface/pieces.h"
#include "densify/surface/surface.h"
#include "geometry/voting/point_voting.h"

namespace resurface {

// A cloud that is held in parts, and the tiles in which it is worked on.
struct TiledCloud {
  Tiling tiling;
  ItemSource<PointCloud> parts;
};

// Returns a tile's points, and those beyond it whose votes reach them.
PointCloud votersOf(Device device, const TiledCloud& fused, size_t tile, const VoteOptions& options);

class VoteJob {
 public:
  VoteJob(Device device, TiledCloud fused, const VoteOptions& options);

  [[nodiscard]] const Step& step() const { return step_; }
  // These caches have an item per tile.
  [[nodiscard]] const ItemCache<PointCloud>& clouds() const { return clouds_; }
  [[nodiscard]] const ItemCache<CloudSummary>& summaries() const { return summaries_; }

  template <class Keep>
  void forEachCache(const Keep& keep) {
    keep(clouds_);
    keep(summaries_);
  }

 private:
  TiledCloud fused_;
  ItemCache<PointCloud> clouds_;
  ItemCache<CloudSummary> summaries_;
  Step step_;
};

// The frustum that a view's sight map covers.
struct SightRange {
  Pinhole camera;
  float farthest;
};

// A tile whose sight maps have more pixels than this takes an even sample of its views, which bounds its memory.
inline constexpr size_t kMaxSightPixels = 60000000;

// Returns the memory needed to mesh so many points with sight maps of so many pixels.
size_t meshBytesFor(size_t points, size_t sightPixels, const MeshOptions& options);

class MeshJob {
 public:
  MeshJob(Device device, TiledCloud voted, std::vector<SightRange> ranges, ItemSource<SightMap> sights,
          const MeshOptions& options, const Region& region);

  [[nodiscard]] const Step& step() const { return step_; }
  // These caches have an item per tile, on the host.
  [[nodiscard]] const ItemCache<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] const ItemCache<PieceOutline>& outlines() const { return outlines_; }

  template <class Keep>
  void forEachCache(const Keep& keep) {
    keep(pieces_);
    keep(outlines_);
  }

 private:
  [[nodiscard]] size_t pixelsOf(std::span<const uint32_t> views) const;
  [[nodiscard]] std::vector<uint32_t> viewsOf(const PointCloud& points) const;
  [[nodiscard]] Piece pieceOf(size_t tile) const;

  Device device_;
  TiledCloud voted_;
  std::vector<SightRange> ranges_;
  ItemSource<SightMap> sights_;
  MeshOptions options_;
  Region region_;
  std::vector<Box> tiles_;
  std::vector<uint32_t> allViews_;
  ItemCache<Piece> pieces_;
  ItemCache<PieceOutline> outlines_;
  Step step_;
};

}  // namespace resurface
