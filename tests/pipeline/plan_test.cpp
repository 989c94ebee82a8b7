// Floor plans of a rendered room, as GDAL's programs and an XML parser read them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "datasets/render/scene.h"
#include "densify/raster/section.h"
#include "geometry/camera/rotation.h"
#include "resurface/reconstruction.h"
#include "tests/matching/painted_box.h"
#include "tests/support.h"

namespace resurface {
namespace {

class FloorPlan : public testing::Test {
 protected:
  static constexpr Vec3d kHalf{1.5, 1.1, 1.1};  // of the room, whose floor is dark

  FloorPlan() {
    std::vector<Camera> cameras;
    for (int i = 0; i < 16; ++i) {
      const Vec3d outward{std::cos(i * kPi / 8), std::sin(i * kPi / 8), 0};
      const Vec3d forward = normalized(Vec3d{0, 0, -0.35} - outward);
      cameras.push_back({Intrinsics::centred(280, 280, 200),
                         {frameAlong(forward, cross(forward, {0, 0, 1})), outward * 0.7 + Vec3d{0, 0, 0.3}}});
    }
    scene::writeSet(scratch_ / "in", cameras, {}, [](const Camera& camera) {
      const auto paint = [](const Vec3d& at) { return mottlingAt(at, 0.12) - (at.z < 1e-6 - kHalf.z ? 0.1 : 0); };
      return std::move(photographBox({&camera, 1}, kHalf, paint)[0]);
    });
    EXPECT_EQ(runProgram({"run", scratch_ / "in", "-o", scratch_ / "out", "--until", "mesh"}).status, 0);
  }

  CommandResult exportPlan(const std::string& name, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"export", scratch_ / "out", scratch_ / name, "--what", "plan"});
    return runProgram(flags);
  }

  // In metres. Corners are rounded, so they are left out of the distances.
  static void expectWalls(const std::vector<Polyline>& lines) {
    double length = 0;
    double worst = 0;
    for (const Polyline& line : lines) {
      for (size_t i = 1; i < line.size(); ++i) {
        length += norm(line[i] - line[i - 1]);
        const Vec2d inside{kHalf.x - magnitude(line[i].x), kHalf.y - magnitude(line[i].y)};
        if (norm(inside) > 0.1) worst = greater(worst, magnitude(lesser(inside.x, inside.y)));
      }
    }
    RecordProperty("worst, mm", fmt::format("{:.1f}", 1000 * worst));
    EXPECT_LT(worst, 0.01);
    EXPECT_NEAR(length / (4 * (kHalf.x + kHalf.y)), 1, 0.02);
  }

  void expectDxf() {
    ASSERT_THAT(exportPlan("plan.dxf", {"--at", "120cm", "--units", "mm"}).output, HasSubstr("the cut at"));
    EXPECT_THAT(readFile(scratch_ / "plan.dxf"), HasSubstr("$INSUNITS\n 70\n4\n"));
    runCommand({"ogr2ogr", "-f", "GeoJSON", "-dim", "XY", scratch_ / "copy.json", scratch_ / "plan.dxf"});
    const nlohmann::json copy = nlohmann::json::parse(readFile(scratch_ / "copy.json"));
    std::vector<Polyline> lines;
    for (const nlohmann::json& feature : copy["features"]) {
      lines.emplace_back();
      for (const nlohmann::json& vertex : feature["geometry"]["coordinates"])
        lines.back().push_back(Vec2d{vertex[0], vertex[1]} * 0.001);
    }
    expectWalls(lines);
  }

  void expectSvg() {
    Reconstruction(scratch_ / "out").exportTo(scratch_ / "plan.svg", {.units = "m"});
    constexpr const char* kReader = R"(
import sys, xml.etree.ElementTree as tree
sheet = tree.parse(sys.argv[1]).getroot()
print(float(sheet.get("width")[:-2]) / float(sheet.get("viewBox").split()[2]) * float(sheet[0].get("transform")[7:].split()[0]))
print(sheet[2].text)
for line in sheet[0]: print(line.get("points").replace(",", " "))
)";
    std::istringstream text(runCommand({"/usr/bin/python3", "-c", kReader, scratch_ / "plan.svg"}).output);
    std::string row;
    std::getline(text, row);
    EXPECT_EQ(row, "100.0") << "millimetres of paper to the metre";
    std::getline(text, row);
    EXPECT_EQ(row, "0.2 m, at 1:10");
    std::vector<Polyline> lines;
    while (std::getline(text, row)) {
      lines.emplace_back();
      std::istringstream numbers(row);
      for (Vec2d point{}; numbers >> point.x >> point.y;) lines.back().push_back(point);
    }
    expectWalls(lines);
  }

  void expectRaster() {
    ASSERT_EQ(exportPlan("plan.tif", {"--at", "1.2", "--resolution", "1cm"}).status, 0);
    const auto valueAt = [&](const char* band, double x, double y) {
      return std::stod(runCommand({"gdallocationinfo", "-valonly", "-geoloc", "-b", band, scratch_ / "plan.tif",
                                   std::to_string(x), std::to_string(y)})
                           .output);
    };
    for (const Vec2d at : {Vec2d{0.905, 0.505}, {-1.105, 0.205}, {0.405, -0.795}}) {
      EXPECT_EQ(valueAt("4", at.x, at.y), 255);
      EXPECT_NEAR(valueAt("1", at.x, at.y), 128 + 500 * (mottlingAt({at.x, at.y, -kHalf.z}, 0.12) - 0.6), 20);
    }
  }

  Scratch scratch_;
};

// One test, since the run takes most of its time.
TEST_F(FloorPlan, HasTheWallsOfARenderedRoom) {
  expectDxf();
  expectSvg();
  expectRaster();
  EXPECT_THAT(exportPlan("no.dxf", {}).output, HasSubstr("the true size is not known"));
  EXPECT_THAT(exportPlan("no.dxf", {"--at", "9m"}).output, HasSubstr("meets nothing"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "no.dxf"));
}

TEST(Section, TakesTheFloorBelowALargerTableAndAboveAStrayFace) {
  std::vector<Vec3d> vertices;
  std::vector<Face> faces;
  for (const auto& [side, height] : {std::pair(0.2, -1.0), {2, 0.25}, {3, 1}}) {
    const auto first = static_cast<uint32_t>(vertices.size());
    vertices.insert(vertices.end(), {{0, 0, height}, {side, 0, height}, {0, side, height}});
    faces.push_back({first, first + 1, first + 2});
  }
  EXPECT_NEAR(floorHeightOf(vertices, faces, 0.05).value(), 0.25, 1e-12);
}

TEST(Section, ClosesRoundASolidAndStaysOpenAtAHole) {
  const std::vector<Vec3d> pyramid{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}};
  const std::vector<Face> faces{{0, 1, 3}, {1, 2, 3}, {2, 0, 3}};
  for (const size_t count : {3, 2}) {
    const std::vector<Polyline> lines = sectionOf(pyramid, std::span(faces).first(count), 1, 0.01);
    ASSERT_EQ(lines.size(), 1U);
    EXPECT_EQ(lines[0].size(), count + 1);
    EXPECT_EQ(norm(lines[0].back() - lines[0].front()), count == 3 ? 0 : 3);
  }
}

}  // namespace
}  // namespace resurface
