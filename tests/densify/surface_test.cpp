#include "densify/surface/surface.h"

#include <map>

#include "densify/surface/cleanup.h"
#include "densify/surface/contour.h"
#include "tests/shapes.h"

namespace resurface {
namespace {

struct Topology {
  int openEdges = 0;
  int nonManifoldEdges = 0;  // run along twice in one direction
  int unbalancedEdges = 0;   // run along more often one way than the other
  int64_t eulerCharacteristic = 0;
};

Topology topologyOf(const Mesh& mesh) {
  std::map<std::pair<uint32_t, uint32_t>, std::array<int, 2>> runs;
  for (const Face& face : mesh.faces.download()) {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t from = face[corner];
      const uint32_t to = face[(corner + 1) % 3];
      ++runs[std::minmax(from, to)][from < to ? 0 : 1];
    }
  }
  Topology topology;
  for (const auto& [edge, counts] : runs) {
    topology.openEdges += counts[0] + counts[1] == 1;
    topology.nonManifoldEdges += counts[0] > 1 || counts[1] > 1;
    topology.unbalancedEdges += counts[0] != counts[1];
  }
  topology.eulerCharacteristic = std::ssize(mesh.vertices) - std::ssize(runs) + std::ssize(mesh.faces);
  return topology;
}

// Fine on one side and four times coarser on the other, so that the surface crosses levels.
double gradedSpacing(double x) { return 0.02 + 0.012 * x; }

DEVICE_SUITE(Surface);

TEST_P(Surface, OfATorusIsClosedOutwardAndOfGenusOne) {
  const Mesh mesh = reconstructSurface(upload(device(), torusCloud(gradedSpacing, 0.1)), {}, {});
  const Topology topology = topologyOf(mesh);
  EXPECT_EQ(topology.openEdges, 0);
  EXPECT_EQ(topology.nonManifoldEdges, 0);
  EXPECT_EQ(topology.eulerCharacteristic, 0);
  const std::vector<Vertex> vertices = mesh.vertices.download();
  double volume = 0;
  for (const Face& face : mesh.faces.download()) {
    volume += dot(vertices[face[0]].position, cross(vertices[face[1]].position, vertices[face[2]].position)) / 6;
  }
  EXPECT_NEAR(volume / (2 * kPi * kPi * 0.4 * 0.4), 1, 0.01);
  for (const Vertex& vertex : vertices) {
    ASSERT_LT(magnitude(distanceToTorus(vertex.position)), 0.5 * gradedSpacing(vertex.position.x));
    ASSERT_EQ(vertex.colour.g, 100);
  }
}

TEST_P(Surface, ClosesSmallHolesLeavesLargeOnesAndDropsDebris) {
  std::vector<Point> points = torusCloud([](double /*x*/) { return 0.01; }, 0.1);
  const Vec3f smallHole{1, 0, 0.4F};
  std::erase_if(
      points, [&](const Point& point) { return point.position.x < -0.2F || norm(point.position - smallHole) < 0.06F; });
  for (int i = 0; i < 36; ++i)
    points.push_back({Vec3i{i % 6, i / 6, 100}.as<float>() * 0.01F, {0, 0, 1}, 0.01F, 1e-4F, {}});
  const Mesh mesh = reconstructSurface(upload(device(), points), {}, {});
  float nearestToHole = 1;
  for (const Vertex& vertex : mesh.vertices.download()) {
    ASSERT_GT(vertex.position.x, -0.3F);
    ASSERT_LT(vertex.position.z, 0.5F);
    nearestToHole = lesser(nearestToHole, norm(vertex.position - smallHole));
  }
  EXPECT_LT(nearestToHole, 0.03F);
  EXPECT_EQ(topologyOf(mesh).eulerCharacteristic, 0);  // a tube: open at its two ends, and nowhere else
}

TEST_P(Surface, LinesOfSightRemoveASheetInEmptySpace) {
  std::vector<Point> points;
  for (int i = 0; i < 100 * 100; ++i) {
    const Vec3f onWall = Vec3i{i % 100 - 50, i / 100 - 50, 200}.as<float>() * 0.01F;
    points.push_back({onWall, {0, 0, -1}, 0.01F, 1e-4F, {}});
    if (magnitude(onWall.x) < 0.2F && magnitude(onWall.y) < 0.2F)
      points.push_back({onWall - Vec3f{0, 0, 0.5F}, {0, 0, -1}, 0.01F, 0.5e-4F, {}});
  }
  std::vector<SightMap> sights(4);
  for (SightMap& sight : sights) {
    sight = {Pinhole::of({Intrinsics::centred(100, 100, 200), {}}),
             {100, 100, upload(device(), std::vector(10000, 2.0F))}};
  }
  const auto verticesOnSheet = [&](std::span<const SightMap> given) {
    const Mesh mesh = reconstructSurface(upload(device(), points), given, {});
    EXPECT_GT(mesh.vertices.size(), 2000U);
    return std::ranges::count_if(mesh.vertices.download(),
                                 [](const Vertex& vertex) { return vertex.position.z < 1.8F; });
  };
  EXPECT_GT(verticesOnSheet({}), 200);
  EXPECT_EQ(verticesOnSheet(sights), 0);
}

TEST_P(Surface, HasNoCracksForAnyChoiceOfInsideCells) {
  const OrderedCloud cloud =
      orderByPlace(upload(device(), torusCloud([](double x) { return 4 * gradedSpacing(x); }, 0)), 2);
  const Octree tree = buildOctree(cloud, 1.4F);
  const std::vector<uint64_t> bricks = tree.brickKeys.download();
  for (uint32_t seed = 0; seed < 3; ++seed) {
    Random random(seed);
    std::vector<uint8_t> inside(tree.cellCount());
    for (size_t cell = 0; cell < inside.size(); ++cell) {
      const uint64_t key = bricks[cell / 8] << 3U | cell % 8;
      const Vec3i at = coordinatesOf(key);
      const bool atRim = std::min({at.x, at.y, at.z}) == 0 || std::max({at.x, at.y, at.z}) == (1 << levelOf(key)) - 1;
      inside[cell] = !atRim && random.below(2) == 1 ? 1 : 0;
    }
    Mesh mesh = extractContour(tree, voteOntoCells(tree, cloud), upload(device(), inside), 6).mesh;
    const size_t faces = mesh.faces.size();
    ASSERT_GT(faces, 1000U);
    EXPECT_EQ(topologyOf(mesh).unbalancedEdges, 0);
    makeManifold(mesh);
    EXPECT_EQ(topologyOf(mesh).nonManifoldEdges, 0);
    EXPECT_GT(mesh.faces.size(), faces * 97 / 100);
  }
}

TEST_P(Surface, CleanupSplitsABowTieAndRemovesAFin) {
  // Two triangles that touch at vertex 0; three on the edge 5-6; and vertex 10, which nothing uses.
  Mesh mesh{Buffer<Vertex>::zeros(device(), 11),
            upload<Face>(device(), {{0, 1, 2}, {0, 3, 4}, {5, 6, 7}, {6, 5, 8}, {5, 6, 9}})};
  makeManifold(mesh);
  EXPECT_THAT(mesh.faces.download(), ElementsAre(Face{0, 1, 2}, Face{3, 4, 5}, Face{6, 7, 8}));
  EXPECT_EQ(mesh.vertices.size(), 9U);
}

}  // namespace
}  // namespace resurface
