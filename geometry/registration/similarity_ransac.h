// Similarities from correspondences of which few are right, by RANSAC. Two points with their normals fix a similarity,
// and the angles between them reject most wrong samples at once.
#pragma once

#include "geometry/frame/world_frame.h"
#include "geometry/registration/oriented_point.h"

namespace resurface {

struct SimilaritySearch {
  double tolerance;       // of an inlier, in the targets' unit
  double scale = 1;       // that is expected
  double scaleRange = 1;  // the factor by which it may differ; 1 holds it
  size_t count = 4;       // a symmetric scene has several good answers
};

// Returns distinct ones, those with the most inliers first.
std::vector<Similarity> likelySimilarities(std::span<const PointMatch> matches, const SimilaritySearch& search);

}  // namespace resurface
