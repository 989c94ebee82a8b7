#include "geometry/bundle/block_system.h"

#include <Eigen/LU>
#include <algorithm>

#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr size_t kRowsPerRange = 16;

double dotOf(const std::vector<BlockSystem::Part>& a, const std::vector<BlockSystem::Part>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += a[i].dot(b[i]);
  return sum;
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

void BlockSystem::multiply(const std::vector<Part>& vector, std::vector<Part>& product) const {
  gpu::detail::forEachRange(size(), kRowsPerRange, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      Part sum = Part::Zero();
      for (size_t k = 0; k < columns_[row].size(); ++k) sum += blocks_[row][k].lazyProduct(vector[columns_[row][k]]);
      product[row] = sum;
    }
  });
}

std::vector<BlockSystem::Part> BlockSystem::solve(double tolerance, int mostIterations) {
  std::vector<Block> inverses(size());
  for (size_t row = 0; row < size(); ++row) {
    inverses[row] = at(row, row).inverse();
    for (const uint32_t later : columns_[row]) {
      if (later > row) at(row, later) = at(later, row).transpose();
    }
  }
  std::vector<Part> solution(size(), Part::Zero());
  std::vector<Part> direction = solution;
  std::vector<Part> residual = right_;
  std::vector<Part> work(size());
  double initialNorm = 0;
  double previousNorm = 1;
  for (int iteration = 0; iteration < mostIterations; ++iteration) {
    for (size_t i = 0; i < size(); ++i) work[i] = inverses[i].lazyProduct(residual[i]);
    const double residualNorm = dotOf(residual, work);
    if (iteration == 0) initialNorm = residualNorm;
    if (!(residualNorm > tolerance * tolerance * initialNorm)) break;
    for (size_t i = 0; i < size(); ++i) direction[i] = work[i] + residualNorm / previousNorm * direction[i];
    multiply(direction, work);
    const double step = residualNorm / dotOf(direction, work);
    for (size_t i = 0; i < size(); ++i) {
      solution[i] += step * direction[i];
      residual[i] -= step * work[i];
    }
    previousNorm = residualNorm;
  }
  return solution;
}

}  // namespace resurface
