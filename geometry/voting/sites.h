// Sites (the positions that cast or collect votes) and second-order symmetric tensors, in 2 to 8 dimensions.
#pragma once

#include "gpu/primitives/primitives.h"

// Expands macro(D) for every number of dimensions.
#define RS_EACH_DIMENSION(macro) macro(2) macro(3) macro(4) macro(5) macro(6) macro(7) macro(8)

namespace resurface {

inline constexpr int kLeastDimensions = 2;
inline constexpr int kMostDimensions = 8;

// Calls work.operator()<D>() with the number of dimensions as a constant.
template <int D = kLeastDimensions, class Work>
void withDimensions(int dimensions, const Work& work) {
  if (dimensions == D) return work.template operator()<D>();
  if constexpr (D < kMostDimensions) withDimensions<D + 1>(dimensions, work);
}

// A symmetric matrix is stored as its lower triangle, row by row.
RS_SHARED constexpr int triangleSize(int dimensions) { return dimensions * (dimensions + 1) / 2; }

// A tensor is stored decomposed: D saliencies, then D unit directions in the order of falling eigenvalues.
RS_SHARED constexpr int tensorSize(int dimensions) { return dimensions * (dimensions + 1); }

struct TensorView {
  const float* values;
  int dimensions;

  // The saliency of the structure with this many normals: 1 is the stick, D - 1 a curve, and D the ball. It is the gap
  // between that eigenvalue and the next.
  [[nodiscard]] RS_SHARED float saliency(int normals) const { return values[normals - 1]; }
  [[nodiscard]] RS_SHARED const float* direction(int k) const { return values + dimensions * (k + 1); }

  [[nodiscard]] RS_SHARED float eigenvalue(int k) const {
    float sum = 0;
    for (int i = dimensions - 1; i >= k; --i) sum += values[i];
    return sum;
  }

  // How many normals the most salient structure has, the ball aside.
  [[nodiscard]] RS_SHARED int likeliestNormals() const {
    int best = 1;
    for (int normals = 2; normals < dimensions; ++normals) best = saliency(normals) > saliency(best) ? normals : best;
    return best;
  }
};

// The rows at `indices` of a table that is `width` floats wide.
inline Buffer<float> gatherRows(const Buffer<float>& table, size_t width, const Buffer<uint32_t>& indices) {
  Buffer<float> rows(table.device(), indices.size() * width);
  gpu::forEach(table.device(), indices.size(), gpu::GatherWords{table.data(), indices.data(), rows.data(), width});
  return rows;
}

struct Sites {
  int dimensions = 3;
  Buffer<float> coordinates;  // a row per site, all finite

  [[nodiscard]] Device device() const { return coordinates.device(); }
  [[nodiscard]] uint32_t size() const { return coordinates.size() / dimensions; }
  [[nodiscard]] Sites at(const Buffer<uint32_t>& indices) const {
    return {dimensions, gatherRows(coordinates, dimensions, indices)};
  }
};

struct Tensors {
  int dimensions = 3;
  Buffer<float> values;

  [[nodiscard]] Device device() const { return values.device(); }
  [[nodiscard]] uint32_t size() const { return values.size() / tensorSize(dimensions); }
  [[nodiscard]] Tensors at(const Buffer<uint32_t>& indices) const {
    return {dimensions, gatherRows(values, tensorSize(dimensions), indices)};
  }
  [[nodiscard]] Tensors copyTo(Device device) const { return {dimensions, values.copyTo(device)}; }
  // The values must be on the host.
  TensorView operator[](size_t i) const { return {values.data() + i * tensorSize(dimensions), dimensions}; }
};

// At most `maximum` indices in [0, count), evenly spaced.
inline Buffer<uint32_t> evenIndices(Device device, size_t count, size_t maximum) {
  std::vector<uint32_t> indices(std::min(count, maximum));
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = i * count / indices.size();
  return upload(device, indices);
}

}  // namespace resurface
