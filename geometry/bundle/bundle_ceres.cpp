// Levenberg-Marquardt by Ceres, with a dense Cholesky factorisation of the Schur complement.
#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include "geometry/bundle/bundle_problem.h"
#include "geometry/solvers/eigen_blocking.h"

namespace resurface {
namespace {

class ReprojectionError : public ceres::SizedCostFunction<2, 6, 5, 3> {
 public:
  ReprojectionError(const BundleAdjustmentProblem& problem, const Reprojection& observation)
      : problem_(problem), observation_(observation) {}

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    problem_.evaluate(observation_, blocks, residuals, jacobians);
    return std::isfinite(residuals[0] + residuals[1]);  // or else Ceres would print a warning
  }

 private:
  const BundleAdjustmentProblem& problem_;
  const Reprojection& observation_;
};

class DistanceError : public ceres::SizedCostFunction<1, 3, 3> {
 public:
  explicit DistanceError(const DistanceResidual& distance) : distance_(distance) {}

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    const auto [residual, byFirst] = distance_.linearise(blocks[0], blocks[1]);
    residuals[0] = residual;
    for (int block = 0; block < 2 && jacobians != nullptr; ++block) {
      for (int i = 0; i < 3 && jacobians[block] != nullptr; ++i)
        jacobians[block][i] = block == 0 ? byFirst[i] : -byFirst[i];
    }
    return true;
  }

 private:
  const DistanceResidual& distance_;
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
void addPriors(const std::vector<PriorResidual<Block>>& priors, std::vector<Block>& blocks, ceres::Problem& problem) {
  constexpr int kSize = std::tuple_size_v<Block>;
  for (const PriorResidual<Block>& prior : priors) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<PriorResidual<Block>, kSize, kSize>(new PriorResidual<Block>(prior)), nullptr,
        blocks[prior.index].data());
  }
}

ceres::Solver::Options ceresOptionsOf(const BundleSolverOptions& wanted) {
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.dense_linear_algebra_library_type = ceres::EIGEN;
  options.num_threads = 1;
  options.max_num_iterations = wanted.maxIterations;
  options.function_tolerance = wanted.functionTolerance;
  options.use_nonmonotonic_steps = wanted.useNonmonotonicSteps;
  options.initial_trust_region_radius = 1e6;  // the start is good, so the first step is nearly Gauss-Newton's
  options.max_trust_region_radius = 1e9;      // some damping must stay, since the gauge is free
  options.logging_type = ceres::SILENT;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  return options;
}

}  // namespace

// Ceres orders a group's blocks by address, so each group is one array. It eliminates group 0.
BundleSummary solveDenseSchur(BundleAdjustmentProblem& problem, const BundleSolverOptions& options) {
  auto& [poses, lenses, points] = problem.parameters;
  RobustLoss loss(options.lossScale);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem sum(ownership);
  const ceres::Solver::Options solver = ceresOptionsOf(options);
  ceres::ParameterBlockOrdering& ordering = *solver.linear_solver_ordering;
  for (size_t point = 0; point < points.size(); ++point) {
    for (const Reprojection& seen : problem.observationsOf(point)) {
      sum.AddResidualBlock(new ReprojectionError(problem, seen), &loss, poses[seen.photo].data(),
                           lenses[seen.lens].data(), points[point].data());
      ordering.AddElementToGroup(poses[seen.photo].data(), 1);
      ordering.AddElementToGroup(lenses[seen.lens].data(), 2);
    }
    ordering.AddElementToGroup(points[point].data(), 0);
  }
  for (const uint32_t point : problem.coupledPoints()) ordering.AddElementToGroup(points[point].data(), 3);
  addPriors(problem.lensPriors, lenses, sum);
  addPriors(problem.posePriors, poses, sum);
  addPriors(problem.pointPriors, points, sum);
  for (const DistanceResidual& each : problem.distances)
    sum.AddResidualBlock(new DistanceError(each), nullptr, points[each.first].data(), points[each.second].data());
  pinEigenBlocking();
  ceres::Solver::Summary summary;
  ceres::Solve(solver, &sum, &summary);
  // Ceres then leaves the parameters as they were, mostly since a factorisation failed, which conjugate gradients
  // avoid.
  if (!summary.IsSolutionUsable()) return solveIterativeSchur(problem, options);
  // Its list of iterations starts with the evaluation of the start.
  return {BundleSolver::DenseSchur,
          static_cast<int>(summary.iterations.size()) - 1,
          summary.termination_type == ceres::CONVERGENCE,
          summary.initial_cost,
          summary.final_cost,
          problem.observations.size()};
}

}  // namespace resurface
