#include <fmt/core.h>

#include "datasets/cameras/colmap_writer.h"
#include "datasets/clouds/point_table.h"
#include "datasets/photos/photo_file.h"
#include "geometry/statistics.h"
#include "pipeline/api/run.h"
#include "pipeline/store/product_table.h"
#include "resurface/reconstruction.h"
#include "tests/exif_writer.h"
#include "tests/geotiff_reader.h"
#include "tests/village.h"

namespace resurface {
namespace {

struct ClassedPoint {
  Vec3d position;
  double kind;
};

class SurveyExport : public testing::Test {
 protected:
  // With the true cameras, after `placed` has moved them.
  void runWithCameras(int views, int width, int depthSize, const Similarity& placed) {
    SparseModel model;
    std::vector<std::string> names;
    for (Camera camera : site::flight(views, width)) {
      camera.intrinsics.distortion = {.k1 = -0.12, .k2 = 0.03};
      model.lenses = {{camera.intrinsics}};
      model.shots.push_back({0, camera.pose});
      names.push_back(fmt::format("{}.png", names.size()));
      writePhoto(scratch_ / "in/images" / names.back(), village::render(camera));
    }
    transform(model, placed);
    writeColmapModel(scratch_ / "in/sparse", model, names);
    reconstruct(depthSize);
  }

  void reconstruct(int depthSize) {
    RunRequest request;
    request.data = {scratch_ / "in", scratch_ / "out"};
    request.config.features.count = 1500;
    request.config.depth.maxSize = depthSize;
    request.until = "mesh";
    Console silent(nullptr);
    run(request, silent);
  }

  Path written(const std::string& name, const ExportOptions& options) {
    said_.clear();
    const Context context({.onMessage = [this](std::string_view line) { said_ += line; }});
    Reconstruction(scratch_ / "out").exportTo(scratch_ / name, options, context);
    return scratch_ / name;
  }

  std::string refusal(const std::string& name, const ExportOptions& options) {
    std::string message = errorOf(Error::Kind::BadInput, [&] { written(name, options); });
    EXPECT_FALSE(std::filesystem::exists(scratch_ / name));
    return message;
  }

  // The disk fills up early, and within the last kibibyte, which libraries write as they close the file.
  void expectNothingOnAFullDisk(const std::string& name, const std::string& what) {
    const size_t size = file_size(written("whole-" + name, {.what = what}));
    for (const size_t kibibytes : {size_t{20}, (size - 1) / 1024}) {
      const CommandResult result =
          runCommand({"bash", "-c", R"(ulimit -f $0; exec "$@")", std::to_string(kibibytes), programPath(), "export",
                      scratch_ / "out", scratch_ / name, "--what", what});
      EXPECT_THAT(result.output, AllOf(HasSubstr("cannot write"), HasSubstr(name), HasSubstr("File too large")));
      EXPECT_FALSE(std::filesystem::exists(scratch_ / name));
    }
  }

  static Path laspy() { return programPath().parent_path() / "laspy/bin/python"; }

  std::pair<nlohmann::json, std::vector<ClassedPoint>> throughLaspy(const Path& file) {
    const CommandResult read =
        runCommand({laspy(), Path(RESURFACE_SOURCE_DIR) / "tests/read_las.py", file, scratch_ / "raw"});
    EXPECT_EQ(read.status, 0) << read.output;
    const std::string bytes = readFile(scratch_ / "raw");
    const auto* first = reinterpret_cast<const ClassedPoint*>(bytes.data());
    return {nlohmann::json::parse(read.output), {first, first + bytes.size() / sizeof(ClassedPoint)}};
  }

  // In the village's metres; `toFile` gives a place's coordinates in the file.
  static double worstTargetError(const ReadRaster<Rgba>& ortho, const std::function<Vec2d(const Vec2d&)>& toFile) {
    double worst = 0;
    for (const Vec2d& target : village::kTargets) {
      const Vec2d found = village::targetNear(target, 0.02, [&](const Vec2d& at) { return ortho.at(toFile(at)); });
      worst = std::isnan(found.x) ? INFINITY : greater(worst, norm(found - target));
    }
    return worst;
  }

  Scratch scratch_;
  std::string said_;
};

TEST_F(SurveyExport, RastersAndTheGroundClassMatchARenderedVillage) {
  constexpr int kWidth = 400;
  constexpr double kPixel = 10 / (1.1 * kWidth);
  const Vec3d utm{691234.5, 5334567.25, 520};
  const auto toFile = [&](const Vec2d& at) { return at + Vec2d{utm.x, utm.y}; };
  runWithCameras(9, kWidth, kWidth, {.shift = utm});
  const ReadRaster<Rgba> ortho(written("ortho.tif", {.what = "ortho", .crs = "EPSG:32632"}));
  EXPECT_THAT(said_, AllOf(HasSubstr("are taken to be in"), HasSubstr("those of the given cameras, unchanged")));
  const ReadRaster<float> dsm(written("dsm.tif", {.what = "dsm"}));
  const ReadRaster<float> dtm(written("dtm.tif", {.what = "dtm"}));
  EXPECT_EQ(ortho.info["stac"]["proj:epsg"], 32632);
  EXPECT_FALSE(dsm.info.contains("coordinateSystem"));
  EXPECT_NEAR(ortho.pixel(), kPixel, 0.1 * kPixel);
  EXPECT_EQ(ortho(0, 0).a, 0);

  std::vector<double> open;
  std::vector<double> bare;
  std::vector<double> roofs;
  std::vector<double> underHouses;
  std::vector<double> misplaced{0};  // how far from a house's outline its colours are wrong
  village::forEachPlace(kPixel, [&](const Vec2d& at) {
    const double distance = village::distanceToHouses(at) / kPixel;
    const double surfaceError = magnitude(dsm.at(toFile(at)) - utm.z - village::surfaceAt(at)) / kPixel;
    if (magnitude(distance) > 5) (distance > 0 ? open : roofs).push_back(surfaceError);
    (distance > 0 ? bare : underHouses).push_back(magnitude(dtm.at(toFile(at)) - utm.z - site::heightAt(at)) / kPixel);
    const Rgba colour = ortho.at(toFile(at));
    if (colour.a == 0 || village::isWall(colour) || village::isRoof(colour) != (distance < 0))
      misplaced.push_back(magnitude(distance));
  });
  const auto expectBelow = [](const char* name, double pixels, double maximum) {
    RecordProperty(name, fmt::format("{:.2f}", pixels));
    EXPECT_LT(pixels, maximum) << name;
  };
  expectBelow("open ground, 95%", quantile(open, 0.95), 2);
  expectBelow("roofs, 95%", quantile(roofs, 0.95), 2);
  expectBelow("terrain, 95%", quantile(bare, 0.95), 2);
  // The houses are 50 pixels high or more, and the ground beneath them is bumpy by 7.
  expectBelow("terrain under houses, worst", std::ranges::max(underHouses), 12);
  expectBelow("targets, worst", worstTargetError(ortho, toFile) / kPixel, 1);
  // Unrectified, the roofs would lean by up to 20 pixels.
  expectBelow("outlines, 95%", quantile(misplaced, 0.95), 4);

  for (const int threads : {1, 3}) {
    // So little memory makes it decode the photos again and again.
    const Context context({.threads = threads, .maxMemory = threads == 1 ? size_t{1} << 20 : 0});
    Reconstruction(scratch_ / "out").exportTo(scratch_ / "again.tif", {.what = "ortho", .crs = "EPSG:32632"}, context);
    EXPECT_TRUE(readFile(scratch_ / "again.tif") == readFile(scratch_ / "ortho.tif")) << threads;
  }
  EXPECT_TRUE(readFile(written("unnamed.tif", {.crs = "EPSG:32632"})) == readFile(scratch_ / "ortho.tif"));

  // The same mesh as text takes the general reader.
  std::filesystem::rename(written("text.ply", {.format = "ply-ascii"}), scratch_ / "out/mesh.ply");
  EXPECT_TRUE(ReadRaster<float>(written("text.tif", {.what = "dsm"})).bytes == dsm.bytes);

  if (!std::filesystem::exists(laspy())) GTEST_SKIP() << "tools/check installs laspy only where micromamba is";
  std::array<std::vector<double>, 2> isGround;
  for (const auto& [position, kind] : throughLaspy(written("points.las", {})).second) {
    const Vec3d own = position - utm;
    const double above = own.z - site::heightAt({own.x, own.y});
    if (above < 2 * kPixel || above > 0.4) isGround.at(above > 0.4 ? 1 : 0).push_back(kind == 2 ? 1 : 0);
  }
  EXPECT_EQ(quantile(isGround[0], 0.02), 1);
  EXPECT_EQ(quantile(isGround[1], 0.995), 0);
}

TEST_F(SurveyExport, GpsPlacesEveryFileInTheSystemAskedFor) {
  // At 45 north and 7 west, two degrees off zone 29's meridian, so that its grid is turned by 1.4 degrees. The village
  // is ten times its size.
  const auto inDegrees = [](const Vec2d& at) { return Vec2d{-7 + at.x / 7884.7, 45 + at.y / 11113.2}; };
  int count = 0;
  for (const Camera& camera : site::flight(9, 300)) {
    const Vec2d place = inDegrees({camera.pose.centre.x, camera.pose.centre.y});
    writeFile(scratch_ / fmt::format("in/{}.jpg", count++),
              ExifWriter()
                  .position(place.y, -place.x, 200 + 10 * camera.pose.centre.z)
                  .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 38)
                  .insertInto(encodeJpeg(village::render(camera), 95)));
  }
  reconstruct(150);
  writeFile(scratch_ / "places", "-7 45\n-6.999 45\n-7 45.001\n");
  std::istringstream answer(runCommand({"cs2cs", "-d", "4", "OGC:CRS84", "EPSG:32629", scratch_ / "places"}).output);
  std::array<Vec3d, 3> known{};
  for (Vec3d& place : known) answer >> place.x >> place.y >> place.z;
  const auto inUtm = [&](const Vec2d& at) {
    const Vec3d place = known[0] + (known[1] - known[0]) * (at.x / 7.8847) + (known[2] - known[0]) * (at.y / 11.1132);
    return Vec2d{place.x, place.y};
  };
  constexpr double kPixel = 10 / (1.1 * 300);
  const ReadRaster<Rgba> ortho(written("ortho.tif", {.what = "ortho"}));
  EXPECT_THAT(said_, AllOf(HasSubstr("EPSG:32629"), HasSubstr("GPS altitudes, unchanged")));
  EXPECT_LT(worstTargetError(ortho, inUtm), kPixel);
  const ReadRaster<Rgba> geographic(written("degrees.tif", {.what = "ortho", .crs = "EPSG:4326"}));
  EXPECT_LT(worstTargetError(geographic, inDegrees), kPixel);

  const ReadRaster<float> dsm(written("dsm.tif", {.what = "dsm", .resolution = 0.5}));
  const ReadRaster<float> levelled(written("geoid.tif", {.what = "dsm", .resolution = 0.5, .crs = "EPSG:32629+5773"}));
  EXPECT_THAT(said_,
              HasSubstr("EGM96 height, in metres: the photos' GPS altitudes, taken as ellipsoidal and changed by -"));
  EXPECT_EQ(dsm.pixel(), 0.5);
  std::istringstream geoid(
      runCommand({"cs2cs", "-d", "4", "--3d", "OGC:CRS84", "EPSG:32629+5773", scratch_ / "places"}).output);
  Vec3d ofEllipsoid{};
  geoid >> ofEllipsoid.x >> ofEllipsoid.y >> ofEllipsoid.z;
  EXPECT_NEAR(levelled.at(inUtm({3, 2})) - dsm.at(inUtm({3, 2})), ofEllipsoid.z, 0.01);

  const PointTable table = readPointTable(written("utm.ply", {.what = "points", .crs = "EPSG:32629"}));
  std::vector<double> gaps;
  for (size_t row = 0; row < table.rowCount(); ++row) {
    const Vec3d point = tripleAt(table, 0, row);
    gaps.push_back(magnitude(point.z - dsm.at({point.x, point.y})));
  }
  EXPECT_LT(median(gaps), 10 * kPixel);

  EXPECT_THAT(refusal("a.tif", {.what = "dsm", .crs = "EPSG:4978"}), HasSubstr("no plane to draw on"));
  EXPECT_THAT(refusal("a.tif", {.what = "dsm", .units = "mm"}), HasSubstr("coordinate system sets the unit"));
  EXPECT_THAT(refusal("a.tif", {.what = "dsm", .resolution = 1e-5}), HasSubstr("coarser --resolution"));
  expectNothingOnAFullDisk("full.tif", "dsm");
  EXPECT_THAT(refusal("a.las", {.resolution = 1}), HasSubstr("is for rasters"));
  EXPECT_THAT(refusal("a.glb", {.crs = "EPSG:32629"}), HasSubstr("--crs is for LAS"));

  if (!std::filesystem::exists(laspy())) GTEST_SKIP() << "tools/check installs laspy only where micromamba is";
  const auto [las, points] = throughLaspy(written("points.las", {}));
  EXPECT_THAT(las["wkt"].get<std::string>(), HasSubstr(R"(AUTHORITY["EPSG","32629"]])"));
  EXPECT_EQ(dsm.info["stac"]["proj:epsg"], 32629);
  // Of some 120 m; the mesh leaves out stray points.
  for (int axis = 0; axis < 2; ++axis) {
    EXPECT_NEAR(las["low"][axis], dsm.info["cornerCoordinates"]["lowerLeft"][axis], 6);
    EXPECT_NEAR(las["high"][axis], dsm.info["cornerCoordinates"]["upperRight"][axis], 6);
  }
  EXPECT_LT(norm(points.back().position - tripleAt(table, 0, table.rowCount() - 1)), 1e-5);
  if (!std::filesystem::exists(programPath().parent_path() / "laszip"))
    GTEST_SKIP() << "LAZ needs tools/check's LASzip";
  const auto [laz, unpacked] = throughLaspy(written("points.laz", {}));
  EXPECT_EQ(laz, las);
  EXPECT_TRUE(bytesOf(std::span(unpacked)) == bytesOf(std::span(points)));
  expectNothingOnAFullDisk("full.laz", "points");
  EXPECT_LT(file_size(scratch_ / "points.laz"), file_size(scratch_ / "points.las") / 2);
}

TEST_F(SurveyExport, AFacadeIsDrawnUprightFromTheFront) {
  // The village stands on its edge, and faces +x.
  const Mat3d onEdge{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  runWithCameras(3, 300, 150, {.rotation = onEdge});
  const Vec2d& target = village::kTargets[2];
  const Vec3d painted = onEdge * Vec3d{target.x, target.y, site::heightAt(target)};
  const auto expectTargetIn = [&](const std::string& name) {
    const auto frame = nlohmann::json::parse(readFile(scratch_ / (name + ".json")));
    const auto rotation = bitCast<Mat3d>(frame["rotation"].get<std::array<std::array<double, 3>, 3>>());
    EXPECT_LT(angleBetween(rotation.z, {1, 0, 0}), radians(15)) << name;
    EXPECT_TRUE(
        village::isTarget(ReadRaster<Rgba>(scratch_ / name).at({dot(rotation.x, painted), dot(rotation.y, painted)})))
        << name;
    return rotation;
  };
  // A wall that is shot in a grid is taken for ground, and needs no flag.
  written("own.tif", {.what = "ortho"});
  expectTargetIn("own.tif");
  // Now it is known to stand.
  auto report = nlohmann::json::parse(readFile(scratch_ / "out/report.json"));
  report["frame"]["up"] = {0, 0, 1};
  writeFile(scratch_ / "out/report.json", report.dump());
  written("top.tif", {.what = "dsm"});
  EXPECT_THAT(said_, HasSubstr("For a wall, give --facade"));
  // Without the stages, it takes the cameras from sparse/.
  std::filesystem::remove_all(scratch_ / "out/stages");
  const CommandResult result = runProgram(
      {"export", scratch_ / "out", scratch_ / "wall.tif", "--what", "ortho", "--facade", "--resolution", "25mm"});
  ASSERT_EQ(result.status, 0) << result.output;
  EXPECT_EQ(ReadRaster<Rgba>(scratch_ / "wall.tif").pixel(), 0.025);
  EXPECT_LT(angleBetween(expectTargetIn("wall.tif").y, {0, 0, 1}), 1e-9);
  for (const char* length : {"0", "5 furlongs", "nan"}) {
    EXPECT_THAT(runProgram({"export", scratch_ / "out", scratch_ / "a.tif", "--resolution", length}).output,
                HasSubstr("is not a length above 0"));
  }
}

}  // namespace
}  // namespace resurface
