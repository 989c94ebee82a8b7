// Multi-view stereo: a depth and normal map per photo, by coarse-to-fine PatchMatch with geometric consistency (Xu and
// Tao 2019).
#pragma once

#include <deque>

#include "densify/depth/patch_match.h"
#include "densify/depth/seeds.h"
#include "densify/depth/view_choice.h"
#include "densify/depth/weak_texture.h"
#include "features/photos/photos.h"
#include "geometry/model/box.h"
#include "gpu/base/options.h"
#include "gpu/cache/steps.h"

namespace resurface {

struct DepthOptions {
  int maxSize = 1600;
  int sources = 8;
  int sweeps = 2;
  double consistency = 0.05;
  double noise = 0.3;
  bool cornerSeeds = false;
  bool planes = true;
  bool smallPatches = true;
  bool repair = true;
  std::vector<double> region{};
  double minStep = 0.8;

  void fields(OptionVisitor& field) {
    field("max_size", maxSize, 64, 8192, "the longer side of the depth maps; --quality sets it too");
    field("sources", sources, 1, kMaxStereoSources, "photos that each one is compared with");
    field("sweeps", sweeps, 1, 8, "PatchMatch sweeps at the finest scale");
    field("consistency", consistency, 0, 1, "the cost of disagreeing with another photo's depth map");
    field("noise", noise, 0.01, 20, "grey levels of texture that count as none");
    field("corner_seeds", cornerSeeds, "also start from corners and blobs matched along epipolar lines");
    field("planes", planes, "fit planes to surfaces of weak texture");
    field("small_patches", smallPatches, "compare 5x5 pixels where there is texture; otherwise always 9x9");
    field("repair", repair, "search once more where the depth maps disagree");
    field("min_step", minStep, 0, 10,
          "a photo within so many degrees of one with the same view gets no map of its own");
    field("region", region, 6, "two opposite corners of the box to work in; --region sets it too");
  }

  // Returns `region` relative to `origin`, or all of space if no region is set.
  [[nodiscard]] Box regionAbout(const Vec3d& origin) const;
};

// Returns the most times that a map of this size is halved for the coarsest pass.
int maxHalvings(int longerSide);

// Returns the memory needed to make one map of so many pixels, including its source views' maps.
size_t depthBytesFor(size_t pixels, int sources);

// The caches that lead to the depth maps, one item per plan in each.
class DepthJob {
 public:
  DepthJob(Device device, Held<std::vector<ViewPlan>> plans, Photos photos, DepthOptions options, const Box& region);

  [[nodiscard]] std::span<const ViewPlan> plans() const { return *plans_; }
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  // The undistorted photos are not stored, since making one again is quicker than reading it from a disk.
  [[nodiscard]] const ItemCache<Image<Rgba>>& colours() const { return colours_; }
  [[nodiscard]] const ItemCache<Image<DepthPixel>>& maps() const { return maps_.back(); }

  // Calls keep(cache) for each cache whose items are worth storing on disk.
  template <class Keep>
  void forEachCache(const Keep& keep) {
    for (auto& cache : greys_) keep(cache);
    for (auto& cache : maps_) keep(cache);
    for (auto& cache : agreed_) keep(cache);
    keep(cells_);
  }

 private:
  // The earlier maps are those of the pass before, and `agreed` says where they need no more work.
  struct Pass {
    int level;
    PatchMatchPass search;
    const ItemCache<Image<DepthPixel>>* earlier = nullptr;
    const ItemCache<SightMap>* agreed = nullptr;
    uint32_t number = 0;
  };

  void addPass(const std::string& name, Pass pass);
  const ItemCache<SightMap>& addAgreement(const std::string& name, double maxDisparity);
  void addPlanes();
  [[nodiscard]] Step stepFor(const std::string& name, std::vector<const AnyItemCache*> makes, size_t work) const;

  [[nodiscard]] Camera cameraAt(size_t view, int level) const;
  [[nodiscard]] Image<Rgba> colourOf(size_t view) const;
  [[nodiscard]] Image<DepthPixel> seedMapOf(size_t view) const;
  [[nodiscard]] Image<DepthPixel> match(size_t view, const Pass& pass) const;

  Device device_;
  Held<std::vector<ViewPlan>> plans_;
  Photos photos_;
  DepthOptions options_;
  Box region_;
  int levels_;
  std::vector<uint32_t> order_;
  ItemCache<Image<Rgba>> colours_;
  ItemCache<std::vector<Image<uint16_t>>> pyramids_;
  std::deque<ItemCache<Image<uint16_t>>> greys_;  // per level
  ItemCache<SeedView> corners_;
  std::deque<ItemCache<Image<DepthPixel>>> maps_;  // per pass
  std::deque<ItemCache<SightMap>> agreed_;
  ItemCache<CoarseView> cells_;
  std::vector<Step> steps_;
};

// Makes the depth maps of all registered photos that overlap another, and keeps them in memory on `device`.
std::vector<DepthView> estimateDepth(Device device, const SparseModel& model, const Photos& photos,
                                     const DepthOptions& options, const Box& region = {}, const PairTest& mayPair = {},
                                     const Progress& progress = {});

}  // namespace resurface
