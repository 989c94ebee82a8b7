// Our solvers against Ceres, with automatic derivatives of a projection that is written out anew.
#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <Eigen/Cholesky>
#include <numeric>

#include "datasets/render/scene.h"
#include "geometry/bundle/block_system.h"
#include "geometry/bundle/bundle_problem.h"
#include "tests/support.h"

namespace resurface {
namespace {

struct ReferenceReprojection {
  Mat3d startRotation;
  Intrinsics start;
  ReprojectionResidual seen;

  template <class T>
  bool operator()(const T* pose, const T* lens, const T* further, const T* point, T* residuals) const {
    const Vec3<T> offset{point[0] - pose[3], point[1] - pose[4], point[2] - pose[5]};
    const auto row = [&](const Vec3d& axis) { return offset.x * axis.x + offset.y * axis.y + offset.z * axis.z; };
    const Vec3<T> started{row(startRotation.x), row(startRotation.y), row(startRotation.z)};
    const Vec3<T> step{pose[0], pose[1], pose[2]};
    const Vec3<T> turned = cross(step, started);
    const Vec3<T> local = started + (turned + cross(step, turned)) * (2.0 / (1.0 + dot(step, step)));
    const T x = local.x / local.z;
    const T y = local.y / local.z;
    const T r2 = x * x + y * y;
    const T factor = 1.0 + r2 * (lens[3] + r2 * (lens[4] + r2 * further[1])) + 2.0 * (further[2] * y + further[3] * x);
    const Vec2d pixel = seen.pixel.as<double>();
    const double weight = 1.0 / seen.uncertainty;
    residuals[0] = (lens[0] * start.fx * (x * factor + further[3] * r2) + lens[1] - pixel.x) * weight;
    residuals[1] = (lens[0] * further[0] * start.fy * (y * factor + further[2] * r2) + lens[2] - pixel.y) * weight;
    return true;
  }
};

constexpr double kLossScale = 2;
constexpr LensBlock kNoFurtherTerms{1, 0, 0, 0, 0};

// Two lenses, noise and outliers, and a start that is some pixels off.
BundleAdjustmentProblem noisyProblem(bool withFurtherTerms) {
  std::vector<Camera> cameras = scene::orbit(9, 1000);
  for (Camera& camera : cameras) camera.intrinsics = {1000, 750, 1100, 1104, 505, 370, {-0.1, 0.02, 0.002, -0.001}};
  const SparseModel model = modelOfScene(cameras, 60);
  Random random(8);
  BundleAdjustmentProblem problem;
  for (const Camera& camera : cameras) {
    const Vec3d centre = camera.pose.centre + randomVector(random, 0.005);
    problem.parameters.poses.push_back({0, 0, 0, centre.x, centre.y, centre.z});
    problem.startRotations.push_back(randomRotation(random, 0.002) * camera.pose.rotation);
  }
  problem.startLenses.assign(2, Intrinsics::centred(1000, 750, 1090));
  problem.lensMasks.assign(2, {1, 1, 1, 1, 1});
  problem.parameters.lenses.assign(2, {1, 500, 375, -0.09, 0});
  if (withFurtherTerms) problem.parameters.lenses.resize(4, kNoFurtherTerms);
  for (const SparsePoint& point : model.points) {
    problem.parameters.points.push_back(bitCast<PointBlock>(point.position));
    for (const Observation& seen : point.track) {
      const Vec2d noise = Vec2d{gaussian(random), gaussian(random)} * (random.below(40) == 0 ? 3 : 0.3);
      problem.observations.push_back({seen.photo, seen.photo % 2, seen.pixel + noise.as<float>(), 0.5});
    }
    problem.firstObservations.push_back(problem.observations.size());
  }
  return problem;
}

ceres::Solver::Summary solveByCeres(BundleAdjustmentProblem problem) {
  auto& [poses, lenses, points] = problem.parameters;
  const bool holdsFurtherTerms = !problem.hasFurtherTerms();
  lenses.resize(4, kNoFurtherTerms);
  ceres::Problem sum;
  for (size_t point = 0; point < points.size(); ++point) {
    for (const ReprojectionResidual& seen : problem.observationsOf(point)) {
      sum.AddResidualBlock(
          new ceres::AutoDiffCostFunction<ReferenceReprojection, 2, 6, 5, 5, 3>(
              new ReferenceReprojection{problem.startRotations[seen.photo], problem.startLenses[seen.lens], seen}),
          new ceres::CauchyLoss(kLossScale), poses[seen.photo].data(), lenses[seen.lens].data(),
          lenses[2 + seen.lens].data(), points[point].data());
    }
  }
  for (size_t i = 2; i < 4 && holdsFurtherTerms; ++i) sum.SetParameterBlockConstant(lenses[i].data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.function_tolerance = 1e-8;
  options.max_num_iterations = 100;
  options.max_trust_region_radius = 1e9;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &sum, &summary);
  return summary;
}

TEST(BundleSolvers, StartAndEndAtCeressCosts) {
  for (const bool withFurtherTerms : {false, true}) {
    const ceres::Solver::Summary reference = solveByCeres(noisyProblem(withFurtherTerms));
    ASSERT_LT(reference.final_cost, reference.initial_cost / 3);
    for (const BundleSolver kind : {BundleSolver::DenseSchur, BundleSolver::IterativeSchur}) {
      BundleAdjustmentProblem problem = noisyProblem(withFurtherTerms);
      const BundleSummary summary =
          minimise(problem, {.kind = kind, .maxIterations = 100, .lossScale = kLossScale, .functionTolerance = 1e-8});
      EXPECT_NEAR(summary.initialCost / reference.initial_cost, 1, 1e-12);
      EXPECT_NEAR(summary.finalCost / reference.final_cost, 1, 1e-4);
      EXPECT_EQ(problem.costAt(problem.parameters, kLossScale), summary.finalCost);
    }
  }
}

TEST(BlockSystem, FactorsAChainWithLoopsAsEigenDoes) {
  constexpr Eigen::Index kRows = 70;
  Random random(3);
  const auto noise = [&] { return random.uniform(-1, 1); };
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Identity(6 * kRows, 6 * kRows) * 20;
  std::vector<std::vector<uint32_t>> columns(kRows);
  for (Eigen::Index row = 1; row < kRows; ++row) {
    for (const Eigen::Index column : {row - 1, row % 9 == 0 ? static_cast<Eigen::Index>(random.below(row)) : row - 1}) {
      matrix.block<6, 6>(6 * row, 6 * column) = Eigen::MatrixXd::NullaryExpr(6, 6, noise);
      matrix.block<6, 6>(6 * column, 6 * row) = matrix.block<6, 6>(6 * row, 6 * column).transpose();
    }
  }
  for (Eigen::Index i = 0; i < kRows * kRows; ++i) {
    if (!matrix.block<6, 6>(i / kRows * 6, i % kRows * 6).isZero()) columns[i / kRows].push_back(i % kRows);
  }
  const Eigen::VectorXd right = Eigen::VectorXd::NullaryExpr(6 * kRows, noise);
  BlockSystem system(columns);
  for (Eigen::Index row = 0; row < kRows; ++row) {
    system.clearRow(row);
    system.right(row) = right.segment<6>(6 * row);
    for (const Eigen::Index column : columns[row]) system.at(row, column) = matrix.block<6, 6>(6 * row, 6 * column);
  }
  const Eigen::VectorXd expected = matrix.llt().solve(right);
  const std::vector<BlockSystem::Part> solution = system.solveByCholesky().value();
  for (Eigen::Index row = 0; row < kRows; ++row)
    ASSERT_LT((solution[row] - expected.segment<6>(6 * row)).norm(), 1e-12);
  EXPECT_LT(BlockCholesky(columns).products(), kRows * kRows * kRows / 60);  // a tenth of a dense one's
}

TEST(BlockSystem, SolvesAsEigenDoesAndRefusesAnIndefiniteMatrix) {
  for (const Eigen::Index rows : {1, 4, 37}) {
    Random random(rows);
    const auto noise = [&] { return random.uniform(-1, 1); };
    const Eigen::MatrixXd root = Eigen::MatrixXd::NullaryExpr(6 * rows, 9 * rows, noise);
    const Eigen::MatrixXd matrix = root.lazyProduct(root.transpose());
    const Eigen::VectorXd right = Eigen::VectorXd::NullaryExpr(6 * rows, noise);
    std::vector<uint32_t> columns(rows);
    std::iota(columns.begin(), columns.end(), 0);
    BlockSystem system(std::vector(rows, columns));
    for (Eigen::Index row = 0; row < rows; ++row) {
      system.clearRow(row);
      system.right(row) = right.segment<6>(6 * row);
      for (Eigen::Index column = 0; column <= row; ++column)
        system.at(row, column) = matrix.block<6, 6>(6 * row, 6 * column);
    }
    const Eigen::VectorXd expected = matrix.llt().solve(right);
    for (const auto& solution : {system.solveByCholesky().value(), system.solve(1e-12, 1000).value()}) {
      for (Eigen::Index row = 0; row < rows; ++row)
        ASSERT_LT((solution[row] - expected.segment<6>(6 * row)).norm(), 1e-9);
    }
    for (const double spoilt : {-1.0, std::nan("")}) {
      system.at(rows - 1, rows - 1)(5, 5) = spoilt;
      EXPECT_FALSE(system.solveByCholesky());
      EXPECT_FALSE(system.solve(1e-12, 1000));
    }
  }
}

}  // namespace
}  // namespace resurface
