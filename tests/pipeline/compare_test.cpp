// `resurface compare` against exact points of the built-in scene, which a known similarity has moved.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/clouds/las.h"
#include "datasets/clouds/point_table.h"
#include "datasets/render/scene.h"
#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "pipeline/store/product_table.h"
#include "resurface/reconstruction.h"
#include "tests/support.h"

namespace resurface {
namespace {

std::vector<Vec3d> scanOfScene(const Similarity& move) {
  std::vector<Vec3d> points;
  for (const Camera& camera : scene::orbit(5, 280)) {
    for (int y = 0; y < camera.intrinsics.height; ++y) {
      for (int x = 0; x < camera.intrinsics.width; ++x) {
        if (const std::optional<double> depth = scene::depthAt(camera, {1.0 * x, 1.0 * y}))
          points.push_back(move(camera.pose.centre + camera.ray({1.0 * x, 1.0 * y}) * *depth));
      }
    }
  }
  return points;
}

TEST(Compare, RecoversASimilarityAndTheTrueDistances) {
  const Scratch scratch;
  scene::writeSet(scratch / "in", scene::orbit(5, 200));
  ASSERT_EQ(runProgram({"run", scratch / "in", "-o", scratch / "out", "--until", "mesh"}).status, 0);
  const Similarity truth{2.5, fromRotationVector({1, -2, 0.5}), {691234, 5334567, 520}};
  const std::vector<Vec3d> scan = scanOfScene(truth);
  writeLas(scratch / "scan.las", {scan, std::vector<Rgb>(scan.size())});
  const CommandResult result = runProgram(
      {"compare", scratch / "out", scratch / "scan.las", "--tolerance", "3cm", "-o", scratch / "distances.ply"});
  ASSERT_EQ(result.status, 0) << result.output;
  const nlohmann::json found = nlohmann::json::parse(result.output.substr(result.output.find('{')));
  EXPECT_NEAR(found["scale"].get<double>() / truth.scale, 1, 0.005);
  EXPECT_LT(angleBetween(bitCast<Mat3d>(found["rotation"].get<std::array<std::array<double, 3>, 3>>()), truth.rotation),
            radians(0.2));

  const Reconstruction run(scratch / "out");
  const TriangleMesh mesh = run.mesh();
  const std::vector<Vec3d>& vertices = mesh.vertices;
  const PointTable cloud = readPointTable(scratch / "distances.ply");
  ASSERT_EQ(cloud.rowCount(), vertices.size());
  std::vector<double> misplacements;
  for (size_t i = 0; i < vertices.size(); ++i) {
    misplacements.push_back(norm(tripleAt(cloud, 0, i) - truth(vertices[i])));
    const Rgb colour = colourAt(cloud, i);
    if (const double distance = cloud.find("distance")->values[i]; magnitude(distance - 0.03) > 0.01) {
      ASSERT_EQ(colour.r > colour.b, distance > 0.03);
    }
  }
  EXPECT_LT(median(misplacements), 0.01);
  double area = 0;
  double within = 0;
  for (const auto& [a, b, c] : mesh.faces) {
    const double own = norm(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
    const double distance = scene::distanceToSurface((vertices[a] + vertices[b] + vertices[c]) / 3);
    area += own;
    within += magnitude(distance) * truth.scale < 0.03 ? own : 0;
  }
  // The scan's points lie apart, and miss what the cameras do not see.
  EXPECT_NEAR(found["precision"].get<double>(), 100 * within / area, 5);
  EXPECT_GT(found["recall"], 60);

  const Comparison itself = run.compare(scratch / "out", {.what = "points", .fit = "none"});
  EXPECT_EQ(itself.rms, 0);
  EXPECT_EQ(itself.f, 100);
  EXPECT_THAT(errorOf(Error::Kind::NoReconstruction,
                      [&] { std::ignore = run.compare(scratch / "scan.las", {.fit = "rigid"}); }),
              HasSubstr("--fit similarity"));
  EXPECT_THAT(
      errorOf(Error::Kind::BadInput,
              [&] { std::ignore = run.compare(scratch / "distances.ply", {.cloud = scratch / "distances.ply"}); }),
      HasSubstr("is the scan"));
}

}  // namespace
}  // namespace resurface
