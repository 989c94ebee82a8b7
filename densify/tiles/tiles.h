// Cuts space into tiles of about equally many points by a k-d split, so that a cloud too large for memory can be worked
// on. The cloud itself is held in parts, such as one per view.
#pragma once

#include <span>

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"
#include "gpu/cache/item_source.h"

namespace resurface {

struct CloudSample {
  Vec3f position;
  float footprint;
};

// What planTiles needs to know of one part.
struct CloudSummary {
  uint64_t count = 0;
  Box bounds = Box::empty();
  std::vector<CloudSample> sample;  // evenly spread
};

inline size_t weightOf(const CloudSummary& summary) { return summary.sample.size() * sizeof(CloudSample); }

CloudSummary summaryOf(const PointCloud& points);

struct Tiling {
  struct Part {
    Box bounds;
    float widestFootprint;
  };

  uint64_t pointCount = 0;
  Box bounds = Box::empty();
  float footprint = 0;  // the median
  std::vector<Part> parts;
  // The tiles fill all space, and each owns() about as many points. Neighbours in the list lie near one another.
  std::vector<Box> tiles;
};

Tiling planTiles(size_t partCount, const ItemSource<CloudSummary>& summaries, size_t maxPoints);

// Returns the points that lie within `margin` of their own footprints of the box, in the order of the parts. So two
// boxes get the points that they share in the same order.
PointCloud pointsAround(Device device, const Tiling& tiling, const ItemSource<PointCloud>& parts, const Box& box,
                        float margin);

PointCloud joinClouds(Device device, size_t partCount, const ItemSource<PointCloud>& parts);

}  // namespace resurface
