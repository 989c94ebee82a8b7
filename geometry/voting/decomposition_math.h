// Eigendecomposition of symmetric matrices into the saliencies and directions of tensor voting, and its inverse.
#pragma once

#include <array>

#include "geometry/voting/sites.h"
#include "gpu/launch/lanes.h"

namespace resurface::kernels {

// The rows of a table that a call's lanes work on. Lanes past the end repeat the last row and store nothing.
template <class L>
struct LaneRows {
  int first;
  int count;

  [[nodiscard]] RS_SHARED typename L::Float load(const float* table, int width, int column) const {
    const typename L::Int row = lesser(L::laneIndex(), typename L::Int{} + (count - 1 - first));
    return L::gatherFloat(table + static_cast<size_t>(first) * width, row * width + column);
  }

  RS_SHARED void store(float* table, int width, int column, typename L::Float value) const {
    L::scatter(table + static_cast<size_t>(first) * width, L::laneIndex() * width + column, value,
               L::laneIndex() < count - first);
  }
};

// The cyclic Jacobi eigenvalue method. A fixed number of sweeps keeps the lanes in step, and reaches float precision.
template <int D>
struct Decompose {
  static constexpr int kSweeps = 3 + D / 2;
  // Relative to the largest entry. A smaller gap between eigenvalues is rounding error, and gives a saliency of 0.
  static constexpr float kMinGap = 3e-6F;

  const float* matrices;
  int count;
  float* tensors;

  template <class Float>
  using Square = std::array<std::array<Float, D>, D>;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    const LaneRows<L> rows{first, count};
    // The matrix is scaled by its largest entry. The trace would not do: votes that cancel can leave it at 0 or less.
    Float largestEntry{};
    for (int k = 0; k < triangleSize(D); ++k)
      largestEntry = greater(magnitude(rows.load(matrices, triangleSize(D), k)), largestEntry);
    const Float inverseLargest = 1.0F / greater(largestEntry, L::all(1e-30F));

    Square<Float> matrix;
    Square<Float> eigenvectors;
    for (int i = 0; i < D; ++i) {
      for (int j = 0; j <= i; ++j) {
        matrix[i][j] = matrix[j][i] = rows.load(matrices, triangleSize(D), triangleSize(i) + j) * inverseLargest;
        eigenvectors[i][j] = eigenvectors[j][i] = L::all(i == j ? 1 : 0);
      }
    }
    RS_NO_UNROLL
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (int p = 0; p < D - 1; ++p) {
        for (int q = p + 1; q < D; ++q) rotate<L>(matrix, eigenvectors, p, q);
      }
    }
    for (int p = 0; p < D - 1; ++p) {
      for (int q = p + 1; q < D; ++q) {
        const typename L::Mask swap = matrix[q][q] > matrix[p][p];
        swapIf(swap, matrix[p][p], matrix[q][q]);
        for (int k = 0; k < D; ++k) swapIf(swap, eigenvectors[p][k], eigenvectors[q][k]);
      }
    }
    for (int i = 0; i < D; ++i) {
      const Float gap = matrix[i][i] - (i + 1 < D ? matrix[(i + 1) % D][(i + 1) % D] : Float{});
      rows.store(tensors, tensorSize(D), i, gap > kMinGap ? gap * largestEntry : Float{});
      for (int k = 0; k < D; ++k) rows.store(tensors, tensorSize(D), D * (i + 1) + k, eigenvectors[i][k]);
    }
  }

  template <class Mask, class Float>
  static RS_SHARED void swapIf(Mask swap, Float& a, Float& b) {
    const Float old = a;
    a = swap ? b : a;
    b = swap ? old : b;
  }

  template <class L>
  static RS_SHARED void rotate(Square<typename L::Float>& matrix, Square<typename L::Float>& eigenvectors, int p,
                               int q) {
    using Float = typename L::Float;
    // Tiny entries count as 0, since their squares would be slow denormal numbers.
    const Float entry = magnitude(matrix[p][q]) > 1e-12F ? matrix[p][q] : Float{};
    const Float halfDifference = 0.5F * (matrix[q][q] - matrix[p][p]);
    const Float tangent =
        (halfDifference < 0.0F ? -entry : entry) /
        (magnitude(halfDifference) + L::sqrt(halfDifference * halfDifference + entry * entry) + 1e-30F);
    const Float cosine = 1.0F / L::sqrt(1.0F + tangent * tangent);
    const Float sine = tangent * cosine;
    const auto rotatePair = [&](Float& a, Float& b) {
      const Float old = a;
      a = cosine * old - sine * b;
      b = sine * old + cosine * b;
    };
    for (int k = 0; k < D; ++k) {
      rotatePair(eigenvectors[p][k], eigenvectors[q][k]);
      if (k == p || k == q) continue;
      rotatePair(matrix[p][k], matrix[q][k]);
      matrix[k][p] = matrix[p][k];
      matrix[k][q] = matrix[q][k];
    }
    matrix[p][p] -= tangent * entry;
    matrix[q][q] += tangent * entry;
    matrix[p][q] = matrix[q][p] = Float{};
  }
};

// Rebuilds each tensor's matrix, as a lower triangle.
struct Compose {
  const float* tensors;
  int dimensions;
  float* matrices;

  RS_SHARED void operator()(uint32_t i) const {
    const TensorView tensor{tensors + static_cast<size_t>(i) * tensorSize(dimensions), dimensions};
    float* entry = matrices + static_cast<size_t>(i) * triangleSize(dimensions);
    for (int row = 0; row < dimensions; ++row) {
      for (int column = 0; column <= row; ++column) {
        float eigenvalue = 0;
        float sum = 0;
        for (int k = dimensions - 1; k >= 0; --k) {
          eigenvalue += tensor.values[k];
          sum += eigenvalue * tensor.direction(k)[row] * tensor.direction(k)[column];
        }
        *entry++ = sum;
      }
    }
  }
};

}  // namespace resurface::kernels
