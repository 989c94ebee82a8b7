// The vote stage: sparse tensor voting among oriented points in 3-D, in vote-collection mode (Min and Medioni, "Tensor
// Voting Accelerated by Graphics Processing Units", 2006).
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"
#include "gpu/base/options.h"

namespace resurface {

struct VoteOptions {
  // A larger scale smooths detail away; a smaller one lets lone outliers through.
  double sigma = 1.8;
  // A higher threshold also drops the points on boundaries, creases and thin parts, which have fewer coplanar voters.
  double minSaliency = 0.04;

  void fields(OptionVisitor& field) {
    field("sigma", sigma, 1, 10, "the scale of voting, in pixel footprints");
    field("min_saliency", minSaliency, 0, 1,
          "points that others give less surface saliency are outliers; a plane gives 1");
  }
};

// The inliers, from coarse to fine, each with the voted normal and moved along it onto the voted surface. Points that
// `wanted` does not own only vote.
PointCloud voteAmongPoints(const PointCloud& points, const VoteOptions& options, const Box& wanted = {});

struct VotedCloud {
  PointCloud points;
  Buffer<uint32_t> inlierFlags;
};

// Every point, outliers too, with its saliencies as its colour: red is surface, green twice curve, blue four times
// junction. That is about full brightness for a plane, a square crease and a cube's corner.
VotedCloud colourBySaliency(const PointCloud& points, const VoteOptions& options);

}  // namespace resurface
