#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include "geometry/bundle/bundle_problem.h"

namespace resurface {
namespace {

class ReprojectionError : public ceres::SizedCostFunction<2, 6, 5, 3> {
 public:
  ReprojectionError(const BundleProblem& problem, const Reprojection& term) : problem_(problem), term_(term) {}

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    problem_.evaluate(term_, blocks, residuals, jacobians);
    return true;
  }

 private:
  const BundleProblem& problem_;
  const Reprojection& term_;
};

class RobustLoss : public ceres::LossFunction {
 public:
  explicit RobustLoss(double scale) : scale_(scale) {}

  void Evaluate(double squaredError, double* rho) const override {
    std::ranges::copy(robustLoss(squaredError, scale_), rho);
  }

 private:
  double scale_;
};

template <class Block>
void addPriors(const std::vector<Prior<Block>>& priors, std::vector<Block>& blocks, ceres::Problem& problem) {
  constexpr int kSize = std::tuple_size_v<Block>;
  for (const Prior<Block>& prior : priors) {
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Prior<Block>, kSize, kSize>(new Prior<Block>(prior)),
                             nullptr, blocks[prior.index].data());
  }
}

ceres::Solver::Options solverOptions(const BundleOptions& wanted) {
  // Eigen blocks its products by the cache sizes that it detects, and the blocks set the order of sums.
  Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 8 << 20);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.dense_linear_algebra_library_type = ceres::EIGEN;
  options.num_threads = 1;
  options.max_num_iterations = wanted.iterations;
  options.function_tolerance = leastGainOf(wanted);
  options.use_nonmonotonic_steps = !wanted.places.empty();
  options.initial_trust_region_radius = 1e6;
  options.max_trust_region_radius = 1e9;  // some damping must stay, since frame and scale are free
  options.logging_type = ceres::SILENT;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  return options;
}

}  // namespace

// Ceres orders a group's blocks by address, so each group is one array.
void solveWithCeres(BundleProblem& problem, const BundleOptions& options) {
  auto& [poses, lenses, points] = problem.unknowns;
  RobustLoss loss(options.lossScale);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem sum(ownership);
  const ceres::Solver::Options solver = solverOptions(options);
  for (size_t point = 0; point < points.size(); ++point) {
    for (size_t i = problem.firstTerms[point]; i < problem.firstTerms[point + 1]; ++i) {
      const Reprojection& term = problem.terms[i];
      sum.AddResidualBlock(new ReprojectionError(problem, term), &loss, poses[term.photo].data(),
                           lenses[term.lens].data(), points[point].data());
      solver.linear_solver_ordering->AddElementToGroup(poses[term.photo].data(), 1);
      solver.linear_solver_ordering->AddElementToGroup(lenses[term.lens].data(), 2);
    }
    solver.linear_solver_ordering->AddElementToGroup(points[point].data(), 0);
  }
  addPriors(problem.lensPriors, lenses, sum);
  addPriors(problem.posePriors, poses, sum);
  ceres::Solver::Summary summary;
  ceres::Solve(solver, &sum, &summary);
  // Ceres then leaves the unknowns as they were, mostly since a factorisation failed, which conjugate gradients avoid.
  if (!summary.IsSolutionUsable()) solveIteratively(problem, options);
}

}  // namespace resurface
