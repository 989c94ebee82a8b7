// The decompositions that geometry/ needs. They wrap Eigen, which stays out of the headers to keep builds quick.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

// The 3x3 matrices M that come nearest to sum(row .* M) = 0 for every row: an orthonormal basis, the best first.
std::vector<Mat3d> nullSpace(std::span<const Mat3d> rows, int count);

// matrix = u diag(values) v^T with u and v rotations; the values descend in size, and the last may be negative.
struct Svd {
  Mat3d u;
  Vec3d values;
  Mat3d v;
};
Svd decompose(const Mat3d& matrix);

Mat3d nearestRotation(const Mat3d& matrix);

// Overwrites `right` (n rows) by square^-1 right, for n <= 10; both are row-major. False if the result is not finite.
bool solveInPlace(int n, std::span<const double> square, std::span<double> right);

// Least squares on a few unknowns, accumulated a row at a time.
template <int N>
class NormalEquations {
 public:
  using Row = std::array<double, N>;

  void add(const Row& row, double target, double weight = 1) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) square_[i * N + j] += weight * row[i] * row[j];
      right_[i] += weight * row[i] * target;
    }
  }

  // Slightly damped, so that unknowns which the rows leave free stay 0. All 0 if there is no solution.
  [[nodiscard]] Row solve() const {
    auto damped = square_;
    for (int i = 0; i < N; ++i) damped[i * N + i] = damped[i * N + i] * (1 + 1e-9) + 1e-18;
    Row solution = right_;
    return solveInPlace(N, damped, solution) ? solution : Row{};
  }

 private:
  std::array<double, static_cast<size_t>(N) * N> square_{};
  Row right_{};
};

// value[to] - value[from] should equal `change`.
struct Difference {
  uint32_t from;
  uint32_t to;
  Vec3d change;
  double weight;
};

// Weighted least squares. A faint pull towards 0 fixes each connected group's free offset.
std::vector<Vec3d> solveDifferences(size_t nodeCount, std::span<const Difference> differences);

}  // namespace resurface
