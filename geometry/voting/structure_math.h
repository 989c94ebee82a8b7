#pragma once

#include "geometry/voting/votes_math.h"

namespace resurface::kernels {

// Votes from n scattered voters add up to about n, and leave saliencies of about sqrt(n) by chance. So this measure
// stays below 1 among outliers of any density.
RS_SHARED float significanceOf(TensorView tensor, int normals) {
  return tensor.saliency(normals) / sqrtf(tensor.eigenvalue(0) + 1e-20F);
}

// A voter's size rises from 0 to 1 as its significance goes from the least to twice that.
struct KeepLikeliest {
  float* tensors;
  int dimensions;
  int onlyNormals;
  float leastSignificance;

  RS_SHARED void operator()(uint32_t i) const {
    float* saliencies = tensors + static_cast<size_t>(i) * tensorSize(dimensions);
    const TensorView tensor{saliencies, dimensions};
    const int normals = onlyNormals > 0 ? onlyNormals : tensor.likeliestNormals();
    const float size = clampTo(significanceOf(tensor, normals) / leastSignificance - 1, 0.0F, 1.0F);
    for (int k = 0; k < dimensions; ++k) saliencies[k] = k == normals - 1 ? size : 0;
  }
};

// Also silences the outliers among the voters.
struct JudgeInliers {
  static constexpr float kSpreads = 2.5F;    // of the voters' distances, that their mean may be
  static constexpr float kSlack = 0.08F;     // sigmas
  static constexpr float kThickest = 0.36F;  // sigmas; voters that fill a volume give 0.41 or more

  const float* pulls;
  int dimensions;
  float leastWeight;
  uint32_t* inlierFlags;
  float* voters;

  RS_SHARED void operator()(uint32_t i) const {
    const PullView sums{pulls + static_cast<size_t>(i) * PullView::size(dimensions), dimensions};
    const float perWeight = 1 / greater(sums.weight(), 1e-20F);
    float heightSquared = 0;
    for (int k = 0; k < dimensions; ++k) heightSquared += square(sums.pull()[k] * perWeight);
    const float spreadSquared = sums.squaredDistances() * perWeight - heightSquared;
    const bool inlier = sums.weight() > leastWeight &&
                        heightSquared < square(kSpreads) * spreadSquared + square(kSlack) &&
                        heightSquared + spreadSquared < square(kThickest);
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

// Only where the finer votes clearly show the same kind of structure.
struct TakeFinerDirections {
  static constexpr float kLeastClarity = 0.1F;

  const float* finer;
  const uint32_t* places;
  int dimensions;
  float* tensors;

  RS_SHARED void operator()(uint32_t i) const {
    const TensorView fine{finer + static_cast<size_t>(i) * tensorSize(dimensions), dimensions};
    float* tensor = tensors + static_cast<size_t>(places == nullptr ? i : places[i]) * tensorSize(dimensions);
    const int normals = TensorView{tensor, dimensions}.likeliestNormals();
    if (!(fine.saliency(normals) > kLeastClarity * fine.eigenvalue(0))) return;
    for (int k = dimensions; k < tensorSize(dimensions); ++k) tensor[k] = fine.values[k];
  }
};

struct InvertOrder {
  const uint32_t* origins;
  uint32_t* places;

  RS_SHARED void operator()(uint32_t i) const { places[origins[i]] = i; }
};

}  // namespace resurface::kernels
