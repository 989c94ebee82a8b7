#include "compat/bundle.h"

namespace resurface {
namespace {

BundleSolverOptions solverOptionsOf(const BundleOptions& old, BundleSolver kind) {
  return {kind, old.iterations, old.lossScale, leastGainOf(old)};
}

Intrinsics lensWith(const Vec2d& focals) { return {.fx = focals.x, .fy = focals.y}; }

void solveOld(BundleProblem& old, const BundleOptions& options, BundleSolver kind) {
  BundleAdjustmentProblem problem{
      old.unknowns, old.startRotations, {}, old.freedoms, old.terms, old.firstTerms, {}, {}, {}, {}};
  for (const Vec2d& focals : old.startFocals) problem.startLenses.push_back(lensWith(focals));
  for (const auto& [index, mean, weight] : old.lensPriors) problem.lensPriors.push_back({index, mean, weight});
  for (const auto& [index, mean, weight] : old.posePriors) problem.posePriors.push_back({index, mean, weight});
  (kind == BundleSolver::DenseSchur ? solveDenseSchur : solveIterativeSchur)(problem, solverOptionsOf(options, kind));
  old.unknowns = std::move(problem.parameters);
}

}  // namespace

void adjustBundle(SparseModel& model, const BundleOptions& options) {
  const bool holdsLenses = options.turnError > 0;
  const bool refinesMatrix = !holdsLenses && options.places.empty();
  const BundleSolver kind =
      model.shots.size() <= options.mostPhotosForCeres ? BundleSolver::DenseSchur : BundleSolver::IterativeSchur;
  BundleAdjustmentOptions same{.observationsPerPhoto = options.observationsPerPhoto,
                               .refineFocalLength = refinesMatrix,
                               .refinePrincipalPoint = refinesMatrix && options.refinePrincipalPoint,
                               .refineDistortion = !holdsLenses,
                               .solver = solverOptionsOf(options, kind)};
  for (uint32_t photo = 0; photo < options.places.size(); ++photo) {
    if (options.places[photo]) same.centrePriors.push_back({photo, *options.places[photo], options.placeError});
  }
  if (holdsLenses) same.startPosePrior = StartPosePrior{options.turnError, options.shiftError};
  bundleAdjust(model, same);
}

void BundleProblem::evaluate(const Reprojection& term, const double* const* blocks, double* residuals,
                             double** jacobians) const {
  BundleAdjustmentProblem one;
  one.startRotations = {startRotations[term.photo]};
  one.startLenses = {lensWith(startFocals[term.lens])};
  one.lensMasks = {freedoms[term.lens]};
  one.evaluate({0, 0, term.pixel, term.uncertainty}, blocks, residuals, jacobians);
}

void solveWithCeres(BundleProblem& problem, const BundleOptions& options) {
  solveOld(problem, options, BundleSolver::DenseSchur);
}

void solveIteratively(BundleProblem& problem, const BundleOptions& options) {
  solveOld(problem, options, BundleSolver::IterativeSchur);
}

}  // namespace resurface
