#include "geometry/solvers/relative_pose.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/five_point.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

// Rays nearer to parallel than this may cross on either side of the cameras, by noise alone.
constexpr double kParallelSineSquared = radians(0.2) * radians(0.2);

bool passesCheirality(const RelativePose& pose, const BearingPair& pair) {
  const PairDepths depths = triangulateDepths(pose, pair.first.direction, pair.second.direction);
  if (depths.first > 0 && depths.second > 0) return true;
  return depths.sineSquared < kParallelSineSquared &&
         dot(pose.rotation * pair.first.direction, pair.second.direction) > 0;
}

// In closed form (Horn, "Recovering Baseline and Orientation from Essential Matrix", 1990). The translation's sign is
// open.
std::pair<std::array<Mat3d, 2>, Vec3d> decomposeEssential(Mat3d essential) {
  essential = essential * std::sqrt(2 / (essential * essential.transposed()).trace());
  const Mat3d cofactors = essential.cofactors();
  const auto [x, y, z] = cofactors.transposed();  // each is a multiple of the translation
  const auto longer = [](const Vec3d& a, const Vec3d& b) { return dot(b, b) > dot(a, a) ? b : a; };
  const Vec3d translation = normalized(longer(longer(x, y), z));
  const Mat3d across = crossMatrix(translation) * essential;
  // The matrix is essential only to within the solver's rounding.
  const auto orthonormal = [](const Mat3d& nearly) {
    const Vec3d first = normalized(nearly.x);
    const Vec3d third = normalized(cross(first, nearly.y));
    return Mat3d{first, cross(third, first), third};
  };
  return {{orthonormal(cofactors - across), orthonormal(cofactors + across)}, translation};
}

struct RelativePoseProblem {
  using Datum = BearingPair;
  struct Model {
    RelativePose pose;
    Mat3d essential = pose.essential();
  };
  static constexpr size_t kSampleSize = 5;

  static std::vector<Model> solve(std::span<const BearingPair> sample) {
    std::vector<Model> models;
    std::array<Mat3d, kSampleSize> equations{};
    std::ranges::transform(sample, equations.begin(),
                           [](const BearingPair& pair) { return outer(pair.second.direction, pair.first.direction); });
    for (const Mat3d& essential : essentialsFrom(equations)) {
      const auto [rotations, translation] = decomposeEssential(essential);
      for (const Mat3d& rotation : rotations) {
        for (const double sign : {1.0, -1.0}) {
          const RelativePose pose{rotation, translation * sign};
          if (std::ranges::all_of(sample, [&](const auto& pair) { return passesCheirality(pose, pair); })) {
            models.push_back({pose});
          }
        }
      }
    }
    return models;
  }

  // Gauss-Newton on Sampson's distance, over a rotation and the two angles of the translation.
  static Model refine(Model model, std::span<const BearingPair> inliers) {
    for (int step = 0; step < 3; ++step) {
      const auto [rotation, translation] = model.pose;
      const Mat3d frame = frameAlong(translation);
      NormalEquations<5> equations;
      for (const BearingPair& pair : inliers) {
        const EpipolarResidual residual = essentialResidual(model.essential, pair);
        const Vec3d rotated = rotation * pair.first.direction;
        const Vec3d byRotation = cross(rotated, cross(pair.second.direction, translation));
        const Vec3d byTilt = frame * cross(rotated, pair.second.direction);
        equations.add({byRotation.x, byRotation.y, byRotation.z, byTilt.x, byTilt.y}, -residual.value,
                      1 / residual.gradientSquared);
      }
      const auto change = equations.solve();
      model = {{fromRotationVector({change[0], change[1], change[2]}) * rotation,
                normalized(translation + frame.x * change[3] + frame.y * change[4])}};
    }
    return model;
  }

  static double squaredError(const Model& model, const BearingPair& pair) {
    if (!passesCheirality(model.pose, pair)) return std::numeric_limits<double>::infinity();
    return essentialResidual(model.essential, pair).sampsonSquared();
  }
};

}  // namespace

EpipolarResidual essentialResidual(const Mat3d& essential, const BearingPair& pair) {
  const auto& [first, second] = pair;
  const Vec3d lineInSecond = essential * first.direction;
  const Vec3d lineInFirst = essential.transposed() * second.direction;
  return {dot(lineInSecond, second.direction),
          square(dot(second.tangentFrame.x, lineInSecond)) + square(dot(second.tangentFrame.y, lineInSecond)) +
              square(dot(first.tangentFrame.x, lineInFirst)) + square(dot(first.tangentFrame.y, lineInFirst))};
}

PairDepths triangulateDepths(const RelativePose& pose, const Vec3d& first, const Vec3d& second) {
  const Vec3d rotated = pose.rotation * first;
  const Vec3d normal = cross(rotated, second);
  const double areaSquared = dot(normal, normal);
  return {dot(cross(second, pose.translation), normal) / areaSquared,
          dot(cross(rotated, pose.translation), normal) / areaSquared,
          areaSquared / (dot(rotated, rotated) * dot(second, second))};
}

std::optional<RansacResult<RelativePose>> estimateTwoViewPose(std::span<const BearingPair> pairs,
                                                              const RansacOptions& options) {
  auto consensus = Ransac<RelativePoseProblem>(pairs, options).run();
  if (!consensus) return std::nullopt;
  return RansacResult<RelativePose>{consensus->model.pose, std::move(consensus->inliers)};
}

}  // namespace resurface
