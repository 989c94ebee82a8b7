#include "densify/texture/unwrap.h"

#include <numeric>

#include "densify/texture/normals.h"
#include "densify/texture/photo_choice.h"
#include "geometry/model/box.h"

namespace resurface {
namespace {

// Cosines to a chart's axis. The smooth normal bounds the stretch; a face's own may stray further, so that rough
// surfaces do not fall into crumbs.
constexpr float kMinSmoothCosine = 0.6F;
constexpr float kMinFaceCosine = 0.15F;
constexpr size_t kMaxChartFaces = 1500;  // each is tested against all the others
constexpr int kChartTurns = 16;          // that are tried in a quarter circle

// A face in a chart's plane. All have the same winding.
struct FlatFace {
  std::array<Vec2f, 3> corners;
  Box bounds = Box::empty();

  FlatFace(const PlanarChart& chart, const std::array<Vec3f, 3>& points)
      : corners{chart.project(points[0]), chart.project(points[1]), chart.project(points[2])} {
    for (const Vec2f& corner : corners) bounds.include({corner.x, corner.y, 0});
  }

  [[nodiscard]] bool hasEdgeThatExcludes(const FlatFace& other) const {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int k) {
      const Vec2f edge = corners[(k + 1) % 3] - corners[k];
      return std::ranges::all_of(other.corners, [&](const Vec2f& corner) {
        return edge.x * (corner.y - corners[k].y) >= edge.y * (corner.x - corners[k].x);
      });
    });
  }

  // The separating axis test. Faces that only touch do not overlap.
  [[nodiscard]] bool overlaps(const FlatFace& other) const {
    return bounds.meets(other.bounds) && !hasEdgeThatExcludes(other) && !other.hasEdgeThatExcludes(*this);
  }
};

class ChartGrower {
 public:
  ChartGrower(const HostMesh& mesh, std::span<const Vec3f> normals) : mesh_(mesh), neighbours_(neighboursOf(mesh)) {
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
      const auto [a, b, c] = mesh.faces[face];
      smooth_.push_back(normalized(normals[a] + normals[b] + normals[c]));
      own_.push_back(normalized(areaNormalOf(mesh.cornersOf(face))));
      isFree_.push_back(norm(own_.back()) > 0);
    }
  }

  [[nodiscard]] bool isFree(uint32_t face) const { return isFree_[face]; }

  // Grows breadth first, which keeps a chart round.
  PlanarChart grow(uint32_t seed) {
    const Vec3f axis = dot(smooth_[seed], own_[seed]) > kMinSmoothCosine ? smooth_[seed] : own_[seed];
    const Vec3f right = normalized(cross(magnitude(axis.x) < 0.5F ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0}, axis));
    PlanarChart chart{{seed}, right, cross(axis, right)};
    std::vector<FlatFace> taken{{chart, mesh_.cornersOf(seed)}};
    isFree_[seed] = false;
    for (size_t next = 0; next < chart.faces.size() && chart.faces.size() < kMaxChartFaces; ++next) {
      for (const uint32_t face : neighbours_[chart.faces[next]]) {
        if (face == kNone || !isFree_[face] || !facesAlong(face, axis)) continue;
        const FlatFace flat(chart, mesh_.cornersOf(face));
        if (std::ranges::any_of(taken, [&](const FlatFace& other) { return flat.overlaps(other); })) continue;
        isFree_[face] = false;
        chart.faces.push_back(face);
        taken.push_back(flat);
      }
    }
    return chart;
  }

 private:
  [[nodiscard]] bool facesAlong(uint32_t face, const Vec3f& axis) const {
    return dot(smooth_[face], axis) > kMinSmoothCosine && dot(own_[face], axis) > kMinFaceCosine;
  }

  const HostMesh& mesh_;
  FaceNeighbours neighbours_;
  std::vector<Vec3f> smooth_, own_;  // per face
  std::vector<bool> isFree_;
};

PlanarChart turnedChart(PlanarChart chart, const HostMesh& mesh, double angle) {
  const auto sine = static_cast<float>(sineCosine(angle).sine);
  const auto cosine = static_cast<float>(sineCosine(angle).cosine);
  const Vec3f right = chart.right;
  chart.right = right * cosine + chart.up * sine;
  chart.up = chart.up * cosine - right * sine;
  Box box = Box::empty();
  for (const uint32_t face : chart.faces) {
    for (const Vec3f& corner : mesh.cornersOf(face)) box.include(homogeneous(chart.project(corner)));
  }
  chart.low = {box.low.x, box.low.y};
  chart.high = {box.high.x, box.high.y};
  return chart;
}

PlanarChart tightestTurnOf(const PlanarChart& chart, const HostMesh& mesh) {
  const auto areaOf = [](const PlanarChart& c) { return (c.high.x - c.low.x) * (c.high.y - c.low.y); };
  PlanarChart best = turnedChart(chart, mesh, 0);
  for (int turn = 1; turn < kChartTurns; ++turn) {
    PlanarChart turned = turnedChart(chart, mesh, kPi / 2 * turn / kChartTurns);
    if (areaOf(turned) < areaOf(best)) best = std::move(turned);
  }
  const Vec2f extent = best.high - best.low;
  return turnedChart(std::move(best), mesh, extent.x < extent.y ? kPi / 2 : 0);
}

}  // namespace

std::vector<PlanarChart> growPlanarCharts(const HostMesh& mesh, std::span<const Vec3f> normals) {
  // After simplifying, the largest faces lie amid the flattest regions.
  std::vector<std::pair<float, uint32_t>> seeds;
  for (uint32_t face = 0; face < mesh.faces.size(); ++face)
    seeds.emplace_back(-norm(areaNormalOf(mesh.cornersOf(face))), face);
  std::ranges::sort(seeds);
  ChartGrower grower(mesh, normals);
  std::vector<PlanarChart> charts;
  for (const auto& [order, seed] : seeds) {
    if (grower.isFree(seed)) charts.push_back(tightestTurnOf(grower.grow(seed), mesh));
  }
  return charts;
}

PackedRectangles packRectangles(std::span<const Vec2<int>> sizes) {
  double area = 0;
  int width = 0;
  for (const Vec2<int>& size : sizes) {
    area += 1.0 * size.x * size.y;
    width = greater(width, size.x);
  }
  width = greater(width, static_cast<int>(lesser<double>(1.1 * std::sqrt(area), kLargestPage)));
  std::vector<size_t> tallestFirst(sizes.size());
  std::iota(tallestFirst.begin(), tallestFirst.end(), 0);
  std::ranges::stable_sort(tallestFirst, std::greater{}, [&](size_t i) { return sizes[i].y; });
  PackedRectangles packed{std::vector<PackedRectangles::Place>(sizes.size()), {{width, 0}}};
  Vec2<int> next{width, 0};
  for (const size_t i : tallestFirst) {
    if (next.x + sizes[i].x > width) {
      if (packed.pageSizes.back().y + sizes[i].y > kLargestPage) packed.pageSizes.push_back({width, 0});
      next = {0, packed.pageSizes.back().y};
      packed.pageSizes.back().y += sizes[i].y;
    }
    packed.places[i] = {packed.pageSizes.size() - 1, next};
    next.x += sizes[i].x;
  }
  return packed;
}

}  // namespace resurface
