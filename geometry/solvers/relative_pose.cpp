#include "geometry/solvers/relative_pose.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/five_point.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

// Rays nearer to parallel than this may cross on either side of the cameras, by noise alone.
constexpr double kParallelSineSquared = radians(0.2) * radians(0.2);

bool isPlausible(const RelativePose& pose, const Correspondence& pair) {
  const PairDepths depths = depthsOf(pose, pair);
  if (depths.first > 0 && depths.second > 0) return true;
  return depths.sineSquared < kParallelSineSquared &&
         dot(pose.rotation * homogeneous(pair.first), homogeneous(pair.second)) > 0;
}

struct RelativePoseProblem {
  using Datum = Correspondence;
  struct Model {
    RelativePose pose;
    Mat3d essential = pose.essential();
  };
  static constexpr size_t kSampleSize = 5;

  static std::vector<Model> solve(std::span<const Correspondence> sample) {
    constexpr Mat3d kQuarterTurn{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}};
    std::vector<Model> models;
    for (const Mat3d& essential : solveFivePoint(sample)) {
      const Svd svd = decompose(essential);
      for (const Mat3d& turn : {kQuarterTurn, kQuarterTurn.transposed()}) {
        for (const double sign : {1.0, -1.0}) {
          const RelativePose pose{svd.u * turn * svd.v.transposed(), svd.u.transposed().z * sign};
          if (std::ranges::all_of(sample, [&](const auto& pair) { return isPlausible(pose, pair); })) {
            models.push_back({pose});
          }
        }
      }
    }
    return models;
  }

  // Gauss-Newton on Sampson's distance, over a turn and two tilts of the translation.
  static Model refine(Model model, std::span<const Correspondence> inliers) {
    for (int step = 0; step < 3; ++step) {
      const auto [rotation, translation] = model.pose;
      const Mat3d frame = frameAlong(translation);
      NormalEquations<5> equations;
      for (const Correspondence& pair : inliers) {
        const EpipolarResidual residual = epipolarResidual(model.essential, pair);
        const Vec3d turned = rotation * homogeneous(pair.first);
        const Vec3d byTurn = cross(turned, cross(homogeneous(pair.second), translation));
        const Vec3d byTilt = frame * cross(turned, homogeneous(pair.second));
        equations.add({byTurn.x, byTurn.y, byTurn.z, byTilt.x, byTilt.y}, -residual.value,
                      1 / residual.gradientSquared);
      }
      const auto change = equations.solve();
      model = {{fromRotationVector({change[0], change[1], change[2]}) * rotation,
                normalized(translation + frame.x * change[3] + frame.y * change[4])}};
    }
    return model;
  }

  static double squaredError(const Model& model, const Correspondence& pair) {
    if (!isPlausible(model.pose, pair)) return std::numeric_limits<double>::infinity();
    return epipolarResidual(model.essential, pair).sampsonSquared();
  }
};

}  // namespace

PairDepths depthsOf(const RelativePose& pose, const Correspondence& pair) {
  const Vec3d first = pose.rotation * homogeneous(pair.first);
  const Vec3d second = homogeneous(pair.second);
  const Vec3d normal = cross(first, second);
  const double areaSquared = dot(normal, normal);
  return {dot(cross(second, pose.translation), normal) / areaSquared,
          dot(cross(first, pose.translation), normal) / areaSquared,
          areaSquared / (dot(first, first) * dot(second, second))};
}

std::optional<Consensus<RelativePose>> estimateRelativePose(std::span<const Correspondence> pairs,
                                                            const RansacOptions& options) {
  auto consensus = Ransac<RelativePoseProblem>(pairs, options).run();
  if (!consensus) return std::nullopt;
  return Consensus<RelativePose>{consensus->model.pose, std::move(consensus->inliers)};
}

}  // namespace resurface
