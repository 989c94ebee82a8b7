#include "geometry/solvers/linear_solvers.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <Eigen/SparseCholesky>

namespace resurface {
namespace {

using RowMajor3d = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using Vector9d = Eigen::Matrix<double, 9, 1>;
using SmallMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, 10, 10>;

template <class Matrix>
Matrix toEigen(const Mat3d& matrix) {
  return Matrix(bitCast<std::array<double, 9>>(matrix).data());
}

Mat3d fromEntries(const double* entries) {
  return {
      {entries[0], entries[1], entries[2]}, {entries[3], entries[4], entries[5]}, {entries[6], entries[7], entries[8]}};
}

}  // namespace

std::vector<Mat3d> nullSpace(std::span<const Mat3d> rows, int count) {
  Eigen::Matrix<double, 9, 9> gram = Eigen::Matrix<double, 9, 9>::Zero();
  for (const Mat3d& row : rows) {
    const auto entries = toEigen<Vector9d>(row);
    gram.noalias() += entries.lazyProduct(entries.transpose());
  }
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
  const Eigen::PartialPivLU<SmallMatrix> factors(Eigen::Map<const SmallMatrix>(matrix.data(), n, n));
  Eigen::Map<SmallMatrix> solution(right.data(), n, static_cast<int>(right.size()) / n);
  solution = factors.solve(SmallMatrix(solution));
  return solution.allFinite();
}

std::vector<Vec3d> solveDifferences(size_t nodeCount, std::span<const Difference> differences) {
  const auto size = static_cast<int>(nodeCount);
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::MatrixXd right = Eigen::MatrixXd::Zero(size, 3);
  double leastWeight = 1;
  for (const auto& [from, to, change, weight] : differences) {
    entries.emplace_back(from, from, weight);
    entries.emplace_back(to, to, weight);
    entries.emplace_back(std::max(from, to), std::min(from, to), -weight);
    const Eigen::RowVector3d weightedChange(weight * change.x, weight * change.y, weight * change.z);
    right.row(to) += weightedChange;
    right.row(from) -= weightedChange;
    leastWeight = std::min(leastWeight, weight);
  }
  // The gauge prior is far weaker than the weakest edge, so that it does not shrink the differences.
  for (int node = 0; node < size; ++node) entries.emplace_back(node, node, 1e-6 * leastWeight);
  Eigen::SparseMatrix<double> laplacian(size, size);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.setShift(0, 1 + 1e-13);  // keeps the prior from being rounded away beside large weights
  const Eigen::MatrixXd solution = solver.compute(laplacian).solve(right);
  std::vector<Vec3d> values(nodeCount);
  for (int node = 0; node < size; ++node) values[node] = {solution(node, 0), solution(node, 1), solution(node, 2)};
  return values;
}

}  // namespace resurface
