#include "pipeline/inspect/detail_levels.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "gpu/base/arithmetic.h"

namespace resurface {
namespace {

constexpr uint32_t kGridSide = 640;

// Unit squares in the plane z = 0.
HostMesh flatGrid() {
  HostMesh mesh;
  for (uint32_t i = 0; i < kGridSide * kGridSide; ++i) {
    const uint32_t row = i / kGridSide;
    mesh.vertices.push_back({{static_cast<float>(i % kGridSide), static_cast<float>(row), 0}, {}});
    if (row == 0 || i % kGridSide == 0) continue;
    mesh.faces.push_back({i, i - 1, i - kGridSide});
    mesh.faces.push_back({i - 1, i - kGridSide - 1, i - kGridSide});
  }
  return mesh;
}

template <class T>
std::vector<T> rowsIn(std::string_view bytes) {
  std::vector<T> rows(bytes.size() / sizeof(T));
  memcpy(rows.data(), bytes.data(), bytes.size());
  return rows;
}

HostMesh unpackedMesh(std::string_view bytes) {
  const size_t size = rowsIn<uint32_t>(bytes.substr(0, 4))[0] * sizeof(Vertex);
  return {rowsIn<Vertex>(bytes.substr(4, size)), rowsIn<Face>(bytes.substr(4 + size))};
}

// Above a place of the grid, looking down at about 30 by 30 squares.
Viewpoint viewAbove(uint32_t seed) {
  Random random(seed, 0);
  const auto along = [&] { return 20 + static_cast<float>(random.below(kGridSide - 40)); };
  return {{along(), along(), 30}, {0, 0, -1}, 0.6F};
}

bool isBelow(const Viewpoint& view, const Vec3f& place) {
  return magnitude(place.x - view.eye.x) < 10.1F && magnitude(place.y - view.eye.y) < 10.1F;
}

TEST(DetailLevels, AViewGetsEveryPointNearItWithinTheBudget) {
  std::vector<Point> points;
  for (const Vertex& vertex : flatGrid().vertices) points.push_back({vertex.position, {}, 1, 1, {}});
  DetailLevels levels;
  levels.add(std::span(points).first(points.size() / 3));
  levels.add(std::span<const Point>());
  levels.add(std::span(points).subspan(points.size() / 3));
  EXPECT_TRUE(levels.points(points.size(), std::nullopt).isWhole);
  EXPECT_EQ(levels.points(points.size(), std::nullopt).bytes.size(), 16 * points.size());
  constexpr size_t kBudget = 140000;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Viewpoint view = viewAbove(seed);
    const DetailLevels::Selection selection = levels.points(kBudget, view);
    const auto shown = rowsIn<Vertex>(selection.bytes);
    EXPECT_FALSE(selection.isWhole);
    EXPECT_LE(shown.size(), kBudget);
    EXPECT_EQ(std::ranges::count_if(shown, [&](const Vertex& row) { return isBelow(view, row.position); }), 21 * 21);
    // Thinned points grow, so that together they still cover the grid. Their widths are stored in steps of 9%.
    double area = 0;
    for (const Vertex& row : shown) area += std::exp2((row.colour.a - 127.5) / 4);
    EXPECT_NEAR(area / static_cast<double>(points.size()), 1, 0.1);
  }
}

TEST(DetailLevels, AViewGetsEveryFaceNearItAndTheRestStillCoversTheSurface) {
  const HostMesh grid = flatGrid();
  DetailLevels levels;
  levels.add(grid);
  levels.add(HostMesh());
  EXPECT_EQ(unpackedMesh(levels.mesh(grid.faces.size(), std::nullopt).bytes).faces.size(), grid.faces.size());
  constexpr size_t kBudget = 200000;
  for (uint32_t seed = 0; seed < 5; ++seed) {
    const Viewpoint view = viewAbove(seed);
    const HostMesh shown = unpackedMesh(levels.mesh(kBudget, view).bytes);
    EXPECT_LE(shown.faces.size(), kBudget);
    double area = 0;
    int near = 0;
    for (size_t face = 0; face < shown.faces.size(); ++face) {
      const auto [a, b, c] = shown.cornersOf(face);
      area += cross(b - a, c - a).z / 2;
      near += isBelow(view, shown.centreOf(face)) ? 1 : 0;
    }
    EXPECT_EQ(near, 2 * 20 * 20);
    EXPECT_NEAR(area / square(kGridSide - 1.0), 1, 0.1);
  }
}

}  // namespace
}  // namespace resurface
