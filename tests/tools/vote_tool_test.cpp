#include <fmt/core.h>

#include "datasets/clouds/point_table.h"
#include "geometry/disjoint_sets.h"
#include "tests/shapes.h"

namespace resurface {
namespace {

class VoteTool : public testing::Test {
 protected:
  CommandResult vote(const std::string& text, std::vector<std::string> more = {}) const {
    writeFile(scratch_ / "in.txt", text);
    more.insert(more.begin(), {"tool", "vote", scratch_ / "in.txt", scratch_ / "out.ply"});
    return runProgram(more);
  }
  std::vector<double> column(const char* name, const char* file = "out.ply") const {
    const PointTable table = readPointTable(scratch_ / file);
    return table.find(name) == nullptr ? std::vector<double>() : table.find(name)->values;
  }

  static std::string textOf(const std::vector<Vec3d>& points, const char* more = "") {
    std::string text;
    for (const Vec3d& point : points) text += fmt::format("{} {} {}{}\n", point.x, point.y, point.z, more);
    return text;
  }
  static std::vector<Vec3d> sheet() {
    std::vector<Vec3d> points(400);
    for (int i = 0; i < 400; ++i) points[i] = Vec3i{i % 20, i / 20, 0}.as<double>();
    return points;
  }

  Scratch scratch_;
};

// The second torus is the first, turned about x and moved through its hole.
Vec3d intoSecondTorus(const Vec3d& point) { return {point.x + 1, -point.z, point.y}; }
Vec3d fromSecondTorus(const Vec3d& point) { return {point.x - 1, point.z, -point.y}; }

TEST_F(VoteTool, TwoLinkedToriAmongAsManyOutliersGiveTwoClosedSurfacesOfGenusOne) {
  constexpr size_t kInliers = 10000;
  Random random(1);
  std::vector<Vec3d> points;
  while (points.size() < kInliers) {
    const Vec3d point = randomVector(random, 1.5);
    if (magnitude(distanceToTorus(point.as<float>())) > 0.01) continue;
    points.push_back(points.size() % 2 == 0 ? point : intoSecondTorus(point));
  }
  while (points.size() < 2 * kInliers)
    points.push_back({random.uniform(-1.4, 2.4), random.uniform(-1.4, 1.4), random.uniform(-1.4, 1.4)});
  const CommandResult result =
      vote(textOf(points), {"--mesh", scratch_ / "mesh.ply", "--junctions", scratch_ / "j.txt"});
  EXPECT_THAT(result.output, HasSubstr("\n0 junctions"));

  const std::vector<double> inlier = column("inlier");
  const std::array normals{column("nx"), column("ny"), column("nz")};
  ASSERT_EQ(inlier.size(), points.size());
  double kept = 0, outward = 0, off = 0, dropped = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const bool isOff = std::min(magnitude(distanceToTorus(points[i].as<float>())),
                                magnitude(distanceToTorus(fromSecondTorus(points[i]).as<float>()))) > 0.04;
    off += isOff ? 1 : 0;
    dropped += isOff ? 1 - inlier[i] : 0;
    kept += i < kInliers ? inlier[i] : 0;
    const Vec3d normal{normals[0][i], normals[1][i], normals[2][i]};
    if (i < kInliers && i % 2 == 0) outward += dot(normal, torusNormal(points[i].as<float>())) > 0.98 ? 2 : 0;
  }
  EXPECT_GT(kept / kInliers, 0.99);
  EXPECT_GT(dropped / off, 0.98);
  EXPECT_GT(outward / kInliers, 0.99);

  const std::string ply = readFile(scratch_ / "mesh.ply");
  const size_t vertexCount = column("x", "mesh.ply").size();
  std::vector<Face> faces;
  DisjointSets pieces(vertexCount);
  for (size_t at = ply.find("end_header\n") + 11 + 24 * vertexCount; at < ply.size(); at += 13) {
    memcpy(faces.emplace_back().data(), &ply[at + 1], sizeof(Face));
    for (const uint32_t corner : faces.back()) pieces.join(corner, faces.back()[0]);
  }
  std::map<uint32_t, int> doubledCharacteristics;  // 2 V - F on a closed surface
  for (uint32_t vertex = 0; vertex < vertexCount; ++vertex) doubledCharacteristics[pieces.rootOf(vertex)] += 2;
  for (const Face& face : faces) --doubledCharacteristics[pieces.rootOf(face[0])];
  EXPECT_THAT(doubledCharacteristics, ElementsAre(testing::Pair(testing::_, 0), testing::Pair(testing::_, 0)));
  const Topology topology = topologyOf(vertexCount, faces);
  EXPECT_EQ(topology.openEdges + topology.nonManifoldEdges, 0);
}

TEST_F(VoteTool, WritesACubesCreasesJunctionsAndGrid) {
  Random random(2);
  const CommandResult result =
      vote(textOf(cubePoints(random, 6000, 0.01)),
           {"--curves", scratch_ / "c.ply", "--junctions", scratch_ / "j.csv", "--grid", scratch_ / "g.pcd"});
  EXPECT_THAT(result.output, AllOf(HasSubstr("12 curves"), HasSubstr("8 junctions")));
  EXPECT_EQ(column("polyline", "c.ply").back(), 11);
  EXPECT_THAT(readFile(scratch_ / "c.ply"),
              HasSubstr(fmt::format("element edge {}\n", column("x", "c.ply").size() - 12)));
  for (const double x : column("x", "j.csv")) EXPECT_NEAR(magnitude(x), 1, 0.06);
  EXPECT_NEAR(std::ranges::max(column("surface", "g.pcd")), 1.5, 0.7);
}

TEST_F(VoteTool, NansAndDuplicatesKeepTheirRowsAndChangeNoOther) {
  ASSERT_EQ(vote(textOf(sheet())).status, 0);
  std::vector<double> expected = column("surface");
  expected.insert(expected.end(), {0, expected[0], 0});
  const CommandResult result = vote(textOf(sheet()) + "nan 1 2\n0 0 -0\n1 inf 0\n");
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("missing coordinate: 2."), HasSubstr("duplicate points: 1."), HasSubstr("401 of 403")));
  EXPECT_EQ(column("surface"), expected);
  EXPECT_TRUE(std::isnan(column("x")[400]));
}

TEST_F(VoteTool, FarCoordinatesLoseNothing) {
  ASSERT_EQ(vote(textOf(sheet()), {"--sigma", "2"}).status, 0);
  const std::vector<double> expected = column("surface");
  std::vector<Vec3d> far = sheet();
  for (Vec3d& point : far) point = point / 64 + Vec3d{5e5, 6e6, 100};
  ASSERT_EQ(vote(textOf(far), {"--sigma", "0.03125"}).status, 0);
  EXPECT_EQ(column("surface"), expected);
  EXPECT_EQ(column("y")[21], far[21].y);
}

TEST_F(VoteTool, ColumnsAreDimensionsUnlessNamedOrSaidOtherwise) {
  const std::string text = textOf(sheet(), " 0 0 -1");
  EXPECT_THAT(vote(text).output, HasSubstr("6 dimensions"));
  EXPECT_NEAR(column("surface")[210], 1, 0.2);
  EXPECT_EQ(column("manifold5")[210], 0);
  for (const bool isNamed : {false, true}) {
    const CommandResult result = isNamed ? vote("x y z nx ny nz\n" + text) : vote(text, {"--normals"});
    EXPECT_THAT(result.output, HasSubstr("3 dimensions"));
    EXPECT_THAT(column("nz"), testing::Each(-1));
  }
}

TEST_F(VoteTool, SaysWhatIsWrong) {
  const auto expectRefusal = [&](const CommandResult& result, const char* cause) {
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(scratch_ / "out.ply"));
  };
  expectRefusal(vote(""), "in.txt holds no points");
  expectRefusal(vote("nan nan\n"), "in.txt has a coordinate that is NaN");
  expectRefusal(vote("1 2 3 4 5 6 7 8 9\n"), "has 9 coordinates");
  expectRefusal(vote("1 2 3\n", {"--normals"}), "half of them cannot be directions");
  expectRefusal(vote("1 2\n", {"--mesh", scratch_ / "m.ply"}), "a mesh needs 3");
  expectRefusal(vote("1 2\n", {"--sigma", "nan"}), "not a number above 0");
  const CommandResult lone = vote("1 2 3\n1 2 3\n", {"--mesh", scratch_ / "m.ply", "--curves", scratch_ / "c.ply"});
  EXPECT_THAT(lone.output, AllOf(HasSubstr("No structure was found"), HasSubstr("0 triangles"), HasSubstr("0 curves")));
}

TEST_F(VoteTool, ADenseClumpTakesNoSurfaceWithIt) {
  for (const auto& [count, radius] : {std::pair{1000, 0.001}, {1000, 0.03}, {5000, 0.01}}) {
    Random random(3);
    const auto normal = [&] { return Vec3d{gaussian(random), gaussian(random), gaussian(random)}; };
    std::vector<Vec3d> points(20000 + count);
    for (int i = 0; i < std::ssize(points); ++i)
      points[i] = i < 20000 ? normalized(normal()) + normal() * 0.002 : Vec3d{2, 0, 0} + normal() * radius;
    ASSERT_EQ(vote(textOf(points)).status, 0);
    const std::vector<double> inliers = column("inlier");
    EXPECT_GT(std::count(inliers.begin(), inliers.begin() + 20000, 1), 19500) << count << ' ' << radius;
  }
}

}  // namespace
}  // namespace resurface
