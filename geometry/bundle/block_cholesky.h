// The Cholesky factorisation of a matrix that is sparse in blocks of 6x6. No thread count changes the result.
#pragma once

#include <span>
#include <vector>

#include "geometry/bundle/block_math.h"

namespace resurface {

// Overwrites a block's lower triangle with its Cholesky factor, but keeps the reciprocals on the diagonal. They are
// not finite if the block is not positive definite.
void factorBlock(SixBySix& block);
// values = L^-1 values, and L^-T values
void solveLower(const SixBySix& factor, double* values);
void solveUpper(const SixBySix& factor, double* values);

class BlockCholesky {
 public:
  // Orders the rows by approximate minimum degree, and finds the factor's structure. `columns` is as BlockSystem's.
  explicit BlockCholesky(std::span<const std::vector<uint32_t>> columns);

  // Of two blocks, in one factorisation.
  [[nodiscard]] size_t products() const { return products_; }

  // Sets the matrix to zero. Threads may then set different blocks at once, each for itself and its transpose.
  void clear();
  void set(uint32_t row, uint32_t column, const SixBySix& block);
  void factor();
  // Replaces the right-hand side, six values a row, by the solution.
  void solve(std::span<double> values) const;

 private:
  void finish(size_t row, size_t firstColumn, size_t endColumn);

  std::vector<uint32_t> positions_;             // of the matrix's rows in the factor
  std::vector<std::vector<uint32_t>> columns_;  // per row of the factor, ascending to the diagonal
  std::vector<std::vector<SixBySix>> blocks_;
  size_t products_ = 0;
};

}  // namespace resurface
