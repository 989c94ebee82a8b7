#include "geometry/solvers/resection.h"

#include "geometry/camera/rotation.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/polynomial.h"

namespace resurface {
namespace {

Mat3d frameOfTriangle(const Vec3d& a, const Vec3d& b, const Vec3d& c) { return frameAlong(cross(b - a, c - a), b - a); }

struct ResectionProblem {
  using Datum = PointSighting;
  using Model = Pose;
  static constexpr size_t kSampleSize = 3;

  static std::vector<Pose> solve(std::span<const PointSighting> sample) {
    std::array<Vec3d, 3> rays{};
    for (int i = 0; i < 3; ++i) rays[i] = normalized(homogeneous(sample[i].onPlane));
    const auto sideSquared = [&](int i, int j) { return square(norm(sample[i].world - sample[j].world)); };
    const double cos01 = dot(rays[0], rays[1]);
    const double cos12 = dot(rays[1], rays[2]);
    const double side02 = sideSquared(0, 2);
    // With depths s, u s and v s: side02 = s^2 span(v). The other two sides give u = above(v) / below(v).
    const Polynomial span{1, -2 * dot(rays[0], rays[2]), 1};
    const Polynomial above = span * Polynomial{(sideSquared(1, 2) - sideSquared(0, 1)) / side02} + Polynomial{1, 0, -1};
    const Polynomial below{2 * cos01, -2 * cos12};
    const Polynomial quartic = above * above - above * below * Polynomial{2 * cos01} +
                               below * below * (Polynomial{1} - span * Polynomial{sideSquared(0, 1) / side02});
    std::vector<Pose> poses;
    for (const double v : quartic.realRoots()) {
      const double u = above(v) / below(v);
      if (!(u > 0 && v > 0)) continue;
      const double s = std::sqrt(side02 / span(v));
      const Mat3d rotation = frameOfTriangle(rays[0], rays[1] * u, rays[2] * v).transposed() *
                             frameOfTriangle(sample[0].world, sample[1].world, sample[2].world);
      poses.push_back({rotation, sample[0].world - rotation.transposed() * (rays[0] * s)});
    }
    return poses;
  }

  static Pose refine(Pose pose, std::span<const PointSighting> inliers) {
    for (int step = 0; step < 3; ++step) {
      NormalEquations<6> equations;
      for (const PointSighting& sighting : inliers) {
        const Vec3d local = pose.toCamera(sighting.world);
        const Vec3d projected = local / local.z;
        const auto addRow = [&](const Vec3d& byShift, double miss) {
          const Vec3d byTurn = cross(local, byShift);
          equations.add({byTurn.x, byTurn.y, byTurn.z, byShift.x, byShift.y, byShift.z}, miss);
        };
        addRow(Vec3d{1, 0, -projected.x} / local.z, sighting.onPlane.x - projected.x);
        addRow(Vec3d{0, 1, -projected.y} / local.z, sighting.onPlane.y - projected.y);
      }
      const auto change = equations.solve();
      pose.rotation = fromRotationVector({change[0], change[1], change[2]}) * pose.rotation;
      pose.centre = pose.centre - pose.rotation.transposed() * Vec3d{change[3], change[4], change[5]};
    }
    return pose;
  }

  static double squaredError(const Pose& pose, const PointSighting& sighting) {
    const Vec3d local = pose.toCamera(sighting.world);
    if (!(local.z > 0)) return std::numeric_limits<double>::infinity();
    return square(local.x / local.z - sighting.onPlane.x) + square(local.y / local.z - sighting.onPlane.y);
  }
};

}  // namespace

std::optional<Consensus<Pose>> estimatePose(std::span<const PointSighting> sightings, const RansacOptions& options) {
  return Ransac<ResectionProblem>(sightings, options).run();
}

}  // namespace resurface
