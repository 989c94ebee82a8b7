// A symmetric, positive definite system of equations whose matrix is sparse in blocks of 6x6.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "geometry/bundle/block_cholesky.h"

namespace resurface {

class BlockSystem {
 public:
  using Block = Eigen::Matrix<double, 6, 6>;
  using Part = Eigen::Matrix<double, 6, 1>;

  // Per row, the columns that have a block: ascending, the diagonal among them, and symmetric.
  explicit BlockSystem(std::vector<std::vector<uint32_t>> columns);

  [[nodiscard]] size_t size() const { return columns_.size(); }
  [[nodiscard]] const std::vector<uint32_t>& columnsOf(size_t row) const { return columns_[row]; }

  // Threads may fill different rows at once. Only blocks up to the diagonal count.
  void clearRow(size_t row);
  Block& at(size_t row, size_t column);
  Part& right(size_t row) { return right_[row]; }

  // By conjugate gradients with the block-Jacobi preconditioner, until the residual has shrunk by `tolerance`.
  // Nothing if the matrix turns out indefinite or not finite.
  std::optional<std::vector<Part>> solve(double tolerance, int maxIterations);

  // Whether the last of those reached its tolerance.
  [[nodiscard]] bool hasConverged() const { return hasConverged_; }

  // Nothing if rounding has left the matrix indefinite.
  std::optional<std::vector<Part>> solveByCholesky();
  // The iterations of conjugate gradients that take about as long as that.
  [[nodiscard]] size_t iterationsPerFactorisation();

 private:
  BlockCholesky& cholesky();
  void multiply(const std::vector<Part>& vector, std::vector<Part>& product) const;

  std::vector<std::vector<uint32_t>> columns_;
  std::vector<std::vector<Block>> blocks_;
  std::vector<Part> right_;
  std::optional<BlockCholesky> cholesky_;
  bool hasConverged_ = false;
};

}  // namespace resurface
