// Masks, regions, watertight meshes and rough poses, through whole runs.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/cameras/colmap_reader.h"
#include "datasets/clouds/point_table.h"
#include "datasets/photos/mask_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "geometry/camera/rotation.h"
#include "tests/pipeline/run_fixture.h"
#include "tests/shapes.h"

namespace resurface {
namespace {

std::vector<Vec3d> positionsIn(const Path& file) {
  const PointTable table = readPointTable(file);
  std::vector<Vec3d> positions;
  for (size_t i = 0; i < table.rowCount(); ++i)
    positions.push_back({table.columns[0].values[i], table.columns[1].values[i], table.columns[2].values[i]});
  return positions;
}

class Masks : public Run {
 protected:
  Masks() { request_.until = "mesh"; }

  // Keeps what lies at x < 0.
  [[nodiscard]] cv::Mat maskFor(size_t photo) const {
    const Camera& camera = cameras_[photo];
    cv::Mat mask(camera.intrinsics.height, camera.intrinsics.width, CV_8U);
    mask.forEach<uint8_t>([&](uint8_t& value, const int* at) {
      const Vec2d pixel{1.0 * at[1], 1.0 * at[0]};
      value = (camera.pose.centre + camera.ray(pixel) * scene::depthAt(camera, pixel).value_or(9)).x < 0 ? 255 : 0;
    });
    return mask;
  }

  void writeMasks(const std::string& pattern, const std::function<cv::Mat(cv::Mat)>& change = std::identity()) {
    fs::remove_all(request_.data.masks = scratch_ / "my masks");
    fs::create_directories(request_.data.masks);
    for (size_t i = 0; i < cameras_.size(); ++i)
      cv::imwrite(request_.data.masks / fmt::format(fmt::runtime(pattern), i), change(maskFor(i)));
  }

  std::string meshBytes() {
    go();
    return readFile(scratch_ / "out/mesh.ply");
  }
};

TEST_F(Masks, HoldForFeaturesPointsAndMesh) {
  writeMasks("{:08}.png");
  go();
  for (const char* name : {"out/points.ply", "out/mesh.ply"}) {
    const std::vector<Vec3d> positions = positionsIn(scratch_ / name);
    EXPECT_GT(positions.size(), 2500U);
    EXPECT_LT(std::ranges::count_if(positions, [](const Vec3d& at) { return at.x > 0.06; }), positions.size() / 1000)
        << name;
  }
  const SparseModel model = readWholeColmapModel(scratch_ / "out/sparse", 5);
  EXPECT_GT(model.points.size(), 100U);
  for (const SparsePoint& point : model.points) {
    const Observation& seen = point.track[0];
    ASSERT_LT(model.camera(seen.photo).pose.centre.x +
                  (model.camera(seen.photo).ray(seen.pixel.as<double>()) *
                   scene::depthAt(cameras_[seen.photo], seen.pixel.as<double>()).value_or(9))
                      .x,
              0.02);
  }
}

TEST_F(Masks, OfEveryUsualKindGiveTheSameBytes) {
  writeMasks("{:08}.png");
  const std::string expected = meshBytes();
  writeMasks("{:08}.jpg.PNG", [](const cv::Mat& mask) { return cv::Mat(mask / 255); });
  EXPECT_TRUE(meshBytes() == expected);
  writeMasks("{:08}_mask.tif", [](cv::Mat mask) {
    cv::resize(mask, mask, {}, 2, 2, cv::INTER_NEAREST);
    mask.convertTo(mask, CV_16U, 257);
    return mask;
  });
  EXPECT_TRUE(meshBytes() == expected);
  writeMasks("{:08}.pbm");
  go();
  const Path given = std::exchange(request_.data.masks, {});
  EXPECT_TRUE(meshBytes() == expected) << "the folder keeps --masks";
  fs::rename(given, scratch_ / "in/masks");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), AllOf(HasSubstr("is gone"), HasSubstr("--masks none")));
  request_.data.masks = "none";
  EXPECT_TRUE(meshBytes() == expected);
  request_.data.masks.clear();
  EXPECT_TRUE(meshBytes() == expected);

  fs::remove_all(scratch_ / "in/masks");
  request_.replaces = true;
  for (size_t i = 0; i < cameras_.size(); ++i) {
    const Path photo = scratch_ / fmt::format("in/visualize/{:08}.jpg", i);
    cv::Mat cutOut;
    cv::merge(std::vector{cv::imread(photo), maskFor(i)}, cutOut);
    fs::remove(photo);
    cv::imwrite(Path(photo).replace_extension(".png"), cutOut);
  }
  EXPECT_TRUE(meshBytes() == expected);
}

TEST_F(Masks, SavedByTheViewerRedoOnlyWhatTheyAffect) {
  go();
  fs::create_directories(scratch_ / "out/masks");
  cv::imwrite(savedMaskPath(scratch_ / "out", "00000002.jpg"), maskFor(2));
  EXPECT_EQ(computed(), "-fmasdfvm");
  EXPECT_EQ(report()["stages"][1]["photos_reused"], 4);
  request_.config.features.masks = false;
  request_.config.fuse.outlines = true;
  go();
  cv::imwrite(savedMaskPath(scratch_ / "out", "00000001.jpg"), maskFor(1));
  EXPECT_EQ(computed(), "-----dfvm");
  for (const Vec3d& at : positionsIn(scratch_ / "out/points.ply")) {
    const Vec2d pixel = cameras_[2].project(at).value();
    const auto depth = scene::depthAt(cameras_[2], pixel);
    if (cameras_[2].sees(at) && depth && magnitude(*depth - cameras_[2].pose.toCamera(at).z) < 0.01) {
      ASSERT_LT(at.x, 0.06);
    }
  }
}

TEST_F(Masks, ThatCannotBeUsedAreNamed) {
  const auto refusal = [&] { return errorOf(Error::Kind::BadInput, [&] { go(); }); };
  writeMasks("other{}.png");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("holds no mask"), HasSubstr("00000000.png")));
  writeMasks("{:08}.png", [](const cv::Mat& mask) { return mask.colRange(0, 200); });
  EXPECT_THAT(refusal(), AllOf(HasSubstr("00000000.png has 200x225"), HasSubstr("300x225")));
  writeFile(request_.data.masks / "00000000.png", "");
  EXPECT_THAT(refusal(), HasSubstr("00000000.png is empty"));
}

TEST_F(Run, ARegionBoundsPointsAndMeshAndAWatertightMeshIsClosed) {
  request_.until = "mesh";
  request_.config.set("depth.region=0.6,0.6,2,-0.6,-0.5,-0.05");
  const Box region = request_.config.depth.regionAbout({});
  for (const bool watertight : {false, true}) {
    request_.config.mesh.watertight = watertight;
    go();
    const std::vector<Vec3d> vertices = positionsIn(scratch_ / "out/mesh.ply");
    EXPECT_GT(vertices.size(), 1000U);
    for (const auto& positions : {vertices, positionsIn(scratch_ / "out/points.ply")}) {
      for (const Vec3d& at : positions) ASSERT_LT(norm(region.nearestTo(at.as<float>()).as<double>() - at), 0.01);
    }
    const std::vector<Face> faces = readPlyMesh(scratch_ / "out/mesh.ply").second;
    const Topology topology = topologyOf(vertices.size(), faces);
    EXPECT_EQ(topology.nonManifoldEdges, 0);
    EXPECT_EQ(topology.openEdges == 0, watertight);
    double volume = 0;
    for (const Face& face : faces) volume += dot(vertices[face[0]], cross(vertices[face[1]], vertices[face[2]])) / 6;
    EXPECT_TRUE(!watertight || (volume > 0.02 && volume < 1.2 * 1.1 * 2)) << volume;
  }
  request_.config.set("depth.region=50,50,50,51,51,51");
  EXPECT_THAT(errorOf(Error::Kind::NoReconstruction, [&] { go(); }), HasSubstr("within the region"));
}

TEST_F(Run, RoughPosesAreKeptButPolishedForTheSurface) {
  request_.until = "vote";
  EXPECT_EQ(go().stages[4].notes.figure("poses_polished"), 0);
  Random random(3);
  for (size_t i = 0; i < cameras_.size(); ++i) {
    cameras_[i].pose.rotation = randomRotation(random, 0.004) * cameras_[i].pose.rotation;
    writePmvsCamera(scratch_ / fmt::format("in/txt/{:08}.txt", i), cameras_[i]);
  }
  const double polished = go().stages[7].notes.figure("points");
  EXPECT_EQ(report()["stages"][4]["poses_polished"], 1);
  EXPECT_LT(angleBetween(readColmapModel(scratch_ / "out/sparse")[1].pose->rotation, cameras_[1].pose.rotation), 1e-7);
  request_.config.sparse.polish = false;
  EXPECT_GT(polished, 1.02 * go().stages[7].notes.figure("points"));
}

}  // namespace
}  // namespace resurface
