#include "geometry/bundle/block_system.h"

#include <algorithm>
#include <cmath>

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

BlockCholesky& BlockSystem::cholesky() { return cholesky_ ? *cholesky_ : cholesky_.emplace(columns_); }

std::optional<std::vector<BlockSystem::Part>> BlockSystem::solveByCholesky() {
  BlockCholesky& factor = cholesky();
  factor.clear();
  gpu::forEachOnHost(size(), 16, [&](size_t row) {
    for (size_t k = 0; k < columns_[row].size() && columns_[row][k] <= row; ++k)
      factor.set(row, columns_[row][k], valuesOf(blocks_[row][k]));
  });
  factor.factor();
  std::vector<double> values(6 * size());
  for (size_t row = 0; row < size(); ++row) std::copy_n(right_[row].data(), 6, &values[6 * row]);
  factor.solve(values);
  std::vector<Part> solution;
  for (size_t row = 0; row < size(); ++row) {
    if (!solution.emplace_back(&values[6 * row]).allFinite()) return std::nullopt;
  }
  return solution;
}

// A block times a vector waits for memory, so it takes a third as long as a product of blocks.
size_t BlockSystem::iterationsPerFactorisation() {
  size_t blocks = 1;
  for (const std::vector<uint32_t>& row : columns_) blocks += row.size();
  return 3 * cholesky().products() / blocks;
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
    hasConverged_ = residualNorm <= tolerance * tolerance * initialNorm;
    if (hasConverged_) break;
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
