// Arithmetic on the 6x6 blocks of a camera system. Every sum has one order, whatever the width of the vectors.
#pragma once

#include <array>

#include "gpu/base/portable.h"

namespace resurface {

using Six = std::array<double, 6>;

// Column-major, as BlockSystem's blocks are.
using SixBySix = std::array<Six, 6>;

RS_SHARED double dotSix(const double* a, const double* b) {
  return ((a[0] * b[0] + a[2] * b[2]) + a[4] * b[4]) + ((a[1] * b[1] + a[3] * b[3]) + a[5] * b[5]);
}

// sum += factor * values
RS_SHARED void addScaled(double* sum, const double* values, double factor) {
  using Four = double __attribute__((vector_size(32), aligned(8), may_alias));
  using Two = double __attribute__((vector_size(16), aligned(8), may_alias));
  *reinterpret_cast<Four*>(sum) += *reinterpret_cast<const Four*>(values) * factor;
  *reinterpret_cast<Two*>(sum + 4) += *reinterpret_cast<const Two*>(values + 4) * factor;
}

// block += A B^T, where A and B have `Rank` columns.
template <size_t Rank>
RS_SHARED void addOuterProducts(double* __restrict block, const std::array<Six, Rank>& __restrict a,
                                const std::array<Six, Rank>& __restrict b) {
  RS_UNROLL
  for (int column = 0; column < 6; ++column) {
    RS_UNROLL
    for (size_t k = 0; k < Rank; ++k) addScaled(block + 6 * column, a[k].data(), b[k][column]);
  }
}

}  // namespace resurface
