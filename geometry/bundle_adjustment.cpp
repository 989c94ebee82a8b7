#include "geometry/bundle_adjustment.h"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <numeric>

#include "geometry/rotation.h"

namespace resurface {
namespace {

// A turn from the starting rotation, as the vector part of a quaternion with w = 1, and the centre.
// That needs no trigonometry, whose last bit would depend on the machine.
using PoseBlock = std::array<double, 6>;
// A factor on both focal lengths, cx, cy, k1, k2.
using LensBlock = std::array<double, 5>;
using PointBlock = std::array<double, 3>;

struct ReprojectionError {
  Mat3d startRotation;
  Vec2d focal;
  Vec2d pixel;
  double weight;

  template <class T>
  bool operator()(const T* pose, const T* lens, const T* point, T* residuals) const {
    const Vec3<T> turn{pose[0], pose[1], pose[2]};
    const Vec3<T> start = startRotation * Vec3<T>{point[0] - pose[3], point[1] - pose[4], point[2] - pose[5]};
    const Vec3<T> swept = cross(turn, start);
    const Vec3<T> local = start + (swept + cross(turn, swept)) * (2.0 / (1.0 + dot(turn, turn)));
    const T x = local.x / local.z;
    const T y = local.y / local.z;
    const T r2 = x * x + y * y;
    const T stretch = lens[0] * (1.0 + r2 * (lens[3] + r2 * lens[4]));
    residuals[0] = (focal.x * stretch * x + lens[1] - pixel.x) * weight;
    residuals[1] = (focal.y * stretch * y + lens[2] - pixel.y) * weight;
    return true;
  }
};

// A weak pull towards an ordinary lens, which decides only what the photos leave open.
struct LensPrior {
  LensBlock usual;
  LensBlock spread;

  template <class T>
  bool operator()(const T* lens, T* residuals) const {
    for (size_t i = 0; i < usual.size(); ++i) residuals[i] = (lens[i] - usual[i]) / spread[i];
    return true;
  }
};

// Ceres's own calls libm's log.
class CauchyLoss : public ceres::LossFunction {
 public:
  explicit CauchyLoss(double scale) : scaleSquared_(scale * scale) {}

  void Evaluate(double squaredError, double* rho) const override {
    const double growth = 1 + squaredError / scaleSquared_;
    rho[0] = scaleSquared_ * logarithm(growth);
    rho[1] = 1 / growth;
    rho[2] = -1 / (scaleSquared_ * growth * growth);
  }

 private:
  double scaleSquared_;
};

// Long tracks first, each only while some part of some photo that sees it is short of observations.
std::vector<uint32_t> choosePoints(const SparseModel& model, int observationsPerPhoto) {
  constexpr int kSide = 4;
  constexpr size_t kLongEnough = 6;
  std::vector<uint32_t> order(model.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](uint32_t i) {
    return std::pair(std::min(model.points[i].track.size(), kLongEnough), mixBits(i));
  });
  const auto partOf = [&](const Observation& observation) {
    const Intrinsics& lens = model.intrinsicsOf(observation.photo);
    const int column = clampTo(static_cast<int>(observation.pixel.x) * kSide / lens.width, 0, kSide - 1);
    const int row = clampTo(static_cast<int>(observation.pixel.y) * kSide / lens.height, 0, kSide - 1);
    return (observation.photo * kSide + row) * kSide + column;
  };
  std::vector<int> wanted(model.shots.size() * kSide * kSide, observationsPerPhoto / (kSide * kSide) + 1);
  std::vector<uint32_t> chosen;
  for (const uint32_t i : order) {
    const Track& track = model.points[i].track;
    if (std::ranges::none_of(track, [&](const Observation& seen) { return wanted[partOf(seen)] > 0; })) continue;
    for (const Observation& seen : track) --wanted[partOf(seen)];
    chosen.push_back(i);
  }
  return chosen;
}

void constrainLens(ceres::Problem& problem, const Lens& lens, LensBlock& block, const BundleOptions& options) {
  const bool given = lens.source == Lens::Source::Given;
  std::vector<int> held;
  if (given || !options.refineFocal) held.push_back(0);
  if (given || !options.refinePrincipalPoint) held.insert(held.end(), {1, 2});
  if (!options.refineDistortion) held.insert(held.end(), {3, 4});
  if (held.size() == block.size()) return problem.SetParameterBlockConstant(block.data());
  if (!held.empty()) problem.SetManifold(block.data(), new ceres::SubsetManifold(static_cast<int>(block.size()), held));
  const Intrinsics centred = Intrinsics::centred(lens.intrinsics.width, lens.intrinsics.height, 1);
  const double offCentre = 0.005 * centred.longerSide();
  const LensPrior prior{{1, centred.cx, centred.cy, 0, 0},
                        {lens.source == Lens::Source::Exif ? 0.01 : 0.2, offCentre, offCentre, 0.1, 0.05}};
  problem.AddResidualBlock(new ceres::AutoDiffCostFunction<LensPrior, 5, 5>(new LensPrior(prior)), nullptr,
                           block.data());
}

ceres::Solver::Options solverOptions(size_t photoCount, int iterations) {
  // Eigen blocks its products by the cache sizes that it detects, and the blocks set the order of sums.
  Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 8 << 20);
  ceres::Solver::Options options;
  options.linear_solver_type = photoCount <= 100 ? ceres::DENSE_SCHUR : ceres::SPARSE_SCHUR;
  options.dense_linear_algebra_library_type = ceres::EIGEN;
  options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;
  options.num_threads = 1;
  options.max_num_iterations = iterations;
  options.function_tolerance = 1e-4;
  options.initial_trust_region_radius = 1e6;
  options.max_trust_region_radius = 1e9;  // some damping must stay, since frame and scale are free
  options.logging_type = ceres::SILENT;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  return options;
}

}  // namespace

double adjustBundle(SparseModel& model, const BundleOptions& options) {
  const std::vector<uint32_t> chosen = choosePoints(model, options.observationsPerPhoto);
  if (chosen.empty()) return 0;
  // Ceres orders a group's blocks by address, so each group is one array.
  std::vector<PointBlock> points(chosen.size());
  std::vector<PoseBlock> poses(model.shots.size());
  std::vector<LensBlock> lenses(model.lenses.size());
  CauchyLoss loss(options.lossScale);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(ownership);
  const ceres::Solver::Options solver = solverOptions(model.shots.size(), options.iterations);

  for (size_t i = 0; i < chosen.size(); ++i) {
    points[i] = bitCast<PointBlock>(model.points[chosen[i]].position);
    for (const Observation& seen : model.points[chosen[i]].track) {
      const auto [intrinsics, pose] = model.camera(seen.photo);
      const uint32_t lens = model.shots[seen.photo].lens;
      poses[seen.photo] = {0, 0, 0, pose.centre.x, pose.centre.y, pose.centre.z};
      lenses[lens] = {1, intrinsics.cx, intrinsics.cy, intrinsics.distortion.k1, intrinsics.distortion.k2};
      auto* error = new ReprojectionError{
          pose.rotation, {intrinsics.fx, intrinsics.fy}, seen.pixel.as<double>(), 1.0 / seen.uncertainty};
      problem.AddResidualBlock(new ceres::AutoDiffCostFunction<ReprojectionError, 2, 6, 5, 3>(error), &loss,
                               poses[seen.photo].data(), lenses[lens].data(), points[i].data());
      solver.linear_solver_ordering->AddElementToGroup(poses[seen.photo].data(), 1);
      solver.linear_solver_ordering->AddElementToGroup(lenses[lens].data(), 2);
    }
    solver.linear_solver_ordering->AddElementToGroup(points[i].data(), 0);
  }
  const int observationCount = problem.NumResidualBlocks();
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (problem.HasParameterBlock(lenses[i].data())) constrainLens(problem, model.lenses[i], lenses[i], options);
  }

  ceres::Solver::Summary summary;
  ceres::Solve(solver, &problem, &summary);

  for (size_t i = 0; i < chosen.size(); ++i) model.points[chosen[i]].position = bitCast<Vec3d>(points[i]);
  for (size_t i = 0; i < poses.size(); ++i) {
    if (!problem.HasParameterBlock(poses[i].data())) continue;
    const auto [turn, centre] = bitCast<std::array<Vec3d, 2>>(poses[i]);
    model.shots[i].pose = Pose{toRotation({1, turn}) * model.shots[i].pose->rotation, centre};
  }
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (!problem.HasParameterBlock(lenses[i].data())) continue;
    Intrinsics& lens = model.lenses[i].intrinsics;
    const auto [zoom, cx, cy, k1, k2] = lenses[i];
    lens = {lens.width, lens.height, lens.fx * zoom, lens.fy * zoom, cx, cy, {k1, k2}};
  }
  return summary.final_cost / observationCount;
}

}  // namespace resurface
