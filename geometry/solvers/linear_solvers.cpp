#include "geometry/solvers/linear_solvers.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <algorithm>

#include "gpu/launch/launch.h"

namespace resurface {
namespace {

using RowMajor3d = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

template <class Matrix>
Matrix toEigen(const Mat3d& matrix) {
  return Matrix(bitCast<std::array<double, 9>>(matrix).data());
}

Mat3d fromEntries(const double* entries) {
  return {
      {entries[0], entries[1], entries[2]}, {entries[3], entries[4], entries[5]}, {entries[6], entries[7], entries[8]}};
}

using Nine = std::array<double, 9>;

// values -= 2 normal (normal . values) / |normal|^2, on the entries from `first` on.
void reflect(Nine& values, const Nine& normal, double factor, size_t first) {
  double along = 0;
  for (size_t i = first; i < 9; ++i) along += normal[i] * values[i];
  for (size_t i = first; i < 9; ++i) values[i] -= factor * along * normal[i];
}

// A minimal sample has an exact null space: the last columns of Q in a Householder QR of the rows' transpose. That
// takes a tenth of the time of the eigenvectors.
std::vector<Mat3d> exactNullSpace(std::span<const Mat3d> rows) {
  std::array<Nine, 9> normals{};
  Nine factors{};
  for (size_t k = 0; k < rows.size(); ++k) normals[k] = bitCast<Nine>(rows[k]);
  for (size_t k = 0; k < rows.size(); ++k) {
    Nine& normal = normals[k];
    double lengthSquared = 0;
    for (size_t i = k; i < 9; ++i) lengthSquared += square(normal[i]);
    const double shift = std::copysign(std::sqrt(lengthSquared), normal[k]);
    normal[k] += shift;
    factors[k] = lengthSquared > 0 ? 1 / (shift * normal[k]) : 0;
    for (size_t later = k + 1; later < rows.size(); ++later) reflect(normals[later], normal, factors[k], k);
  }
  std::vector<Mat3d> basis(9 - rows.size());
  for (size_t i = 0; i < basis.size(); ++i) {
    Nine column{};
    column[8 - i] = 1;
    for (size_t k = rows.size(); k-- > 0;) reflect(column, normals[k], factors[k], k);
    basis[i] = bitCast<Mat3d>(column);
  }
  return basis;
}

}  // namespace

std::vector<Mat3d> nullSpace(std::span<const Mat3d> rows, int count) {
  if (rows.size() + count == 9) return exactNullSpace(rows);
  Eigen::Matrix<double, 9, 9> gram = Eigen::Matrix<double, 9, 9>::Zero();
  gpu::detail::runLoop([&] {
    // The solver reads only the lower triangle.
    std::array<Nine, 9> sums{};
    for (const Mat3d& row : rows) {
      const auto entries = bitCast<Nine>(row);
      RS_UNROLL
      for (size_t column = 0; column < 9; ++column) {
        RS_UNROLL
        for (size_t i = column; i < 9; ++i) sums[column][i] += entries[i] * entries[column];
      }
    }
    for (int k = 0; k < 81; ++k) gram(k % 9, k / 9) = sums[k / 9][k % 9];
  });
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix<double, 9, 9>> solver(gram);
  std::vector<Mat3d> basis(count);
  for (int i = 0; i < count; ++i) basis[i] = fromEntries(solver.eigenvectors().col(i).data());
  return basis;
}

Svd decompose(const Mat3d& matrix) {
  const Eigen::JacobiSVD<RowMajor3d> solver(toEigen<RowMajor3d>(matrix), Eigen::ComputeFullU | Eigen::ComputeFullV);
  if (solver.info() != Eigen::Success) return {Mat3d::identity(), {0, 0, 0}, Mat3d::identity()};
  RowMajor3d u = solver.matrixU();
  RowMajor3d v = solver.matrixV();
  Eigen::Vector3d values = solver.singularValues();
  for (RowMajor3d* side : {&u, &v}) {
    if (side->determinant() > 0) continue;
    side->col(2) *= -1;
    values[2] *= -1;
  }
  return {fromEntries(u.data()), {values[0], values[1], values[2]}, fromEntries(v.data())};
}

Mat3d nearestRotation(const Mat3d& matrix) {
  const Svd svd = decompose(matrix);
  return svd.u * svd.v.transposed();
}

bool solveInPlace(int n, std::span<const double> matrix, std::span<double> right) {
  const int columns = static_cast<int>(right.size()) / n;
  const int width = n + columns;
  std::array<std::array<double, 20>, 10> augmented;
  std::array<double*, 10> rows{};
  for (int i = 0; i < n; ++i) {
    rows[i] = augmented[i].data();
    std::copy_n(&right[i * columns], columns, std::copy_n(&matrix[i * n], n, rows[i]));
  }
  const auto eliminate = [&](int row, int pivot, int firstColumn) {
    const double factor = rows[row][pivot];
    for (int j = firstColumn; j < width; ++j) rows[row][j] -= factor * rows[pivot][j];
  };
  for (int k = 0; k < n; ++k) {
    std::swap(rows[k], *std::max_element(rows.begin() + k, rows.begin() + n, [k](const double* a, const double* b) {
                return std::abs(a[k]) < std::abs(b[k]);
              }));
    const double reciprocal = 1 / rows[k][k];
    for (int j = k + 1; j < width; ++j) rows[k][j] *= reciprocal;
    for (int row = k + 1; row < n; ++row) eliminate(row, k, k + 1);
  }
  for (int k = n - 1; k >= 0; --k) {
    for (int row = 0; row < k; ++row) eliminate(row, k, n);
    std::copy_n(rows[k] + n, columns, &right[k * columns]);
  }
  return std::ranges::all_of(right, [](double value) { return std::isfinite(value); });
}

}  // namespace resurface
