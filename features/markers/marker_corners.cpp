#include "features/markers/marker_corners.h"

#include <vector>

namespace resurface {
namespace {

double greyAt(const ImageView<const uint8_t>& grey, const Vec2d& at) {
  const Vec2d floored{std::floor(at.x), std::floor(at.y)};
  const Vec2d part = at - floored;
  const auto row = [&](int y) {
    const auto x = static_cast<int>(floored.x);
    return grey.clamped(x, y) * (1 - part.x) + grey.clamped(x + 1, y) * part.x;
  };
  return row(static_cast<int>(floored.y)) * (1 - part.y) + row(static_cast<int>(floored.y) + 1) * part.y;
}

// How far along `outward` the step from black to white lies. The area under its profile gives that whatever the blur.
std::optional<double> stepAlong(const ImageView<const uint8_t>& grey, const Vec2d& at, const Vec2d& outward,
                                double reach) {
  constexpr int kSteps = 16;
  constexpr double kMinContrast = 20;
  const auto valueAt = [&](double offset) { return greyAt(grey, at + outward * offset); };
  const double black = valueAt(-reach);
  const double white = valueAt(reach);
  if (white - black < kMinContrast) return std::nullopt;
  double whiteness = 0;
  for (int i = 0; i < kSteps; ++i) whiteness += (valueAt(reach * (2.0 * i + 1 - kSteps) / kSteps) - black) / kSteps;
  return reach * (1 - 2 * whiteness / (white - black));
}

// In homogeneous coordinates.
std::optional<Vec3d> fitEdge(const ImageView<const uint8_t>& grey, const Vec2d& from, const Vec2d& to, double reach) {
  constexpr int kSamples = 24;
  constexpr double kMaxScatter = 0.15;  // of the reach
  const Vec2d along = to - from;
  const Vec2d outward = Vec2d{along.y, -along.x} * (1 / norm(along));
  // The offset is fitted as a linear function of t, which runs from -1 to 1 between the corners.
  std::vector<Vec2d> steps;
  Vec2d mean{};
  for (int i = 0; i < kSamples; ++i) {
    const double t = 0.8 * (2.0 * i + 1 - kSamples) / kSamples;
    const std::optional<double> offset = stepAlong(grey, from + along * ((t + 1) / 2), outward, reach);
    if (!offset) return std::nullopt;
    mean = mean + steps.emplace_back(Vec2d{t, *offset}) * (1.0 / kSamples);
  }
  Mat3d scatter{};
  for (const Vec2d& step : steps) scatter = scatter + outer(homogeneous(step - mean), homogeneous(step - mean));
  const double slope = scatter.x.y / scatter.x.x;
  if (scatter.y.y - slope * scatter.x.y > kSamples * square(kMaxScatter * reach)) return std::nullopt;
  return cross(homogeneous(from + outward * (mean.y - slope)), homogeneous(to + outward * (mean.y + slope)));
}

}  // namespace

std::optional<Quad> refineCorners(const Image<uint8_t>& grey, Quad rough, int cells) {
  for (int round = 0; round < 3; ++round) {
    std::array<Vec3d, 4> edges;
    for (int k = 0; k < 4; ++k) {
      const Vec2d along = rough[(k + 1) % 4] - rough[k];
      const Vec2d across = (rough[(k + 2) % 4] + rough[(k + 3) % 4] - rough[k] - rough[(k + 1) % 4]) * 0.5;
      const double cell = magnitude(along.x * across.y - along.y * across.x) / norm(along) / cells;
      const std::optional<Vec3d> edge = fitEdge(grey.view(), rough[k], rough[(k + 1) % 4], cell / 2);
      if (!edge) return std::nullopt;
      edges[k] = *edge;
    }
    for (int k = 0; k < 4; ++k) {
      const Vec3d meeting = cross(edges[(k + 3) % 4], edges[k]);
      const Vec2d corner = Vec2d{meeting.x, meeting.y} * (1 / meeting.z);
      if (!(norm(corner - rough[k]) < norm(rough[0] - rough[2]) / cells)) return std::nullopt;
      rough[k] = corner;
    }
  }
  return rough;
}

}  // namespace resurface
