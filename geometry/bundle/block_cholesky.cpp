#include "geometry/bundle/block_cholesky.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>

#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

std::vector<uint32_t> minimumDegreePositions(std::span<const std::vector<uint32_t>> columns) {
  const auto size = static_cast<int>(columns.size());
  Eigen::SparseMatrix<char> pattern(size, size);
  for (int row = 0; row < size; ++row) {
    pattern.startVec(row);
    for (const uint32_t column : columns[row]) pattern.insertBack(column, row) = 1;
  }
  pattern.finalize();
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  Eigen::AMDOrdering<int>()(pattern, order);
  std::vector<uint32_t> positions(size);
  for (int position = 0; position < size; ++position) positions[order.indices()[position]] = position;
  return positions;
}

}  // namespace

void factorBlock(SixBySix& block) {
  for (int column = 0; column < 6; ++column) {
    for (int k = 0; k < column; ++k) addScaled(block[column].data(), block[k].data(), -block[k][column]);
    const double reciprocal = 1 / std::sqrt(block[column][column]);
    for (double& value : block[column]) value *= reciprocal;
    block[column][column] = reciprocal;
  }
}

void solveLower(const SixBySix& factor, double* values) {
  for (int i = 0; i < 6; ++i) {
    for (int k = 0; k < i; ++k) values[i] -= factor[k][i] * values[k];
    values[i] *= factor[i][i];
  }
}

void solveUpper(const SixBySix& factor, double* values) {
  for (int i = 5; i >= 0; --i) {
    for (int k = i + 1; k < 6; ++k) values[i] -= factor[i][k] * values[k];
    values[i] *= factor[i][i];
  }
}

// A row of the factor has a block wherever the elimination tree leads from one of the matrix's (Liu 1986).
BlockCholesky::BlockCholesky(std::span<const std::vector<uint32_t>> columns) : columns_(columns.size()) {
  // Lenses come first and touch every pose, so a small system is merely reversed.
  constexpr size_t kMaxUnordered = 32;
  for (size_t row = columns.size(); row-- > 0;) positions_.push_back(row);
  if (columns.size() > kMaxUnordered) positions_ = minimumDegreePositions(columns);
  std::vector<uint32_t> rows(columns.size());
  for (uint32_t row = 0; row < rows.size(); ++row) rows[positions_[row]] = row;
  constexpr uint32_t kNone = ~0U;
  std::vector<uint32_t> parents(rows.size(), kNone);
  std::vector<uint32_t> lastRows(rows.size(), kNone);
  std::vector<uint32_t> heights(rows.size());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (const uint32_t column : columns[rows[row]]) {
      for (uint32_t at = positions_[column]; at < row && lastRows[at] != row; at = parents[at]) {
        lastRows[at] = row;
        if (parents[at] == kNone) parents[at] = row;
        columns_[row].push_back(at);
        products_ += ++heights[at];
      }
    }
    std::ranges::sort(columns_[row]);
    columns_[row].push_back(row);
  }
}

void BlockCholesky::clear() {
  blocks_.resize(columns_.size());
  gpu::forEachOnHost(blocks_.size(), 16, [&](size_t row) { blocks_[row].assign(columns_[row].size(), {}); });
}

void BlockCholesky::set(uint32_t row, uint32_t column, const SixBySix& block) {
  const auto [left, below] = std::minmax(positions_[row], positions_[column]);
  SixBySix& target = blocks_[below][std::ranges::lower_bound(columns_[below], left) - columns_[below].begin()];
  target = block;
  for (int i = 0; i < 36 && below != positions_[row]; ++i) target[i / 6][i % 6] = block[i % 6][i / 6];
}

RS_SHARED void BlockCholesky::finish(size_t row, size_t firstColumn, size_t endColumn) {
  const std::vector<uint32_t>& own = columns_[row];
  for (size_t at = std::ranges::lower_bound(own, firstColumn) - own.begin(); at < own.size() && own[at] < endColumn;
       ++at) {
    const std::vector<uint32_t>& other = columns_[own[at]];
    const std::vector<SixBySix>& otherBlocks = blocks_[own[at]];
    SixBySix sum{};
    // Both lists end in this column, which stops the search.
    for (size_t i = 0, k = 0; i < at; ++i) {
      while (other[k] < own[i]) ++k;
      if (other[k] == own[i]) addOuterProducts(sum[0].data(), blocks_[row][i], otherBlocks[k]);
    }
    SixBySix& block = blocks_[row][at];
    for (int i = 0; i < 6; ++i) addScaled(block[i].data(), sum[i].data(), -1);
    if (own[at] == row) return factorBlock(block);
    const SixBySix& diagonal = otherBlocks.back();
    for (int i = 0; i < 6; ++i) {
      for (int k = 0; k < i; ++k) addScaled(block[i].data(), block[k].data(), -diagonal[k][i]);
      for (double& value : block[i]) value *= diagonal[i][i];
    }
  }
}

// Left-looking, a panel of columns at a time. Below the panel, the rows are independent.
void BlockCholesky::factor() {
  constexpr size_t kPanel = 4;
  // Less work than this is not worth a thread's wait at the barrier.
  constexpr size_t kProductsPerRange = 500;
  const size_t size = columns_.size();
  for (size_t begin = 0; begin < size; begin += kPanel) {
    const size_t end = std::min(begin + kPanel, size);
    gpu::forEachOnHost(end - begin, kPanel, [&](size_t i) { finish(begin + i, begin, begin + i + 1); });
    gpu::forEachOnHost(size - end, kProductsPerRange / (kPanel * columns_[end - 1].size()) + 1,
                       [&](size_t i) { finish(end + i, begin, end); });
  }
}

void BlockCholesky::solve(std::span<double> values) const {
  std::vector<Six> ordered(positions_.size());
  for (size_t row = 0; row < ordered.size(); ++row) std::copy_n(&values[6 * row], 6, ordered[positions_[row]].begin());
  for (size_t row = 0; row < ordered.size(); ++row) {
    for (size_t at = 0; at + 1 < columns_[row].size(); ++at) {
      for (int k = 0; k < 6; ++k)
        addScaled(ordered[row].data(), blocks_[row][at][k].data(), -ordered[columns_[row][at]][k]);
    }
    solveLower(blocks_[row].back(), ordered[row].data());
  }
  for (size_t row = ordered.size(); row-- > 0;) {
    solveUpper(blocks_[row].back(), ordered[row].data());
    for (size_t at = 0; at + 1 < columns_[row].size(); ++at) {
      for (int k = 0; k < 6; ++k)
        ordered[columns_[row][at]][k] -= dotSix(blocks_[row][at][k].data(), ordered[row].data());
    }
  }
  for (size_t row = 0; row < ordered.size(); ++row) std::ranges::copy(ordered[positions_[row]], &values[6 * row]);
}

}  // namespace resurface
