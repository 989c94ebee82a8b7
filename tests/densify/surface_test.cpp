#include "densify/surface/surface.h"

#include "densify/surface/cleanup.h"
#include "densify/surface/contour.h"
#include "densify/surface/decimation.h"
#include "densify/surface/holes.h"
#include "geometry/voting/point_voting.h"
#include "tests/shapes.h"

namespace resurface {
namespace {

Topology topologyOf(const Mesh& mesh) { return resurface::topologyOf(mesh.vertices.size(), mesh.faces.download()); }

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

TEST_P(Surface, MergingHalvesTheFacesOfATorusAndStaysOnIt) {
  Mesh mesh = reconstructSurface(upload(device(), torusCloud(gradedSpacing, 0.1)), {}, {});
  const size_t before = mesh.faces.size();
  mergeFlatFaces(mesh, 0.06F);
  const HostMesh merged = download(mesh);
  EXPECT_LT(merged.faces.size(), before / 2);
  EXPECT_EQ(topologyOf(mesh).unbalancedEdges, 0);
  EXPECT_EQ(topologyOf(mesh).eulerCharacteristic, 0);
  for (size_t face = 0; face < merged.faces.size(); ++face) {
    const auto [a, b, c] = merged.cornersOf(face);
    const Vec3f centre = merged.centreOf(face);
    ASSERT_LT(magnitude(distanceToTorus(centre)), 0.7 * gradedSpacing(centre.x));
    ASSERT_GT(dot(cross(b - a, c - a), torusNormal(centre)), 0);
  }
}

TEST_P(Surface, CreasesOfACubeStaySharp) {
  constexpr float kSpacing = 0.025F;
  Random random(5);
  const Mat3d turn = randomRotation(random);
  std::vector<Point> points;
  for (const Vec3d& point : cubePoints(random, 6 * 80 * 80, 0)) {
    const Vec3d normal{std::trunc(point.x), std::trunc(point.y), std::trunc(point.z)};
    points.push_back({(turn * (point + normal * (0.1 * kSpacing * gaussian(random)))).as<float>(),
                      (turn * normal).as<float>(),
                      kSpacing,
                      kSpacing * kSpacing,
                      {}});
  }
  // Within four spacings of an edge: the mean distance of triangles from the cube, and how many lean between faces.
  const auto errorsOf = [&](bool creases, int smoothing) {
    const Mesh mesh = reconstructSurface(voteAmongPoints(upload(device(), points), {}), {},
                                         {.creases = creases, .smoothing = smoothing});
    const std::vector<Vertex> vertices = mesh.vertices.download();
    double area = 0, distance = 0, leaning = 0;
    for (const Face& face : mesh.faces.download()) {
      const auto corner = [&](int k) { return turn.transposed() * vertices[face[k]].position.as<double>(); };
      const auto largest = [](const Vec3d& v) { return std::max({magnitude(v.x), magnitude(v.y), magnitude(v.z)}); };
      const Vec3d centre = (corner(0) + corner(1) + corner(2)) / 3;
      const Vec3d across = cross(corner(1) - corner(0), corner(2) - corner(0));
      if (distanceToCubeEdge(centre) > 4 * kSpacing) continue;
      area += norm(across);
      distance += norm(across) * magnitude(largest(centre) - 1) / kSpacing;
      leaning += largest(normalized(across)) < std::cos(radians(15)) ? norm(across) : 0;
    }
    return std::pair(distance / area, leaning / area);
  };
  const auto [roundDistance, roundLeaning] = errorsOf(false, 0);
  const auto [distance, leaning] = errorsOf(true, 0);
  EXPECT_LT(distance, 0.5 * roundDistance);
  EXPECT_LT(leaning, 0.25 * roundLeaning);
  const auto [smoothedDistance, smoothedLeaning] = errorsOf(true, MeshOptions{}.smoothing);
  EXPECT_LT(smoothedDistance, 0.75 * roundDistance);
  EXPECT_LT(smoothedLeaning, 0.5 * roundLeaning);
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

// A square metre at a depth, that faces along z.
std::vector<Point> sheetAt(float depth, float facing) {
  std::vector<Point> points;
  points.reserve(10000);
  for (int i = 0; i < 100 * 100; ++i)
    points.push_back({Vec3i{i % 100 - 50, i / 100 - 50, 0}.as<float>() * 0.01F + Vec3f{0, 0, depth},
                      {0, 0, facing},
                      0.01F,
                      1e-4F,
                      {0, 0, 0, 255}});
  return points;
}

// From the origin, with one depth everywhere.
std::vector<SightMap> sightsTo(Device device, size_t count, float depth) {
  std::vector<SightMap> sights(count);
  for (SightMap& sight : sights)
    sight = {Pinhole::of({Intrinsics::centred(100, 100, 150), {}}),
             {100, 100, upload(device, std::vector(10000, depth))}};
  return sights;
}

TEST_P(Surface, BridgesAGapThatPhotosLookAtAndDoNotSeeThrough) {
  std::vector<Point> points = sheetAt(3, -1);
  std::erase_if(points, [](const Point& point) { return std::hypot(point.position.x, point.position.y) < 0.2F; });
  const auto coversMiddle = [&](size_t views, float depthSeen) {
    const HostMesh mesh =
        download(reconstructSurface(upload(device(), points), sightsTo(device(), views, depthSeen), {.maxHole = 0}));
    for (const Vertex& vertex : mesh.vertices) {
      const float radius = std::hypot(vertex.position.x, vertex.position.y);
      if (radius < 0.1F || (radius > 0.25F && radius < 0.45F)) {
        EXPECT_EQ(vertex.colour.a, radius < 0.1F ? 0 : 255) << "it is inferred only in the gap";
      }
      EXPECT_NEAR(vertex.position.z, 3, 0.02);
      EXPECT_LT(greater(magnitude(vertex.position.x), magnitude(vertex.position.y)), 0.56F);
    }
    return std::ranges::any_of(
        mesh.vertices, [](const Vertex& vertex) { return std::hypot(vertex.position.x, vertex.position.y) < 0.08F; });
  };
  EXPECT_TRUE(coversMiddle(3, 0));
  EXPECT_FALSE(coversMiddle(0, 0));
  EXPECT_FALSE(coversMiddle(3, 6));
}

TEST_P(Surface, AThinWallKeepsBothSides) {
  std::vector<Point> points = sheetAt(2, -1);
  std::ranges::copy(sheetAt(2.04F, 1), std::back_inserter(points));
  const HostMesh mesh = download(reconstructSurface(upload(device(), points), {}, {}));
  std::array<double, 2> areas{};
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.cornersOf(face);
    const float along = cross(b - a, c - a).z / 2;
    if (magnitude(mesh.centreOf(face).z - (along < 0 ? 2 : 2.04F)) < 0.005F)
      areas.at(along < 0 ? 0 : 1) += magnitude(along);
  }
  EXPECT_THAT(areas, testing::Each(testing::DoubleNear(1, 0.15)));
}

TEST_P(Surface, SmoothingRemovesNoiseAndKeepsTheVolume) {
  const PointCloud points = upload(device(), torusCloud([](double /*x*/) { return 0.02; }, 0.6));
  const auto angleAndVolume = [&](int rounds) {
    const HostMesh mesh = download(reconstructSurface(points, {}, {.smoothing = rounds}));
    double angle = 0;
    double volume = 0;
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
      const auto [a, b, c] = mesh.cornersOf(face);
      angle += angleBetween(cross(b - a, c - a).as<double>(), torusNormal(mesh.centreOf(face)).as<double>());
      volume += dot(a, cross(b, c)) / 6;
    }
    return std::pair(angle / static_cast<double>(mesh.faces.size()), volume);
  };
  const auto [roughAngle, roughVolume] = angleAndVolume(0);
  const auto [angle, volume] = angleAndVolume(MeshOptions{}.smoothing);
  EXPECT_LT(angle, 0.5 * roughAngle);
  EXPECT_NEAR(volume / roughVolume, 1, 0.003);
}

TEST_P(Surface, LinesOfSightRemoveEvenAFullySalientSheetInEmptySpace) {
  std::vector<Point> points = sheetAt(2, -1);
  std::ranges::copy_if(sheetAt(1.5F, -1), std::back_inserter(points), [](const Point& point) {
    return magnitude(point.position.x) < 0.2F && magnitude(point.position.y) < 0.2F;
  });
  const std::vector<SightMap> sights = sightsTo(device(), 7, 2);
  const auto verticesOnSheet = [&](std::span<const SightMap> given) {
    const Mesh mesh = reconstructSurface(upload(device(), points), given, {});
    EXPECT_GT(mesh.vertices.size(), 1500U);
    return std::ranges::count_if(mesh.vertices.download(),
                                 [](const Vertex& vertex) { return vertex.position.z < 1.8F; });
  };
  EXPECT_GT(verticesOnSheet({}), 200);
  EXPECT_EQ(verticesOnSheet(sights), 0);
}

TEST_P(Surface, HasNoCracksForAnyChoiceOfInsideCells) {
  const OrderedCloud cloud =
      sortInMortonOrder(upload(device(), torusCloud([](double x) { return 4 * gradedSpacing(x); }, 0)), 2);
  const Octree tree = buildOctree(cloud, 1.4F);
  const std::vector<uint64_t> bricks = tree.brickKeys.download();
  for (uint32_t seed = 0; seed < 3; ++seed) {
    Random random(seed);
    std::vector<uint8_t> inside(tree.cellCount());
    for (size_t cell = 0; cell < inside.size(); ++cell) {
      const uint64_t key = bricks[cell / 8] << 3U | cell % 8;
      const Vec3i at = coordinatesOf(key);
      const bool atBoundary =
          std::min({at.x, at.y, at.z}) == 0 || std::max({at.x, at.y, at.z}) == (1 << levelOf(key)) - 1;
      inside[cell] = !atBoundary && random.below(2) == 1 ? 1 : 0;
    }
    Mesh mesh = extractContour(tree, voteOntoCells(tree, cloud), upload(device(), inside), 6, true).mesh;
    const size_t faces = mesh.faces.size();
    ASSERT_GT(faces, 1000U);
    EXPECT_EQ(topologyOf(mesh).unbalancedEdges, 0);
    makeManifold(mesh);
    EXPECT_EQ(topologyOf(mesh).nonManifoldEdges, 0);
    EXPECT_GT(mesh.faces.size(), faces * 97 / 100);
    // Such a mesh is all thin tubes and small pieces, whose topology even the boldest merging must keep.
    const Topology before = topologyOf(mesh);
    mergeFlatFaces(mesh, 1);
    EXPECT_LT(mesh.faces.size(), faces * 3 / 4);
    EXPECT_EQ(topologyOf(mesh).nonManifoldEdges, 0);
    EXPECT_EQ(topologyOf(mesh).openEdges, before.openEdges);
    EXPECT_EQ(topologyOf(mesh).eulerCharacteristic, before.eulerCharacteristic);
  }
}

TEST_P(Surface, AHoleGetsACapUnlessPhotosSeeThroughItAndAnOuterBoundaryNone) {
  const auto facesAfter = [&](size_t maxEdges, float depthSeen) {
    // A frame at z = 2, round a square hole.
    std::vector<Vertex> vertices;
    std::vector<Face> faces;
    for (uint32_t i = 0; i < 4; ++i) {
      const Vec2f corner{i == 1 || i == 2 ? 0.1F : -0.1F, i < 2 ? -0.1F : 0.1F};
      for (const float scale : {1.0F, 3.0F}) vertices.push_back({{scale * corner.x, scale * corner.y, 2}, {}});
      faces.insert(faces.end(), {{2 * i, (2 * i + 2) % 8, 2 * i + 1}, {2 * i + 1, (2 * i + 2) % 8, (2 * i + 3) % 8}});
    }
    std::vector<SightMap> sights(2);
    for (SightMap& sight : sights)
      sight = {Pinhole::of({Intrinsics::centred(10, 10, 20), {}}),
               {10, 10, upload(device(), std::vector(100, depthSeen))}};
    Mesh mesh{upload(device(), vertices), upload(device(), faces)};
    closeHoles(mesh, maxEdges, {mesh.faces.device(), sights});
    EXPECT_EQ(topologyOf(mesh).openEdges, mesh.faces.size() == 8 ? 8 : 4);
    return mesh.faces.size();
  };
  EXPECT_EQ(facesAfter(4, 0), 12U);
  EXPECT_EQ(facesAfter(3, 0), 8U);
  EXPECT_EQ(facesAfter(4, 5), 8U);
  EXPECT_EQ(facesAfter(4, kMaskedSight), 8U);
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
