// The kernels of structure.h.
#pragma once

#include "geometry/voting/votes_math.h"

namespace resurface::kernels {

// Votes from n scattered voters add up to about n, and leave saliencies of about sqrt(n) by chance. So this measure
// stays below 1 among outliers of any density.
RS_SHARED float significanceOf(TensorView tensor, int normals) {
  return tensor.saliency(normals) / sqrtf(tensor.eigenvalue(0) + 1e-20F);
}

// Keeps only each tensor's most salient component. Its saliency rises from 0 to 1 as its significance goes from
// `minSignificance` to twice that.
struct KeepLikeliest {
  float* tensors;
  int dimensions;
  int onlyNormals;
  float minSignificance;

  RS_SHARED void operator()(uint32_t i) const {
    float* saliencies = tensors + static_cast<size_t>(i) * tensorSize(dimensions);
    const TensorView tensor{saliencies, dimensions};
    const int normals = onlyNormals > 0 ? onlyNormals : tensor.likeliestNormals();
    const float size = clampTo(significanceOf(tensor, normals) / minSignificance - 1, 0.0F, 1.0F);
    for (int k = 0; k < dimensions; ++k) saliencies[k] = k == normals - 1 ? size : 0;
  }
};

// A site is an inlier if its mean offset from its voters' planes and lines is small beside their scatter. An outlier's
// tensor is zeroed, so that it casts no more votes.
struct JudgeInliers {
  // The largest mean offset, in standard deviations. Lower drops the tails of the noise; higher keeps near outliers.
  static constexpr float kMaxDeviations = 2.5F;
  // In sigmas. It keeps the inliers of noise-free data, whose variance is nearly 0.
  static constexpr float kSlack = 0.08F;
  // In sigmas. Voters that fill a volume, as outliers do, give 0.41 or more.
  static constexpr float kMaxRmsDistance = 0.36F;

  const float* pulls;
  int dimensions;
  float minWeight;
  uint32_t* inlierFlags;
  float* voters;

  RS_SHARED void operator()(uint32_t i) const {
    const PullView sums{pulls + static_cast<size_t>(i) * PullView::size(dimensions), dimensions};
    const float inverseWeight = 1 / greater(sums.weight(), 1e-20F);
    float meanOffsetSquared = 0;
    for (int k = 0; k < dimensions; ++k) meanOffsetSquared += square(sums.pull()[k] * inverseWeight);
    const float variance = sums.squaredDistances() * inverseWeight - meanOffsetSquared;
    const bool inlier = sums.weight() > minWeight &&
                        meanOffsetSquared < square(kMaxDeviations) * variance + square(kSlack) &&
                        meanOffsetSquared + variance < square(kMaxRmsDistance);
    inlierFlags[i] = inlier ? 1 : 0;
    for (int k = 0; k < dimensions && !inlier; ++k) voters[static_cast<size_t>(i) * tensorSize(dimensions) + k] = 0;
  }
};

struct ScaleSaliencies {
  float* tensors;
  int dimensions;
  float factor;

  RS_SHARED void operator()(uint32_t i) const {
    for (int k = 0; k < dimensions; ++k) tensors[static_cast<size_t>(i) * tensorSize(dimensions) + k] *= factor;
  }
};

struct TakeLastColumn {
  const float* table;
  size_t width;
  float* column;

  RS_SHARED void operator()(uint32_t i) const { column[i] = table[(i + size_t{1}) * width - 1]; }
};

// Replaces a tensor's directions by the finer votes', where those clearly show the same kind of structure.
struct TakeFinerDirections {
  // Saliency over the largest eigenvalue. Below it the eigenvalues are too close to define the directions.
  static constexpr float kMinClarity = 0.1F;

  const float* finer;
  const uint32_t* rows;
  int dimensions;
  float* tensors;

  RS_SHARED void operator()(uint32_t i) const {
    const TensorView fine{finer + static_cast<size_t>(i) * tensorSize(dimensions), dimensions};
    float* tensor = tensors + static_cast<size_t>(rows == nullptr ? i : rows[i]) * tensorSize(dimensions);
    const int normals = TensorView{tensor, dimensions}.likeliestNormals();
    if (!(fine.saliency(normals) > kMinClarity * fine.eigenvalue(0))) return;
    for (int k = dimensions; k < tensorSize(dimensions); ++k) tensor[k] = fine.values[k];
  }
};

struct InvertOrder {
  const uint32_t* origins;
  uint32_t* inverse;

  RS_SHARED void operator()(uint32_t i) const { inverse[origins[i]] = i; }
};

}  // namespace resurface::kernels
