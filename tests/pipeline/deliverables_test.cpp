// A rendered heap of known shape on a slope, with its true cameras in UTM.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "datasets/cameras/colmap_writer.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/site.h"
#include "geometry/statistics.h"
#include "resurface/reconstruction.h"
#include "tests/matching/painted_box.h"
#include "tests/pipeline/glb_reader.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Deliverables : public testing::Test {
 protected:
  static constexpr int kWidth = 400;
  static constexpr double kPixel = 10 / (1.1 * kWidth);
  static constexpr double kRadius = 2;
  static constexpr double kHeight = 1;
  static constexpr Vec2d kTop{3, 2.25};
  static constexpr Vec3d kUtm{691234.5, 5334567.25, 520};

  static double heightAt(const Vec2d& at) {
    return 0.05 * at.x + kHeight * square(std::cos(lesser(norm(at - kTop) / kRadius, 1.0) * kPi / 2));
  }

  static Image<Rgb> photograph(const Camera& camera) {
    Image<Rgb> photo(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
    for (int y = 0; y < photo.height; ++y) {
      for (int x = 0; x < photo.width; ++x) {
        const Vec3d ray = camera.ray({1.0 * x, 1.0 * y});
        Vec3d point = camera.pose.centre;
        for (int step = 0; step < 14; ++step) point += ray * ((heightAt({point.x, point.y}) - point.z) / ray.z);
        const auto grey = static_cast<uint8_t>(clampTo(500 * mottlingAt(point, 0.3) - 122, 0.0, 255.0));
        photo.view()(x, y) = {grey, grey, grey};
      }
    }
    return photo;
  }

  Deliverables() {
    SparseModel model;
    std::vector<std::string> names;
    for (const Camera& camera : site::flight(9, kWidth)) {
      model.lenses = {{camera.intrinsics}};
      model.shots.push_back({0, camera.pose});
      names.push_back(fmt::format("{}.png", names.size()));
      writePhoto(scratch_ / "in/images" / names.back(), photograph(camera));
    }
    transform(model, {.shift = kUtm});
    writeColmapModel(scratch_ / "in/sparse", model, names);
    succeed({"run", scratch_ / "in", "-o", scratch_ / "out", "--crs", "EPSG:32632"});
  }

  static std::string succeed(const std::vector<std::string>& words) {
    const CommandResult result = runProgram(words);
    EXPECT_EQ(result.status, 0) << result.output;
    return result.output;
  }

  void expectVolumes() {
    const auto ringAt = [](double east) {
      auto ring = nlohmann::json::array();
      for (const Vec2d& corner : {Vec2d{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}})
        ring.push_back({kUtm.x + kTop.x + east + 2.2 * corner.x, kUtm.y + kTop.y + 2.2 * corner.y});
      return nlohmann::json{{"type", "Polygon"}, {"coordinates", {ring}}}.dump();
    };
    const auto measured = [&](const char* file, std::vector<std::string> flags = {}) {
      flags.insert(flags.begin(), {"volume", scratch_ / "out", scratch_ / file});
      const std::string said = succeed(flags);
      return nlohmann::json::parse(said.substr(said.find("[\n")))[0];
    };
    writeFile(scratch_ / "heap.geojson", ringAt(0));
    const double truth = kHeight * square(kRadius) * (kPi / 2 - 2 / kPi);
    const nlohmann::json found = measured("heap.geojson");
    RecordProperty("volume, percent", fmt::format("{:.2f}", 100 * (found["cut"].get<double>() / truth - 1)));
    EXPECT_NEAR(found["cut"], truth, 0.01 * truth);
    EXPECT_NEAR(found["fill"], 0, 0.01 * truth);
    EXPECT_NEAR(found["area"], square(4.4), 0.01);
    EXPECT_NEAR(measured("heap.geojson", {"--base", "520"})["cut"], truth + square(4.4) * 0.05 * kTop.x, 0.01 * truth);
    runCommand(
        {"ogr2ogr", "-s_srs", "EPSG:32632", "-t_srs", "EPSG:4326", scratch_ / "heap.gpkg", scratch_ / "heap.geojson"});
    EXPECT_NEAR(measured("heap.gpkg")["cut"], found["cut"], 1e-3);
    writeFile(scratch_ / "off.geojson", ringAt(9));
    EXPECT_THAT(runProgram({"volume", scratch_ / "out", scratch_ / "off.geojson"}).output, HasSubstr("off the model"));
  }

  // As GDAL's programs read them.
  void expectContours(const std::string& name) {
    succeed({"export", scratch_ / "out", scratch_ / name, "--interval", "10cm", "--surface", "dsm"});
    EXPECT_EQ(runCommand({"ogrinfo", "-so", "-al", scratch_ / name}).output.find("UTM zone 32N") == std::string::npos,
              name.ends_with(".dxf"));
    const Path copy = scratch_ / (name + ".copy");
    runCommand({"ogr2ogr", "-f", "GeoJSON", copy, scratch_ / name});
    std::vector<double> errors;
    const nlohmann::json lines = nlohmann::json::parse(readFile(copy));
    for (const nlohmann::json& line : lines["features"]) {
      for (const nlohmann::json& vertex : line["geometry"]["coordinates"]) {
        const Vec3d point = bitCast<Vec3d>(vertex.get<std::array<double, 3>>()) - kUtm;
        ASSERT_NEAR(std::remainder(point.z, 0.1), 0, 1e-6);
        if (norm(Vec2d{point.x, point.y} - kTop) < 3)
          errors.push_back(magnitude(point.z - heightAt({point.x, point.y})) / kPixel);
      }
    }
    ASSERT_GT(errors.size(), 200U) << name;
    RecordProperty("contours, worst", fmt::format("{:.2f}", std::ranges::max(errors)));
    EXPECT_LT(std::ranges::max(errors), 1) << name;
  }

  // Returns the faces of the finest tiles. `places` gains some of their vertices, as the tileset's frame has them.
  size_t expectTiles(const nlohmann::json& tile, std::vector<Vec3d>& places) {  // NOLINT(misc-no-recursion)
    const Path file = scratch_ / "tiles" / tile["content"]["uri"].get<std::string>();
    const GlbFile glb(readFile(file));
    const auto box = tile["boundingVolume"]["box"].get<std::array<double, 12>>();
    const std::vector<Vec3f> vertices = glb.attribute<Vec3f>("POSITION");
    for (const Vec3f& vertex : evenSample(vertices, 40)) {
      const Vec3d place{vertex.x, -vertex.z, vertex.y};
      for (size_t axis = 0; axis < 3; ++axis) EXPECT_LE(magnitude(place[axis] - box[axis]), box[3 + 4 * axis] + 1e-4);
      places.push_back(place);
    }
    if (!tile.contains("children")) return glb.faces().size();
    EXPECT_EQ(runCommand({"node", Path(RESURFACE_SOURCE_DIR) / "tests/validate_glb.mjs", file}).output, "");
    size_t faces = 0;
    for (const nlohmann::json& child : tile["children"]) {
      EXPECT_LT(child["geometricError"], tile["geometricError"]);
      faces += expectTiles(child, places);
    }
    EXPECT_GT(faces, 3 * glb.faces().size());
    return faces;
  }

  void expectTilesOnTheGlobe() {
    // With its flat faces merged, the heap would fit into one tile.
    succeed({"run", scratch_ / "in", "-o", scratch_ / "out", "--set", "mesh.flatness=0"});
    succeed({"export", scratch_ / "out", scratch_ / "tiles", "--format", "3d-tiles"});
    const nlohmann::json root = nlohmann::json::parse(readFile(scratch_ / "tiles/tileset.json"))["root"];
    ASSERT_TRUE(root.contains("children"));
    std::vector<Vec3d> places;
    EXPECT_NEAR(expectTiles(root, places), GlbFile(readFile(scratch_ / "out/model.glb")).faces().size(), 100);
    const auto matrix = root["transform"].get<std::array<double, 16>>();
    const auto column = [&](size_t i) { return Vec3d{matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]}; };
    std::string lines;
    for (const Vec3d& place : places) {
      const Vec3d geocentric = column(0) * place.x + column(1) * place.y + column(2) * place.z + column(3);
      lines += fmt::format("{} {} {}\n", geocentric.x, geocentric.y, geocentric.z);
    }
    writeFile(scratch_ / "places", lines);
    std::istringstream inUtm(
        runCommand({"cs2cs", "-d", "4", "--3d", "EPSG:4978", "EPSG:32632", scratch_ / "places"}).output);
    std::vector<double> errors;
    for (Vec3d point{}; inUtm >> point.x >> point.y >> point.z;)
      errors.push_back(magnitude(point.z - kUtm.z - heightAt({point.x - kUtm.x, point.y - kUtm.y})));
    ASSERT_EQ(errors.size(), places.size());
    EXPECT_LT(quantile(errors, 0.9), kPixel);
  }

  Scratch scratch_;
};

// One test, since the run takes most of its time.
TEST_F(Deliverables, MatchARenderedHeap) {
  expectVolumes();
  for (const char* name : {"lines.gpkg", "lines.geojson", "lines.dxf"}) expectContours(name);
  expectTilesOnTheGlobe();
  for (const char* what : {"ortho", "dsm"}) {
    succeed({"export", scratch_ / "out", scratch_ / "map.tif", "--what", what, "--resolution", "1cm"});
    const CommandResult check =
        runCommand({"/usr/bin/python3", "-m", "osgeo_utils.samples.validate_cloud_optimized_geotiff",
                    "--full-check=yes", scratch_ / "map.tif"});
    EXPECT_THAT(check.output, AllOf(HasSubstr("is a valid cloud"), testing::Not(HasSubstr("warning"))));
  }
}

}  // namespace
}  // namespace resurface
