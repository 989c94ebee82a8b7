#include "geometry/solvers/resection.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/polynomial.h"

namespace resurface {
namespace {

Mat3d frameOfTriangle(const Vec3d& a, const Vec3d& b, const Vec3d& c) { return frameAlong(cross(b - a, c - a), b - a); }

struct P3pProblem {
  using Datum = PointBearing;
  using Model = Pose;
  static constexpr size_t kSampleSize = 3;

  static std::vector<Pose> solve(std::span<const PointBearing> sample) {
    std::array<Vec3d, 3> rays{};
    for (int i = 0; i < 3; ++i) rays[i] = normalized(sample[i].bearing.direction);
    const auto sideSquared = [&](int i, int j) { return square(norm(sample[i].world - sample[j].world)); };
    const double cos01 = dot(rays[0], rays[1]);
    const double cos12 = dot(rays[1], rays[2]);
    const double side02 = sideSquared(0, 2);
    // With depths s, u s and v s: side02 = s^2 span(v). The other two sides give u = numerator(v) / denominator(v).
    const Polynomial span{1, -2 * dot(rays[0], rays[2]), 1};
    const Polynomial numerator =
        span * Polynomial{(sideSquared(1, 2) - sideSquared(0, 1)) / side02} + Polynomial{1, 0, -1};
    const Polynomial denominator{2 * cos01, -2 * cos12};
    const Polynomial quartic =
        numerator * numerator - numerator * denominator * Polynomial{2 * cos01} +
        denominator * denominator * (Polynomial{1} - span * Polynomial{sideSquared(0, 1) / side02});
    std::vector<Pose> poses;
    for (const double v : quartic.realRoots()) {
      const double u = numerator(v) / denominator(v);
      if (!(u > 0 && v > 0)) continue;
      const double s = std::sqrt(side02 / span(v));
      const Mat3d rotation = frameOfTriangle(rays[0], rays[1] * u, rays[2] * v).transposed() *
                             frameOfTriangle(sample[0].world, sample[1].world, sample[2].world);
      poses.push_back({rotation, sample[0].world - rotation.transposed() * (rays[0] * s)});
    }
    return poses;
  }

  // Gauss-Newton on the reprojection error, over a rotation and a translation in the camera's frame.
  static Pose refine(Pose pose, std::span<const PointBearing> inliers) {
    for (int step = 0; step < 3; ++step) {
      NormalEquations<6> equations;
      for (const auto& [world, bearing] : inliers) {
        const Mat3d& frame = bearing.tangentFrame;
        const Vec3d local = pose.toCamera(world);
        const double depth = dot(frame.z, local);
        for (const Vec3d& axis : {frame.x, frame.y}) {
          const double projected = dot(axis, local) / depth;
          const Vec3d byTranslation = (axis - frame.z * projected) / depth;
          const Vec3d byRotation = cross(local, byTranslation);
          equations.add({byRotation.x, byRotation.y, byRotation.z, byTranslation.x, byTranslation.y, byTranslation.z},
                        dot(axis, bearing.direction) - projected);
        }
      }
      const auto change = equations.solve();
      pose.rotation = fromRotationVector({change[0], change[1], change[2]}) * pose.rotation;
      pose.centre = pose.centre - pose.rotation.transposed() * Vec3d{change[3], change[4], change[5]};
    }
    return pose;
  }

  static double squaredError(const Pose& pose, const PointBearing& observation) {
    const auto& [direction, frame] = observation.bearing;
    const Vec3d predicted = frame * pose.toCamera(observation.world);
    if (!(predicted.z > 0)) return std::numeric_limits<double>::infinity();
    return square(predicted.x / predicted.z - dot(frame.x, direction)) +
           square(predicted.y / predicted.z - dot(frame.y, direction));
  }
};

struct ZoomProblem {
  using Datum = PointBearing;
  using Model = ZoomedPose;
  static constexpr size_t kSampleSize = 4;
  static constexpr double kMaxZoom = 8;

  static std::vector<Model> solve(std::span<const PointBearing> sample) {
    constexpr double kStep = 1.5;  // from which Gauss-Newton still converges
    std::optional<Model> best;
    double zoom = 1 / (kStep * kStep * kStep);
    for (int step = 0; step < 9; ++step, zoom *= kStep) {
      std::array<PointBearing, 3> zoomed{sample[0], sample[1], sample[2]};
      for (PointBearing& each : zoomed) each.bearing.direction.z = zoom;
      for (const Pose& pose : P3pProblem::solve(zoomed)) {
        if (!best || squaredError({pose, zoom}, sample[3]) < squaredError(*best, sample[3])) best = {pose, zoom};
      }
    }
    if (!best) return {};
    return {refine(*best, sample)};
  }

  static Model refine(Model model, std::span<const PointBearing> inliers) {
    auto& [pose, zoom] = model;
    for (int step = 0; step < 4; ++step) {
      NormalEquations<7> equations;
      for (const auto& [world, bearing] : inliers) {
        const Vec3d local = pose.toCamera(world);
        for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}}) {
          const double projected = dot(axis, local) / local.z;
          const Vec3d byTranslation = (axis - Vec3d{0, 0, projected}) * (zoom / local.z);
          const Vec3d byRotation = cross(local, byTranslation);
          equations.add({byRotation.x, byRotation.y, byRotation.z, byTranslation.x, byTranslation.y, byTranslation.z,
                         zoom * projected},
                        dot(axis, bearing.direction) - zoom * projected);
        }
      }
      const auto change = equations.solve();
      // A zoom and a step back nearly cancel, so a long step along the two is shortened.
      const double share = lesser(0.3 / magnitude(change[6]), 1.0);
      pose.rotation = fromRotationVector(Vec3d{change[0], change[1], change[2]} * share) * pose.rotation;
      pose.centre = pose.centre - pose.rotation.transposed() * Vec3d{change[3], change[4], change[5]} * share;
      zoom *= 1 + change[6] * share;
    }
    return model;
  }

  static double squaredError(const Model& model, const PointBearing& observation) {
    const Vec3d local = model.pose.toCamera(observation.world);
    if (!(local.z > 0 && model.zoom < kMaxZoom && model.zoom > 1 / kMaxZoom))
      return std::numeric_limits<double>::infinity();
    const Vec3d error = local * (model.zoom / local.z) - observation.bearing.direction;
    return square(error.x) + square(error.y);
  }
};

}  // namespace

std::optional<RansacResult<ZoomedPose>> estimateAbsolutePoseAndZoom(std::span<const PointBearing> observations,
                                                                    const RansacOptions& options) {
  return Ransac<ZoomProblem>(observations, options).run();
}

std::optional<RansacResult<Pose>> estimateAbsolutePose(std::span<const PointBearing> observations,
                                                       const RansacOptions& options) {
  return Ransac<P3pProblem>(observations, options).run();
}

}  // namespace resurface
