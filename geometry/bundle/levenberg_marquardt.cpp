// Levenberg-Marquardt over the reduced camera system, which a Cholesky factorisation or conjugate gradients solve
// (Agarwal, Snavely, Seitz and Szeliski, "Bundle Adjustment in the Large", 2010).
#include <algorithm>

#include "geometry/bundle/reduced_camera_system.h"

namespace resurface {
BundleSummary minimise(BundleAdjustmentProblem& problem, const BundleSolverOptions& options) {
  constexpr double kMinDamping = 1e-9;  // some must stay, since the gauge is free
  // Under heavier damping any step is short, so a small gain shows no minimum. Under the last, the solver has stalled.
  constexpr double kMaxDampingToConverge = 0.02;
  constexpr double kMaxDamping = 1e4;
  // Exact data leaves only rounding errors, whose relative changes mean nothing.
  const double negligibleCost = 1e-12 * static_cast<double>(problem.observations.size());
  ReducedCameraSystem system(problem, options.lossScale);
  double cost = problem.costAt(problem.parameters, options.lossScale);
  BundleSummary summary{options.kind, 0, false, cost, cost, problem.observations.size()};
  // A step must beat the worst of these costs, the latest (Grippo, Lampariello and Lucidi 1986).
  std::vector<double> recent(options.useNonmonotonicSteps ? 5 : 1, cost);
  BundleParameters best = problem.parameters;
  double damping = 1e-6;  // the start is good, so the first step is nearly Gauss-Newton's
  for (; summary.iterations < options.maxIterations && !summary.converged && damping < kMaxDamping;
       ++summary.iterations) {
    std::optional<BundleParameters> moved = system.step(damping, summary.solver);
    // Embedded point iterations (Jeong et al. 2010). A long step along a curved valley of the cost, such as that of a
    // focal length against the distances, mostly errs in the points.
    if (moved) system.refinePoints(*moved);
    const double next = moved ? problem.costAt(*moved, options.lossScale) : INFINITY;
    summary.converged = damping < kMaxDampingToConverge &&
                        magnitude(cost - next) < options.functionTolerance * greater(cost, negligibleCost);
    if (!(next < std::ranges::max(recent))) {
      damping *= 10;
      continue;
    }
    if (next < cost) damping = greater(damping / 5, kMinDamping);
    problem.parameters = std::move(*moved);
    std::shift_left(recent.begin(), recent.end(), 1);
    cost = recent.back() = next;
    if (cost >= summary.finalCost) continue;
    summary.finalCost = cost;
    best = problem.parameters;
  }
  problem.parameters = std::move(best);
  if (summary.solver == BundleSolver::Automatic) summary.solver = BundleSolver::IterativeSchur;
  return summary;
}

}  // namespace resurface
