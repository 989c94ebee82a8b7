// Every format is read back by a program that we did not write.
#include "pipeline/export/export.h"

#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <set>
#include <sstream>

#include "datasets/cameras/camera_lists.h"
#include "datasets/cameras/colmap_reader.h"
#include "datasets/cameras/colmap_writer.h"
#include "datasets/clouds/point_table.h"
#include "datasets/io/companion_name.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "densify/texture/raster.h"
#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "pipeline/report/run_folder.h"
#include "tests/exif_writer.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

std::string outputOf(const std::vector<std::string>& command) {
  const CommandResult result = runCommand(command);
  EXPECT_EQ(result.status, 0) << result.output;
  return result.output;
}

Vec3d rowOf(const PointTable& table, size_t row, const std::array<const char*, 3>& names = {"x", "y", "z"}) {
  return {table.find(names[0])->values.at(row), table.find(names[1])->values.at(row),
          table.find(names[2])->values.at(row)};
}

class Export : public Run {
 protected:
  Path exported(const std::string& name, ExportRequest request = {}) {
    request.folder = request_.data.output;
    request.output = scratch_ / name;
    Console silent(nullptr);
    exportRun(request, silent);
    return request.output;
  }

  static ExportRequest as(std::string format, std::string what = "") {
    return {{}, {}, std::move(format), std::move(what)};
  }

  PointTable throughAssimp(const Path& file) {
    outputOf({"assimp", "export", file, scratch_ / "assimp.ply", "-fply", "-ptv"});
    return readPointTable(scratch_ / "assimp.ply");
  }

  static double shareOnScene(const PointTable& table,
                             const std::function<Vec3d(const Vec3d&)>& toScene = std::identity()) {
    double near = 0;
    for (size_t i = 0; i < table.rowCount(); ++i)
      near += magnitude(scene::distanceToSurface(toScene(rowOf(table, i)))) < 0.015 ? 1 : 0;
    return near / static_cast<double>(table.rowCount());
  }

  // A COLMAP model of distorted photos, with the principal point off centre.
  void giveDistortedCameras(const Distortion& distortion) {
    SparseModel model;
    std::vector<std::string> names;
    for (Camera& camera : cameras_) {
      camera.intrinsics = {300, 225, 330, 334, 155, 108, distortion};
      model.lenses = {{camera.intrinsics}};
      model.shots.push_back({0, camera.pose});
      writePhoto(scratch_ / "bent/images" / names.emplace_back(fmt::format("côté/{}.png", names.size())),
                 scene::render(camera));
    }
    writeColmapModel(scratch_ / "bent/sparse", model, names);
    request_.data.input = scratch_ / "bent";
    request_.until = "sparse";
    go();
  }

  // The scene, 20 times its size, at 45 degrees north and 9 west.
  void giveGps(double altitude) {
    request_.data.input = scratch_ / "gps";
    for (size_t i = 0; i < cameras_.size(); ++i) {
      const Vec3d place = cameras_[i].pose.centre * 20;
      writeFile(request_.data.input / fmt::format("{}.jpg", i),
                ExifWriter()
                    .position(45 + place.y / 111132, 9 - place.x / 78847, altitude + place.z)
                    .insertInto(encodeJpeg(scene::render(cameras_[i]), 95)));
    }
  }

  // The set's photos must be what its cameras would see of the scene.
  void expectPhotosFit(const Path& set) {
    const Dataset dataset = openDataset({set, {}});
    ASSERT_EQ(dataset.photos.size(), cameras_.size());
    const DecodedPhotos decoded(dataset);
    StageNotes notes;
    const SparseModel model = ingest(decoded, {}, notes, {}).start;
    EXPECT_LT(norm(model.camera(1).pose.centre - cameras_[1].pose.centre), 1e-9);
    EXPECT_LT(angleBetween(model.camera(1).pose.rotation, cameras_[1].pose.rotation), 1e-7);
    const auto differenceIfMoved = [&](const Vec2d& shift) {
      Camera camera = model.camera(1);
      camera.intrinsics.cx += shift.x;
      camera.intrinsics.cy += shift.y;
      const Image<Rgb> render = scene::render(camera);
      double sum = 0;
      for (size_t i = 0; i < render.pixels.size(); ++i)
        sum += norm(toVector(render.pixels.data()[i]) - toVector(decoded.cache()[1]->pixels.pixels.data()[i]));
      return sum / static_cast<double>(render.pixels.size());
    };
    const double difference = differenceIfMoved({0, 0});
    EXPECT_LT(difference, 10);
    for (const Vec2d& shift : {Vec2d{0.3, 0}, {-0.3, 0}, {0, 0.3}, {0, -0.3}})
      EXPECT_GT(differenceIfMoved(shift), difference);
  }
};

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

TEST_F(Export, ColmapReadsItsModelsAndCamerasSurvive) {
  giveDistortedCameras({.k1 = -0.2, .k2 = 0.05, .p1 = 0.002});
  for (const std::string format : {"colmap", "colmap-binary"}) {
    const Path back = scratch_ / ("back-" + format);
    fs::create_directories(back);
    outputOf({"colmap", "model_converter", "--input_path", exported(format, as(format)), "--output_path", back,
              "--output_type", "TXT"});
    const SparseModel model = readWholeColmapModel(back, 5);
    EXPECT_EQ(model.points.size(), report()["stages"][4]["points"]);
    EXPECT_NEAR(model.meanReprojectionError(), report()["stages"][4]["mean_error_pixels"].get<double>(), 0.001);
    for (const SparsePoint& point : model.points)
      ASSERT_LT(norm(*model.camera(4).project(point.position) - *cameras_[4].project(point.position)), 0.001);
  }
  const Path ideal = exported("splat/", {{}, {}, "colmap-binary", "", true});
  EXPECT_THAT(outputOf({"colmap", "model_analyzer", "--path", ideal / "sparse/0"}), HasSubstr("Registered images: 5"));
  const Intrinsics lens = readColmapModel(ideal / "sparse/0")[0].intrinsics.value();
  EXPECT_EQ(lens, Intrinsics::centred(lens.width, lens.height, lens.fx));
  expectPhotosFit(ideal);
}

TEST_F(Export, BundlerAndPmvsGetPhotosThatFitTheirCameras) {
  giveDistortedCameras({.k1 = -0.2, .k2 = 0.05, .p1 = 0.002});
  expectPhotosFit(exported("bundler", as("bundler")));
  expectPhotosFit(exported("my cameras.out"));
  expectPhotosFit(exported("pmvs", as("pmvs")));
  EXPECT_EQ(runProgram({"cmvs", scratch_ / "pmvs"}).status, 0);
  EXPECT_EQ(runProgram({"pmvs2", scratch_ / "pmvs", "option-all"}).status, 0);
  EXPECT_GT(shareOnScene(readPointTable(scratch_ / "pmvs/models/option-all.ply")), 0.8);
}

TEST_F(Export, BundlerAgreesWithColmapsWriter) {
  request_.until = "sparse";
  go();
  fs::create_directories(scratch_ / "theirs");
  outputOf({"colmap", "model_converter", "--input_path", scratch_ / "out/sparse", "--output_path",
            scratch_ / "theirs/b", "--output_type", "Bundler"});
  const std::vector<DatasetPhoto> ours = readBundlerFile(exported("ours.out"));
  fs::rename(scratch_ / "theirs/b.list.txt", scratch_ / "theirs/list.txt");
  std::vector<DatasetPhoto> theirs = readBundlerFile(scratch_ / "theirs/b.bundle.out");
  std::ranges::sort(theirs, {}, &DatasetPhoto::name);
  EXPECT_NEAR(ours[3].intrinsics->fx, theirs[3].intrinsics->fx, 1e-6);
  EXPECT_LT(norm(ours[3].pose->toCamera({1, 1, 1}) - theirs[3].pose->toCamera({1, 1, 1})), 1e-6);
}

TEST_F(Export, NerfstudioHasOpenGlAxesAndPixelCornersAtZero) {
  giveDistortedCameras({.k1 = -0.2, .k2 = 0.05, .p1 = 0.002});
  const auto json = nlohmann::json::parse(readFile(exported("nerf/transforms.json")));
  const auto& frame = json["frames"][3];
  const std::array<std::array<double, 4>, 4> m = frame["transform_matrix"];
  const Vec3d point{0.3, -0.2, 0.4};
  const auto along = [&](int axis) {
    return dot(Vec3d{m[0][axis], m[1][axis], m[2][axis]}, point - Vec3d{m[0][3], m[1][3], m[2][3]});
  };
  const Intrinsics lens{json["w"],
                        json["h"],
                        json["fl_x"],
                        json["fl_y"],
                        json["cx"],
                        json["cy"],
                        {json["k1"], json["k2"], json["p1"], json["p2"]}};
  EXPECT_LT(
      norm(lens.toPixel({along(0) / -along(2), along(1) / along(2)}) - Vec2d{0.5, 0.5} - *cameras_[3].project(point)),
      0.001);
  EXPECT_EQ(readPhoto(scratch_ / "nerf" / frame["file_path"].get<std::string>()).width, 300);
  EXPECT_GT(shareOnScene(readPointTable(scratch_ / "nerf" / json["ply_file_path"].get<std::string>())), 0.8);
}

// Its parser takes camera_model from the top of the file alone.
TEST_F(Export, NerfstudioGetsOneCameraModelForMixedLenses) {
  const auto modelsIn = [&](size_t fisheyes) {
    SparseModel model;
    std::vector<std::string> names;
    for (Camera camera : cameras_) {
      camera.intrinsics.distortion.fisheye = names.size() < fisheyes;
      model.shots.push_back({static_cast<uint32_t>(names.size()), camera.pose});
      model.lenses.push_back({camera.intrinsics});
      writePhoto(scratch_ / "mixed/images" / names.emplace_back(fmt::format("{}.png", names.size())),
                 scene::render(camera));
    }
    writeColmapModel(scratch_ / "mixed/sparse", model, names);
    request_.data = {scratch_ / "mixed", scratch_ / std::to_string(fisheyes)};
    request_.until = "sparse";
    go();
    const auto json = nlohmann::json::parse(readFile(exported("nerf/transforms.json")));
    std::set<std::string> models{json["camera_model"]};
    for (const auto& frame : json["frames"]) models.insert(frame.value("camera_model", json["camera_model"]));
    return models;
  };
  EXPECT_THAT(modelsIn(2), ElementsAre("OPENCV"));
  EXPECT_THAT(modelsIn(5), ElementsAre("OPENCV_FISHEYE"));
}

TEST_F(Export, DepthMapsAndAScaleFromTwoCameras) {
  request_.until = "vote";
  go();
  const KnownDistance known{"00000000.jpg", "00000004.jpg",
                            3 * norm(cameras_[0].pose.centre - cameras_[4].pose.centre)};
  const cv::Mat depths =
      cv::imread(exported("maps", {{}, {}, "", "depth", false, known}) / "00000002.pfm", cv::IMREAD_UNCHANGED);
  EXPECT_NEAR(depths.at<float>(170, 150), 3 * scene::depthAt(cameras_[2], {150, 170}).value(), 0.03);
  RunFolder(scratch_ / "out").saveScale(2);
  EXPECT_GT(shareOnScene(readPointTable(exported("double.pcd")), [](const Vec3d& at) { return at / 2; }), 0.95);
  // The scale follows the cameras into a frame of another size.
  request_.data.ignoreCalibration = true;
  go();
  const RunFolder run(scratch_ / "out");
  EXPECT_NEAR(norm(run.cameras().camera(0).pose.centre - run.cameras().camera(4).pose.centre) * run.scale().factor /
                  known.distance,
              2.0 / 3, 0.005);
  writeFile(scratch_ / "out/scale.json", R"({"format": 1, "factor": 2, "cameras": "others"})");
  EXPECT_THAT(runProgram({"export", scratch_ / "out", scratch_ / "x.xyz"}).output,
              HasSubstr("scale.json was set for other cameras"));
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

TEST_F(Export, TrainersGetMasksAndDepthsInTheFramesOfTheirPhotos) {
  cv::Mat mask(225, 300, CV_8U, 255);
  mask(cv::Rect(0, 0, 100, 225)) = 0;
  fs::create_directories(scratch_ / "bent/masks/côté");
  cv::imwrite(scratch_ / "bent/masks/côté/1.png", mask);
  giveDistortedCameras({.k1 = -0.2, .k2 = 0.05, .p1 = 0.002});
  request_.until = "fuse";
  go();
  const auto expectTrueDepths = [](const cv::Mat_<float>& depths, const Camera& camera) {
    ASSERT_EQ(depths.size(), cv::Size(camera.intrinsics.width, camera.intrinsics.height));
    std::vector<double> errors;
    for (auto at = depths.begin(); at != depths.end(); ++at) {
      if (*at > 0 && std::isfinite(*at))
        errors.push_back(magnitude(*at - scene::depthAt(camera, {1.0 * at.pos().x, 1.0 * at.pos().y}).value_or(0)));
    }
    ASSERT_GT(errors.size(), depths.total() / 3);
    EXPECT_LT(quantile(errors, 0.8), 0.015);
  };
  const auto json = nlohmann::json::parse(readFile(exported("nerf/t.json", {.folder{}, .output{}, .withDepth = true})));
  const auto fileOf = [&](int photo, const char* field) {
    return scratch_ / "nerf" / json["frames"][photo][field].get<std::string>();
  };
  EXPECT_EQ(cv::countNonZero(cv::imread(fileOf(1, "mask_path"), cv::IMREAD_UNCHANGED) != mask), 0);
  EXPECT_EQ(cv::countNonZero(cv::imread(fileOf(0, "mask_path"), cv::IMREAD_UNCHANGED)), 300 * 225);
  std::string npy = readFile(fileOf(2, "depth_file_path"));
  EXPECT_THAT(npy.substr(0, 128), AllOf(HasSubstr("'shape': (225, 300)"), testing::EndsWith(" \n")));
  expectTrueDepths(cv::Mat(225, 300, CV_32F, &npy[128]) / 1000, cameras_[2]);

  const Path splat =
      exported("splat", {.folder{}, .output{}, .format = "colmap-binary", .undistort = true, .withDepth = true});
  EXPECT_EQ(readFile(splat / "sparse/images.bin"), readFile(splat / "sparse/0/images.bin"));
  const DatasetPhoto photo = readColmapModel(splat / "sparse").at(2);
  const std::string stem = Path(photo.name).stem();
  EXPECT_EQ(cv::imread(splat / "masks" / (stem + ".png")).size(), cv::imread(splat / "images" / photo.name).size());
  const double scale = nlohmann::json::parse(readFile(splat / "sparse/0/depth_params.json"))[stem]["scale"];
  cv::Mat inverse;
  cv::imread(splat / "depths" / (stem + ".png"), cv::IMREAD_UNCHANGED).convertTo(inverse, CV_32F, scale / 65536);
  expectTrueDepths(1 / inverse, {photo.intrinsics.value(), photo.pose.value()});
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
