#pragma once

#include <cstdint>
#include <vector>

namespace resurface {

// A sparse Jacobian of residuals with unit variance.
struct BlockJacobian {
  struct Rows {
    int count;
    std::vector<uint32_t> blocks;
    std::vector<double> values;  // for each block in turn, row by row
  };

  std::vector<int> blockSizes;
  std::vector<Rows> rows;
};

}  // namespace resurface
