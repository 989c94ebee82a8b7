#include <map>

#include "densify/tiles/tile_jobs.h"
#include "tests/support.h"

namespace resurface {
namespace {

constexpr float kSpacing = 0.01F;

// A ball of radius 1 with some noise, in three parts.
std::vector<PointCloud> ballInParts(Device device) {
  constexpr int kCount = 125000;
  std::array<std::vector<Point>, 3> parts;
  Random random(3);
  for (int i = 0; i < kCount; ++i) {
    const double z = 1 - (2.0 * i + 1) / kCount;
    const auto [sine, cosine] = sineCosine(std::fmod(2.399963229728653 * i, 2 * kPi));
    const Vec3d normal{std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z};
    parts.at(3 * i / kCount)
        .push_back(
            {(normal + randomVector(random, 0.002)).as<float>(), normal.as<float>(), kSpacing, square(kSpacing), {}});
  }
  std::vector<PointCloud> clouds;
  clouds.reserve(parts.size());
  for (const std::vector<Point>& part : parts) clouds.push_back(upload(device, part));
  return clouds;
}

TiledCloud tiled(const std::vector<PointCloud>& parts, size_t maxPoints) {
  return {planTiles(
              parts.size(), [&](size_t i) { return std::make_shared<CloudSummary>(summaryOf(parts[i])); }, maxPoints),
          [&parts](size_t i) { return borrowed(parts[i]); }};
}

// Directed edges that do not have exactly one face on each side.
size_t faultyEdgesOf(const HostMesh& mesh) {
  std::map<std::pair<uint32_t, uint32_t>, int> uses;
  for (const Face& face : mesh.faces) {
    for (int k = 0; k < 3; ++k) ++uses[{face[k], face[(k + 1) % 3]}];
  }
  return std::ranges::count_if(uses, [&](const auto& use) {
    return use.second != 1 || !uses.contains({use.first.second, use.first.first});
  });
}

double areaOf(const HostMesh& mesh) {
  double area = 0;
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.cornersOf(face);
    area += norm(cross(b - a, c - a)) / 2;
  }
  return area;
}

DEVICE_SUITE(Tiles);

TEST_P(Tiles, OwnEachPointOnceAndAboutEqually) {
  const std::vector<PointCloud> parts = ballInParts(device());
  const TiledCloud cloud = tiled(parts, 18000);
  ASSERT_EQ(cloud.tiling.tiles.size(), 7U);
  size_t total = 0;
  for (const Box& tile : cloud.tiling.tiles) {
    const size_t owned = pointsAround(device(), cloud.tiling, cloud.parts, tile, 0).size();
    EXPECT_NEAR(static_cast<double>(owned), 125000.0 / 7, 3000);
    total += owned;
  }
  EXPECT_EQ(total, 125000U);
}

TEST_P(Tiles, VoteAsTheWholeCloudDoes) {
  const std::vector<PointCloud> parts = ballInParts(device());
  const TiledCloud cloud = tiled(parts, 18000);
  const VoteJob job(device(), cloud, {});
  const auto sumOf = [](const PointCloud& points) {
    double sum = 0;
    for (const Point& point : points.download()) sum += square(norm(point.position.as<double>()) - 1);
    return sum;
  };
  const PointCloud whole = voteAmongPoints(joinClouds(device(), parts.size(), cloud.parts), {});
  const PointCloud joined = joinClouds(device(), job.clouds().size(), job.clouds().source());
  EXPECT_EQ(joined.size(), whole.size());
  EXPECT_NEAR(sumOf(joined) / sumOf(whole), 1, 1e-4);
}

TEST_P(Tiles, JoinIntoOneClosedSurface) {
  const std::vector<PointCloud> parts = ballInParts(device());
  for (const size_t maxPoints : {70000, 18000, 5000}) {
    const MeshJob job(device(), tiled(parts, maxPoints), {}, {}, {}, {});
    const Weld weld(job.pieces().size(), job.outlines().source());
    const HostMesh mesh = weld.whole(job.pieces().source());
    EXPECT_GT(weld.seamEdges, 500U);
    EXPECT_EQ(mesh.vertices.size(), weld.vertexCount);
    EXPECT_EQ(mesh.faces.size(), weld.faceCount);
    EXPECT_EQ(faultyEdgesOf(mesh), 0U);
    EXPECT_EQ(2 * mesh.vertices.size(), mesh.faces.size() + 4);  // Euler's formula for a ball
    EXPECT_NEAR(areaOf(mesh), 4 * kPi, 0.03);
  }
}

TEST(Weld, ClosesTheSlitWhereTwoTilesDiffer) {
  const std::vector<PointCloud> parts = ballInParts(Device::Cpu);
  HostMesh ball = download(reconstructSurface(joinClouds(Device::Cpu, 3, tiled(parts, 1000000).parts), {}, {}));
  Box left;
  Box right;
  left.high.x = right.low.x = 0.1F;
  std::array pieces{pieceWithin(left, ball), Piece{}};
  for (Vertex& vertex : ball.vertices) vertex.position.z += vertex.position.z > 0.9F ? 1e-5F : 0;
  pieces[1] = pieceWithin(right, ball);
  const Weld weld(2, [&](size_t i) { return borrowed(pieces.at(i).outline); });
  EXPECT_GT(weld.caps.faces.size(), 20U);
  EXPECT_EQ(weld.openSeamEdges, 0U);
  EXPECT_EQ(faultyEdgesOf(weld.whole([&](size_t i) { return borrowed(pieces.at(i)); })), 0U);
}

}  // namespace
}  // namespace resurface
