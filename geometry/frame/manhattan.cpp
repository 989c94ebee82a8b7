#include "geometry/frame/manhattan.h"

#include <algorithm>

#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr double kSearchStep = radians(2);

// The plane through a camera and an edge holds the edge's direction.
struct EdgePlane {
  Vec3d normal;
  Vec3d middle;
  double weight;

  // The sine of the angle, in the photo, between the edge and the way to the axis's vanishing point. An edge near that
  // point says little, so the divisor is bounded.
  [[nodiscard]] double leverOf(const Vec3d& axis) const { return 1 / greater(norm(cross(middle, axis)), 0.3); }
  [[nodiscard]] double errorOf(const Vec3d& axis) const { return dot(normal, axis) * leverOf(axis); }

  // The index of the row that it follows best.
  [[nodiscard]] int axisIn(const std::array<Vec3d, 3>& axes) const {
    return std::ranges::min(std::array{0, 1, 2}, {}, [&](int k) { return magnitude(errorOf(axes.at(k))); });
  }
};

std::array<Vec3d, 3> axesOf(const Mat3d& frame) { return {frame.x, frame.y, frame.z}; }

// Tukey's weight.
double supportOf(double error, double tolerance) { return square(greater(1 - square(error / tolerance), 0.0)); }

// Given the vertical, each edge that does not follow it votes for the heading of the walls.
std::pair<double, Mat3d> bestFrameAbout(const Vec3d& up, std::span<const EdgePlane> planes) {
  constexpr int kBins = 90;
  const Mat3d level = frameAlong(up, {1, 0, 0});
  double vertical = 0;
  std::array<double, kBins> votes{};
  for (const EdgePlane& plane : planes) {
    const double support = supportOf(plane.errorOf(up), 1.5 * kSearchStep);
    vertical += plane.weight * support;
    const double heading = angleOf(dot(plane.normal, level.y), dot(plane.normal, level.x));
    votes.at(static_cast<int>((heading / kPi + 2) * 2 * kBins) % kBins) += plane.weight * (1 - support);
  }
  const auto votesRound = [&](int bin) {
    double sum = 0;
    for (int offset = -2; offset <= 2; ++offset) sum += votes.at((bin + kBins + offset) % kBins) * supportOf(offset, 3);
    return sum;
  };
  std::pair best{0.0, 0};
  for (int bin = -kBins / 2; bin < kBins / 2; ++bin) best = std::max(best, {votesRound(bin + kBins), bin});
  return {vertical + best.first, fromRotationVector({0, 0, -(best.second + 0.5) * kPi / 2 / kBins}) * level};
}

struct ManhattanFit {
  Mat3d information{};  // of a small rotation
  Vec3d gradient{};
  std::array<double, 3> supports{};

  ManhattanFit(const Mat3d& frame, std::span<const EdgePlane> planes, double tolerance) {
    const std::array<Vec3d, 3> axes = axesOf(frame);
    for (const EdgePlane& plane : planes) {
      const int k = plane.axisIn(axes);
      const double error = plane.errorOf(axes.at(k));
      const double weight = plane.weight * supportOf(error, tolerance);
      const Vec3d byTurn = cross(axes.at(k), plane.normal) * plane.leverOf(axes.at(k));
      information = information + outer(byTurn, byTurn) * weight;
      gradient += byTurn * (weight * error);
      supports.at(k) += weight;
    }
  }
};

// Edges that lie anyhow, as of plants or rocks, support a frame that is a few degrees off about as well. Each of the
// three angles is tried, since upright trunks fix the vertical and leave the heading free.
bool standsOut(const Mat3d& frame, std::span<const EdgePlane> planes, double tolerance) {
  constexpr double kOff = radians(8);
  constexpr double kMinShare = 0.1;  // of all edges' weight, that such a turn must lose
  constexpr double kMinSigmas = 4;
  double total = 0;
  double squares = 0;
  for (const EdgePlane& plane : planes) {
    total += plane.weight;
    squares += square(plane.weight);
  }
  const auto supportAt = [&](const Vec3d& turn) {
    const auto [x, y, z] = ManhattanFit(fromRotationVector(turn) * frame, planes, tolerance).supports;
    return x + y + z;
  };
  const double own = supportAt({});
  return std::ranges::all_of(axesOf(Mat3d::identity()), [&](const Vec3d& axis) {
    const double off = greater(supportAt(axis * kOff), supportAt(axis * -kOff));
    return own - off > greater(kMinShare * total, kMinSigmas * std::sqrt(squares * off / total));
  });
}

}  // namespace

std::optional<Mat3d> findManhattanFrame(std::span<const SeenEdge> edges, double maxTilt) {
  constexpr size_t kMinEdges = 50;
  constexpr size_t kEdgesToSearch = 2000;
  constexpr double kTolerance = radians(1.5);
  constexpr double kLongest = 0.25;  // radians; a longer edge is no surer to be level or plumb
  if (edges.size() < kMinEdges) return std::nullopt;
  std::vector<EdgePlane> planes;
  for (const auto& [from, to] : edges)
    planes.push_back({normalized(cross(from, to)), normalized(from + to), lesser(norm(to - from), kLongest)});

  const std::vector<EdgePlane> sample = evenSample(planes, kEdgesToSearch);
  const int reach = static_cast<int>(maxTilt / kSearchStep);
  std::vector<Vec3d> ups;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (x * x + y * y <= reach * reach) ups.push_back(normalized(Vec3d{x * kSearchStep, y * kSearchStep, 1}));
    }
  }
  std::vector<std::pair<double, Mat3d>> found(ups.size());
  gpu::forEachTask(ups.size(), [&](size_t i) { found[i] = bestFrameAbout(ups[i], sample); });
  Mat3d frame = std::ranges::max(found, {}, &std::pair<double, Mat3d>::first).second;
  for (int round = 0; round < 20; ++round) {
    const ManhattanFit fit(frame, planes, round < 8 ? 2 * kTolerance : kTolerance);
    const Mat3d damped = fit.information + Mat3d::identity() * (1e-3 * fit.information.trace() + 1e-12);
    frame = frame * fromRotationVector(damped.inverse() * fit.gradient);
  }
  if (angleBetween(frame.z, Vec3d{0, 0, 1}) > maxTilt || !standsOut(frame, planes, kTolerance)) return std::nullopt;
  return frame;
}

}  // namespace resurface
