#include "geometry/bundle/lens_terms.h"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include "geometry/bundle/bundle_problem.h"
#include "geometry/solvers/eigen_blocking.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kLeastPhotos = 6;
constexpr size_t kMostPhotos = 16;
constexpr size_t kMostPoints = 700;
// Four more terms take about a thousandth of the cost by chance.
constexpr double kLeastGain = 0.15;

// The factor on fy, then k3, p1 and p2.
using FurtherTerms = std::array<double, 4>;

struct FullReprojection {
  Mat3d startRotation;
  Intrinsics start;
  Observation seen;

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

// Two runs of consecutive photos, which overlap within each run, and differ between them.
std::vector<uint32_t> sampleOfPhotos(const SparseModel& model, uint32_t lens) {
  std::vector<uint32_t> photos = model.registeredPhotos();
  std::erase_if(photos, [&](uint32_t photo) { return model.shots[photo].lens != lens; });
  if (photos.size() <= kMostPhotos) return photos;
  const auto half = static_cast<int64_t>(kMostPhotos / 2);
  photos.erase(photos.begin() + half, photos.begin() + std::ssize(photos) / 2);
  photos.resize(kMostPhotos);
  return photos;
}

std::vector<SparsePoint> sampleOfPoints(const SparseModel& model, const std::vector<uint32_t>& photos) {
  std::vector<SparsePoint> points;
  for (const SparsePoint& point : model.points) {
    SparsePoint kept{point.position, {}};
    std::ranges::copy_if(point.track, std::back_inserter(kept.track),
                         [&](const Observation& seen) { return std::ranges::binary_search(photos, seen.photo); });
    if (kept.track.size() >= 3) points.push_back(std::move(kept));
  }
  return evenSample(points, kMostPoints);
}

std::optional<Intrinsics> extended(const SparseModel& model, const Intrinsics& start,
                                   const std::vector<SparsePoint>& sample) {
  // Ceres orders a group's blocks by address, so each group is one object.
  struct Calibration {
    LensBlock lens;
    FurtherTerms further;
  } shared{{1, start.cx, start.cy, start.distortion.k1, start.distortion.k2},
           {1, start.distortion.k3, start.distortion.p1, start.distortion.p2}};
  std::vector<PoseBlock> poses;
  for (const Shot& shot : model.shots) {
    const Vec3d centre = shot.pose.value_or(Pose{}).centre;
    poses.push_back({0, 0, 0, centre.x, centre.y, centre.z});
  }
  std::vector<PointBlock> points(sample.size());
  ceres::Problem problem;
  ceres::Solver::Options options;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  for (size_t i = 0; i < sample.size(); ++i) {
    points[i] = bitCast<PointBlock>(sample[i].position);
    options.linear_solver_ordering->AddElementToGroup(points[i].data(), 0);
    for (const Observation& seen : sample[i].track) {
      problem.AddResidualBlock(new ceres::AutoDiffCostFunction<FullReprojection, 2, 6, 5, 4, 3>(
                                   new FullReprojection{model.camera(seen.photo).pose.rotation, start, seen}),
                               new ceres::HuberLoss(1), poses[seen.photo].data(), shared.lens.data(),
                               shared.further.data(), points[i].data());
      options.linear_solver_ordering->AddElementToGroup(poses[seen.photo].data(), 1);
    }
  }
  options.linear_solver_ordering->AddElementToGroup(shared.lens.data(), 2);
  options.linear_solver_ordering->AddElementToGroup(shared.further.data(), 2);
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.dense_linear_algebra_library_type = ceres::EIGEN;
  options.max_num_iterations = 12;
  options.function_tolerance = 5e-3;
  options.initial_trust_region_radius = 1e6;
  options.max_trust_region_radius = 1e9;
  options.logging_type = ceres::SILENT;
  pinEigenBlocking();
  const auto solve = [&] {
    ceres::Solver::Options once = options;
    once.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>(*options.linear_solver_ordering);
    ceres::Solver::Summary summary;
    ceres::Solve(once, &problem, &summary);
    return summary.IsSolutionUsable() ? summary.final_cost : NAN;
  };
  problem.SetParameterBlockConstant(shared.further.data());
  const double plain = solve();
  problem.SetParameterBlockVariable(shared.further.data());
  const double full = solve();
  if (!(full < (1 - kLeastGain) * plain)) return std::nullopt;
  const auto [zoom, cx, cy, k1, k2] = shared.lens;
  const auto [aspect, k3, p1, p2] = shared.further;
  return Intrinsics{start.width, start.height, zoom * start.fx, zoom * aspect * start.fy, cx, cy, {k1, k2, p1, p2, k3}};
}

}  // namespace

bool extendLenses(SparseModel& model) {
  bool changed = false;
  for (uint32_t i = 0; i < model.lenses.size(); ++i) {
    Lens& lens = model.lenses[i];
    const std::vector<uint32_t> photos = sampleOfPhotos(model, i);
    if (lens.source == Lens::Source::Given || lens.intrinsics.isWide() || photos.size() < kLeastPhotos) continue;
    const std::vector<SparsePoint> sample = sampleOfPoints(model, photos);
    if (2 * sample.size() < kMostPoints) continue;
    if (const std::optional<Intrinsics> better = extended(model, lens.intrinsics, sample)) {
      lens.intrinsics = *better;
      changed = true;
    }
  }
  return changed;
}

}  // namespace resurface
