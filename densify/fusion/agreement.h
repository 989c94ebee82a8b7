// The geometric consistency check of depth map fusion: keeps the depths of one view that its neighbours confirm.
#pragma once

#include "densify/depth/depth_map.h"
#include "densify/depth/view_choice.h"
#include "gpu/base/options.h"
#include "gpu/cache/steps.h"

namespace resurface {

struct FuseOptions {
  int minViews = 3;
  double maxCost = 0.6;
  double maxDisparity = 0.7;
  double maxAngle = 50;
  bool outlines = false;
  int tilePoints = 1000000;
  double maxUncertainty = 0.003;
  int outlineViews = 1;

  void fields(OptionVisitor& field) {
    field("min_views", minViews, 2, 15, "depth maps that must agree on a point, where so many see it");
    field("max_cost", maxCost, 0, 1, "pixels that match worse than this are ignored");
    field("max_disparity", maxDisparity, 0.05, 10,
          "two depths agree within this many pixels, beyond their uncertainty");
    field("max_angle", maxAngle, 1, 90, "two normals agree within this many degrees");
    field("max_uncertainty", maxUncertainty, 0.0001, 0.1,
          "of a point, as a share of its depth; more if the whole set is noisy");
    field("outlines", outlines, "masks are the subject's outlines: drop what lies outside them");
    field("outline_views", outlineViews, 1, 100, "photos whose outlines a point must lie outside, to be dropped");
    field("tile_points", tilePoints, 1000, 1000000000, "the points are voted on and meshed in tiles of about so many");
  }
};

// One view's consistent depths, with a value per pixel in each member. kernels::AgreedPixels describes them.
struct Agreement {
  SightMap sight;
  Buffer<int32_t> normals;
  Buffer<int32_t> agreeing;
};

inline size_t weightOf(const Agreement& agreement) { return 3 * weightOf(agreement.sight); }

// Asks the most useful neighbours, up to `maxNeighbours`.
Agreement agreeOnDepths(std::span<const ViewPlan> plans, size_t view, const ItemSource<Image<DepthPixel>>& maps,
                        const FuseOptions& options, size_t maxNeighbours = SIZE_MAX);

// Returns the step that fills caches whose items each call agreeOnDepths.
Step agreementStep(const std::string& name, std::vector<const AnyItemCache*> makes, std::span<const ViewPlan> plans,
                   std::span<const uint32_t> order);

}  // namespace resurface
