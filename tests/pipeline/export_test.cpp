// Points and meshes, in their frames. Every format is read back by a program that we did not write.
#include "tests/pipeline/export_fixture.h"

namespace resurface {
namespace {

TEST_F(Export, PointsOpenInPclAndLaspy) {
  request_.until = "vote";
  go();
  const PointTable points = readPointTable(scratch_ / "out/points.ply");
  const size_t last = points.rowCount() - 1;
  const Vec3d colour = rowOf(points, last, {"red", "green", "blue"});
  outputOf({"pcl_ply2pcd", exported("a.ply"), scratch_ / "ply.pcd"});
  outputOf({"pcl_ply2pcd", exported("b.PLY", as("ply-ascii")), scratch_ / "ascii.pcd"});
  for (const Path& pcd : {scratch_ / "ply.pcd", scratch_ / "ascii.pcd", exported("c.pcd")}) {
    outputOf({"pcl_pcd2ply", "-use_camera", "0", pcd, scratch_ / "pcl.ply"});
    const PointTable back = readPointTable(scratch_ / "pcl.ply");
    EXPECT_LT(norm(rowOf(back, last) - rowOf(points, last)), 1e-7) << pcd;
    EXPECT_EQ(norm(rowOf(back, last, {"red", "green", "blue"}) - colour), 0) << pcd;
    EXPECT_LT(norm(rowOf(back, last, {"nx", "ny", "nz"}) - rowOf(points, last, {"nx", "ny", "nz"})), 1e-7) << pcd;
  }
  outputOf({"pcl_xyz2pcd", exported("d.xyz"), scratch_ / "xyz.pcd"});
  EXPECT_LT(norm(rowOf(readPointTable(scratch_ / "xyz.pcd"), last) - rowOf(points, last)), 1e-6);

  const Path python = programPath().parent_path() / "laspy/bin/python";
  if (!fs::exists(python)) GTEST_SKIP() << "LAS is not checked: tools/check installs laspy only where micromamba is";
  const auto las =
      nlohmann::json::parse(outputOf({python, Path(RESURFACE_SOURCE_DIR) / "tests/read_las.py", exported("e.las")}));
  EXPECT_EQ(las["count"], points.rowCount());
  EXPECT_LT(norm(bitCast<Vec3d>(las["last"].get<std::array<double, 3>>()) - rowOf(points, last)), 1e-7);
  EXPECT_EQ(las["colour"][2], 257 * colour.z);
}

TEST_F(Export, MeshesOpenInAssimpAndGlbIsValidAndYUp) {
  const auto expectValidGlb = [&](const Path& file) {
    EXPECT_EQ(outputOf({"node", Path(RESURFACE_SOURCE_DIR) / "tests/validate_glb.mjs", file}), "");
    EXPECT_GT(shareOnScene(throughAssimp(file), [](const Vec3d& at) { return Vec3d{at.x, -at.z, at.y}; }), 0.85);
  };
  request_.config.mesh.flatness = 0;  // the vertices stand for the surface
  request_.until = "mesh";
  go();
  expectValidGlb(exported("plain.glb"));
  for (const Path& file :
       {exported("m.ply"), exported("n.ply", as("ply-ascii", "mesh")), exported("m.stl"), exported("plain.obj")})
    EXPECT_GT(shareOnScene(throughAssimp(file)), 0.95) << file;
  EXPECT_THAT(outputOf({"assimp", "info", scratch_ / "m.stl", "-r"}),
              testing::ContainsRegex("Faces: +" + report()["stages"][8]["faces"].dump()));

  request_.until = "";
  go();
  expectValidGlb(scratch_ / "out/model.glb");
  expectValidGlb(exported("textured.glb"));
  const Path obj = exported("my #1 model.obj");
  EXPECT_THAT(outputOf({"assimp", "info", obj}), HasSubstr(companionStemOf(obj) + "_0.jpg"));
  // Each vertex's texel must have the colour that a photo shows there.
  const PointTable vertices = throughAssimp(obj);
  const Image<Rgb> atlas = readPhoto(scratch_ / (companionStemOf(obj) + "_0.jpg"));
  const Image<Rgb> photo = scene::render(cameras_[2]);
  std::vector<float> errors;
  for (size_t i = 0; i < vertices.rowCount(); ++i) {
    const Vec3d uv = rowOf(vertices, i, {"s", "t", "t"});
    const Vec2d texel{uv.x * atlas.width - 0.5, (1 - uv.y) * atlas.height - 0.5};
    errors.push_back(norm(sampleColour(atlas.view(), texel.as<float>()) -
                          sampleColour(photo.view(), cameras_[2].project(rowOf(vertices, i)).value().as<float>())));
  }
  EXPECT_LT(median(errors), 12);
}

TEST_F(Export, FarCoordinatesLoseNothing) {
  const Vec3d utm{691234.5, 5334567.25, 520};
  for (size_t i = 0; i < cameras_.size(); ++i)
    writePmvsCamera(scratch_ / fmt::format("in/txt/{:08}.txt", i),
                    {cameras_[i].intrinsics, {cameras_[i].pose.rotation, cameras_[i].pose.centre + utm}});
  request_.config.mesh.flatness = 0;  // the vertices stand for the surface
  go();
  for (const Path& file :
       {scratch_ / "out/points.ply", scratch_ / "out/mesh.ply", exported("far.ply", as("ply-ascii"))})
    EXPECT_GT(shareOnScene(readPointTable(file), [&](const Vec3d& at) { return at - utm; }), 0.95) << file;
  for (const char* name : {"far.stl", "far.obj", "far.glb"}) {
    const PointTable vertices = throughAssimp(exported(name));
    const auto frame = nlohmann::json::parse(readFile(scratch_ / (name + std::string(".json"))));
    const auto origin = bitCast<Vec3d>(frame["origin"].get<std::array<double, 3>>());
    const auto rotation = bitCast<Mat3d>(frame["rotation"].get<std::array<std::array<double, 3>, 3>>());
    EXPECT_GT(shareOnScene(vertices, [&](const Vec3d& at) { return rotation.transposed() * at + origin - utm; }), 0.85)
        << name;
  }
}

TEST_F(Export, GpsGivesLasInUtm) {
  const Path python = programPath().parent_path() / "laspy/bin/python";
  if (!fs::exists(python)) GTEST_SKIP() << "tools/check installs laspy only where micromamba is";
  // On zone 29's central meridian, where 45 degrees north is 4,982,950.4 m.
  giveGps(0);
  request_.until = "vote";
  go();
  const auto las =
      nlohmann::json::parse(outputOf({python, Path(RESURFACE_SOURCE_DIR) / "tests/read_las.py", exported("site.las")}));
  EXPECT_THAT(las["wkt"].get<std::string>(), HasSubstr("32629"));
  const auto last = bitCast<Vec3d>(las["last"].get<std::array<double, 3>>());
  EXPECT_LT(magnitude(scene::distanceToSurface((last - Vec3d{500000, 4982950.4, 0}) / 20)), 0.15);
}

TEST_F(Export, ProjTakesTheFrameFilesStringsAsTheyStand) {
  // A degree is 111,132 m north and 78,847 m east at 45 degrees, and 1.0003 times that 1,900 m up.
  giveGps(1900);
  request_.until = "sparse";
  go();
  ExportRequest located = as("colmap");
  located.keepLocation = true;
  const auto frame = nlohmann::json::parse(readFile(exported("site", located) / "frame.json"));
  writeFile(scratch_ / "point", "300 400 10 0\n");
  for (const char* command : {R"(cs2cs -d 9 "$1" +to +proj=longlat +datum=WGS84 "$3")", R"(cct -d 9 $2 "$3")"}) {
    std::istringstream answer(
        outputOf({"bash", "-c", command, "_", frame["coordinate_system"], frame["to_wgs84"], scratch_ / "point"}));
    Vec3d found{};
    answer >> found.x >> found.y >> found.z;
    EXPECT_NEAR((found.x - frame["longitude"].get<double>()) * 78847 * 1.0003, 300, 0.05) << command;
    EXPECT_NEAR((found.y - frame["latitude"].get<double>()) * 111132 * 1.0003, 400, 0.05) << command;
    EXPECT_NEAR(found.z - frame["altitude"].get<double>(), 10, 0.03) << command;
  }
}

TEST_F(Export, SaysWhyItCannotAndLeavesNothing) {
  const auto refusal = [&](const std::string& name, const ExportRequest& request = {}) {
    const auto listing = [&] { return std::set<Path>(fs::recursive_directory_iterator(scratch_ / ""), {}); };
    const std::set<Path> before = listing();
    std::string message = errorOf(Error::Kind::BadInput, [&] { exported(name, request); });
    EXPECT_EQ(listing(), before) << name;
    return message;
  };
  EXPECT_THAT(refusal("a.ply"), HasSubstr("no finished run"));
  request_.until = "vote";
  go();
  EXPECT_THAT(refusal("new/deep/a.obj"), AllOf(HasSubstr("mesh.ply"), HasSubstr("--until")));
  EXPECT_THAT(refusal("a.fbx"), HasSubstr(".glb"));
  EXPECT_THAT(refusal("a.stl", as("", "points")), HasSubstr("stl holds mesh, not points"));
  EXPECT_THAT(refusal("in/txt/00000000.txt/a.ply"), HasSubstr("cannot write"));
  EXPECT_THAT(refusal("out/points.ply"), HasSubstr("must stay"));
  EXPECT_THAT(refusal("in", as("pmvs")), HasSubstr("new or empty folder"));
  EXPECT_THAT(refusal("a.ply", {{}, {}, "", "", false, KnownDistance{"x.jpg", "00000001.jpg", 1}}),
              HasSubstr("x.jpg has no camera"));
  fs::remove(scratch_ / "in/visualize/00000003.jpg");
  EXPECT_THAT(refusal("set", as("pmvs")), HasSubstr("00000003.jpg has moved"));
}

}  // namespace
}  // namespace resurface
