// The decompositions that geometry/ needs. Most wrap Eigen, which stays out of the headers to keep builds quick.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

// Homogeneous least squares, as in the DLT: an orthonormal basis of the `count` 3x3 matrices M that come nearest to
// sum(row .* M) = 0 for every row, the best first.
std::vector<Mat3d> nullSpace(std::span<const Mat3d> rows, int count);

// matrix = u diag(values) v^T with u and v rotations; the values descend in size, and the last may be negative.
struct Svd {
  Mat3d u;
  Vec3d values;
  Mat3d v;
};
Svd decompose(const Mat3d& matrix);

// In the Frobenius norm: the orthogonal Procrustes solution.
Mat3d nearestRotation(const Mat3d& matrix);

// Solves matrix X = right by Gaussian elimination, and overwrites `right` with X. Both are row-major, and at most
// 10x10. Returns false if the result is not finite.
bool solveInPlace(int n, std::span<const double> matrix, std::span<double> right);

// Weighted linear least squares on a few unknowns: J^T W J x = J^T W b, accumulated a row of J at a time.
template <int N>
class NormalEquations {
 public:
  using Row = std::array<double, N>;

  void add(const Row& row, double target, double weight = 1) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) lhs_[i * N + j] += weight * row[i] * row[j];
      rhs_[i] += weight * row[i] * target;
    }
  }

  // Slightly damped, so that unknowns which the rows leave free stay 0. All 0 if there is no solution.
  [[nodiscard]] Row solve() const {
    auto damped = lhs_;
    for (int i = 0; i < N; ++i) damped[i * N + i] = damped[i * N + i] * (1 + 1e-9) + 1e-18;
    Row solution = rhs_;
    return solveInPlace(N, damped, solution) ? solution : Row{};
  }

 private:
  std::array<double, static_cast<size_t>(N) * N> lhs_{};
  Row rhs_{};
};

}  // namespace resurface
