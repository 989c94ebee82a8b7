#include "datasets/modules/ceres.h"

#include <ceres/cost_function.h>
#include <ceres/covariance.h>
#include <ceres/problem.h>

#include <algorithm>

namespace resurface {
namespace {

// The residuals of a linear problem, at its solution.
class LinearCost : public ceres::CostFunction {
 public:
  LinearCost(const BlockJacobian& jacobian, const BlockJacobian::Rows& rows) : values_(rows.values.data()) {
    set_num_residuals(rows.count);
    for (const uint32_t block : rows.blocks) mutable_parameter_block_sizes()->push_back(jacobian.blockSizes[block]);
  }

  bool Evaluate(const double* const* /*parameters*/, double* residuals, double** jacobians) const override {
    std::fill_n(residuals, num_residuals(), 0.0);
    const double* from = values_;
    for (size_t i = 0; jacobians != nullptr && i < parameter_block_sizes().size(); ++i) {
      const int count = num_residuals() * parameter_block_sizes()[i];
      if (jacobians[i] != nullptr) std::copy_n(from, count, jacobians[i]);
      from += count;
    }
    return true;
  }

 private:
  const double* values_;
};

std::vector<std::vector<double>> variancesOf(const BlockJacobian& jacobian, const std::vector<uint32_t>& wanted) {
  // Ceres orders the columns by address.
  const auto stride = static_cast<size_t>(std::ranges::max(jacobian.blockSizes));
  std::vector<double> parameters(stride * jacobian.blockSizes.size());
  const auto blockAt = [&](size_t block) { return &parameters[stride * block]; };
  ceres::Problem problem;
  for (const BlockJacobian::Rows& rows : jacobian.rows) {
    std::vector<double*> blocks(rows.blocks.size());
    std::ranges::transform(rows.blocks, blocks.begin(), blockAt);
    problem.AddResidualBlock(std::make_unique<LinearCost>(jacobian, rows).release(), nullptr, blocks);
  }
  std::vector<std::pair<const double*, const double*>> diagonal;
  diagonal.reserve(wanted.size());
  for (const uint32_t block : wanted) diagonal.emplace_back(blockAt(block), blockAt(block));
  ceres::Covariance covariance({});
  if (!covariance.Compute(diagonal, &problem)) return {};
  std::vector<std::vector<double>> variances(jacobian.blockSizes.size());
  std::vector<double> matrix(stride * stride);
  for (const uint32_t block : wanted) {
    covariance.GetCovarianceBlock(blockAt(block), blockAt(block), matrix.data());
    const auto size = static_cast<size_t>(jacobian.blockSizes[block]);
    for (size_t i = 0; i < size; ++i) variances[block].push_back(matrix[i * (size + 1)]);
  }
  return variances;
}

}  // namespace
}  // namespace resurface

extern "C" const resurface::CeresFunctions kResurfaceModule{resurface::variancesOf};
