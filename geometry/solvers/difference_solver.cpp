#include "geometry/solvers/difference_solver.h"

#include <Eigen/SparseCholesky>

namespace resurface {

struct DifferenceSolver::Factorisation : Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> {};

DifferenceSolver::DifferenceSolver(size_t nodeCount) : size_(static_cast<int>(nodeCount)) {}

DifferenceSolver::~DifferenceSolver() = default;

std::vector<Vec3d> DifferenceSolver::solve(std::span<const Difference> differences) {
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::MatrixXd right = Eigen::MatrixXd::Zero(size_, 3);
  double minWeight = 1;
  for (const auto& [from, to, change, weight] : differences) {
    entries.emplace_back(from, from, weight);
    entries.emplace_back(to, to, weight);
    entries.emplace_back(std::max(from, to), std::min(from, to), -weight);
    const Eigen::RowVector3d weightedChange(weight * change.x, weight * change.y, weight * change.z);
    right.row(to) += weightedChange;
    right.row(from) -= weightedChange;
    minWeight = std::min(minWeight, weight);
  }
  // The gauge prior is far weaker than the weakest edge, so that it does not shrink the differences.
  for (int node = 0; node < size_; ++node) entries.emplace_back(node, node, 1e-6 * minWeight);
  Eigen::SparseMatrix<double> laplacian(size_, size_);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  if (!factorisation_) {
    factorisation_ = std::make_unique<Factorisation>();
    factorisation_->setShift(0, 1 + 1e-13);  // keeps the prior from being rounded away beside large weights
    factorisation_->analyzePattern(laplacian);
  }
  factorisation_->factorize(laplacian);
  const Eigen::MatrixXd solution = factorisation_->solve(right);
  std::vector<Vec3d> values(size_);
  for (int node = 0; node < size_; ++node) values[node] = {solution(node, 0), solution(node, 1), solution(node, 2)};
  return values;
}

}  // namespace resurface
