#include "geometry/bundle/block_system.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "geometry/bundle/block_math.h"
#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

// Less work than this many products of blocks is not worth a thread's wait at the barrier.
constexpr size_t kProductsPerRange = 500;

double dotOf(const std::vector<BlockSystem::Part>& a, const std::vector<BlockSystem::Part>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += dotSix(a[i].data(), b[i].data());
  return sum;
}

// Overwrites a block's lower triangle with its Cholesky factor, but keeps the reciprocals on the diagonal. They are
// not finite if the block is not positive definite.
void factorBlock(SixBySix& block) {
  for (int column = 0; column < 6; ++column) {
    for (int k = 0; k < column; ++k) addScaled(block[column].data(), block[k].data(), -block[k][column]);
    const double reciprocal = 1 / std::sqrt(block[column][column]);
    for (double& value : block[column]) value *= reciprocal;
    block[column][column] = reciprocal;
  }
}

// values = L^-1 values
void solveLower(const SixBySix& factor, double* values) {
  for (int i = 0; i < 6; ++i) {
    for (int k = 0; k < i; ++k) values[i] -= factor[k][i] * values[k];
    values[i] *= factor[i][i];
  }
}

// values = L^-T values
void solveUpper(const SixBySix& factor, double* values) {
  for (int i = 5; i >= 0; --i) {
    for (int k = i + 1; k < 6; ++k) values[i] -= factor[i][k] * values[k];
    values[i] *= factor[i][i];
  }
}

// The lower triangle of a dense matrix of blocks, row by row.
class BlockTriangle {
 public:
  explicit BlockTriangle(size_t size)
      : size_(size), blocks_(std::make_unique_for_overwrite<SixBySix[]>(size * (size + 1) / 2)) {}

  SixBySix* operator[](size_t row) const { return &blocks_[row * (row + 1) / 2]; }

  // Left-looking Cholesky, a panel of columns at a time. Below the panel, the rows are independent.
  void factor() const {
    constexpr size_t kPanel = 4;
    for (size_t begin = 0; begin < size_; begin += kPanel) {
      const size_t end = std::min(begin + kPanel, size_);
      gpu::forEachOnHost(end - begin, kPanel, [&](size_t i) { finish(begin + i, begin, begin + i + 1); });
      gpu::forEachOnHost(size_ - end, kProductsPerRange / (kPanel * end) + 1,
                         [&](size_t i) { finish(end + i, begin, end); });
    }
  }

 private:
  void finish(size_t row, size_t firstColumn, size_t endColumn) const {
    SixBySix* own = (*this)[row];
    for (size_t column = firstColumn; column < endColumn; ++column) {
      const SixBySix* other = (*this)[column];
      SixBySix sum{};
      for (size_t k = 0; k < column; ++k) addOuterProducts(sum[0].data(), own[k], other[k]);
      SixBySix& block = own[column];
      for (int i = 0; i < 6; ++i) addScaled(block[i].data(), sum[i].data(), -1);
      if (column == row) return factorBlock(block);
      const SixBySix& diagonal = other[column];
      for (int i = 0; i < 6; ++i) {
        for (int k = 0; k < i; ++k) addScaled(block[i].data(), block[k].data(), -diagonal[k][i]);
        for (double& value : block[i]) value *= diagonal[i][i];
      }
    }
  }

  size_t size_;
  std::unique_ptr<SixBySix[]> blocks_;
};

SixBySix valuesOf(const BlockSystem::Block& block) {
  SixBySix values;
  memcpy(&values, block.data(), sizeof(values));
  return values;
}

}  // namespace

BlockSystem::BlockSystem(std::vector<std::vector<uint32_t>> columns)
    : columns_(std::move(columns)), blocks_(size()), right_(size()) {}

void BlockSystem::clearRow(size_t row) {
  blocks_[row].assign(columns_[row].size(), Block::Zero());
  right_[row].setZero();
}

BlockSystem::Block& BlockSystem::at(size_t row, size_t column) {
  return blocks_[row][std::ranges::lower_bound(columns_[row], column) - columns_[row].begin()];
}

std::optional<std::vector<BlockSystem::Part>> BlockSystem::solveByCholesky() const {
  const BlockTriangle factor(size());
  gpu::forEachOnHost(size(), 16, [&](size_t row) {
    std::fill_n(factor[row], row + 1, SixBySix{});
    for (size_t k = 0; k < columns_[row].size() && columns_[row][k] <= row; ++k)
      factor[row][columns_[row][k]] = valuesOf(blocks_[row][k]);
  });
  factor.factor();
  std::vector<Part> solution = right_;
  for (size_t row = 0; row < size(); ++row) {
    for (size_t column = 0; column < row; ++column) {
      for (int k = 0; k < 6; ++k) addScaled(solution[row].data(), factor[row][column][k].data(), -solution[column][k]);
    }
    solveLower(factor[row][row], solution[row].data());
  }
  for (size_t row = size(); row-- > 0;) {
    solveUpper(factor[row][row], solution[row].data());
    if (!solution[row].allFinite()) return std::nullopt;
    for (size_t column = 0; column < row; ++column) {
      for (int k = 0; k < 6; ++k) solution[column][k] -= dotSix(factor[row][column][k].data(), solution[row].data());
    }
  }
  return solution;
}

void BlockSystem::multiply(const std::vector<Part>& vector, std::vector<Part>& product) const {
  // A block times a vector is a sixth of a product of blocks.
  const size_t grain = 6 * kProductsPerRange / columns_.back().size() + 1;
  gpu::forEachOnHost(size(), grain, [&](size_t row) {
    SixBySix sums{};
    for (size_t k = 0; k < columns_[row].size(); ++k) {
      RS_UNROLL
      for (int i = 0; i < 6; ++i)
        addScaled(sums[i].data(), blocks_[row][k].data() + 6 * i, vector[columns_[row][k]][i]);
    }
    for (int i = 1; i < 6; ++i) addScaled(sums[0].data(), sums[i].data(), 1);
    product[row] = Part(sums[0].data());
  });
}

std::optional<std::vector<BlockSystem::Part>> BlockSystem::solve(double tolerance, int maxIterations) {
  std::vector<SixBySix> factors(size());
  gpu::forEachOnHost(size(), 16, [&](size_t row) {
    factors[row] = valuesOf(at(row, row));
    factorBlock(factors[row]);
    for (const uint32_t later : columns_[row]) {
      if (later > row) at(row, later) = at(later, row).transpose();
    }
  });
  std::vector<Part> solution(size(), Part::Zero());
  std::vector<Part> direction = solution;
  std::vector<Part> residual = right_;
  std::vector<Part> work;
  double initialNorm = 0;
  double previousNorm = 1;
  for (int iteration = 0; iteration < maxIterations; ++iteration) {
    work = residual;
    for (size_t i = 0; i < size(); ++i) {
      solveLower(factors[i], work[i].data());
      solveUpper(factors[i], work[i].data());
    }
    const double residualNorm = dotOf(residual, work);
    if (iteration == 0) initialNorm = residualNorm;
    if (!std::isfinite(residualNorm)) return std::nullopt;
    if (residualNorm <= tolerance * tolerance * initialNorm) break;
    for (size_t i = 0; i < size(); ++i) direction[i] = work[i] + residualNorm / previousNorm * direction[i];
    multiply(direction, work);
    const double curvature = dotOf(direction, work);
    if (!(curvature > 0)) return std::nullopt;
    const double step = residualNorm / curvature;
    for (size_t i = 0; i < size(); ++i) {
      solution[i] += step * direction[i];
      residual[i] -= step * work[i];
    }
    previousNorm = residualNorm;
  }
  return solution;
}

}  // namespace resurface
