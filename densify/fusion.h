// One cloud from the depth maps: what several views agree on, taken from the view that sees it most finely.
#pragma once

#include <span>

#include "densify/depth_map.h"
#include "geometry/box.h"
#include "geometry/point_cloud.h"
#include "gpu/options.h"
#include "gpu/tasks.h"

namespace resurface {

struct FuseOptions {
  int minViews = 3;
  double maxCost = 0.6;
  double maxDisparity = 0.7;
  double maxAngle = 35;
  bool outlines = false;

  void fields(OptionVisitor& field) {
    field("min_views", minViews, 2, 15, "depth maps that must agree on a point, where there are that many");
    field("max_cost", maxCost, 0, 1, "pixels that match worse than this are ignored");
    field("max_disparity", maxDisparity, 0.05, 10, "two depths agree within this many pixels");
    field("max_angle", maxAngle, 1, 90, "two normals agree within this many degrees");
    field("outlines", outlines, "masks are the subject's outlines: drop what any photo masks");
  }
};

struct Fusion {
  PointCloud points;
  std::vector<SightMap> sights;
};

// The share of its pixels that have a depth, from a sample.
double coverageOf(const SightMap& sight);

// The first half of fusing.
std::vector<SightMap> agreedDepths(Device device, std::span<const DepthView> views, const FuseOptions& options);

Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Box& region = {},
            const Progress& progress = {});

}  // namespace resurface
