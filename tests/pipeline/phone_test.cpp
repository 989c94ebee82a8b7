// Captures with a device's poses and a depth sensor, from the folder to the mesh.
#include "densify/fusion/fusion.h"
#include "densify/raster/section.h"
#include "densify/sensor/merge_depths.h"
#include "densify/surface/surface.h"
#include "densify/texture/nearest_face.h"
#include "geometry/model/odometry.h"
#include "geometry/statistics.h"
#include "pipeline/api/run.h"
#include "resurface/reconstruction.h"
#include "tests/phone_room.h"

namespace resurface {
namespace {

class Phone : public testing::Test {
 protected:
  Phone() {
    request_.data = {scratch_ / "scan", scratch_ / "out"};
    request_.config.features = {.count = 1000, .maxSize = 640};
    request_.until = "mesh";
  }

  void record(int count, double degrees, int width) {
    frames_ = phone_room::walk(count, degrees, width);
    phone_room::writeCapture(scratch_ / "scan", frames_);
  }

  Reconstruction go() {
    Console silent(nullptr);
    run(request_, silent);
    return Reconstruction(request_.data.output);
  }

  [[nodiscard]] nlohmann::json report() const {
    return nlohmann::json::parse(readFile(request_.data.output / "report.json"));
  }
  [[nodiscard]] Path depthFile(size_t frame) const { return scratch_ / fmt::format("scan/depth_{:05}.png", frame); }

  // The rigid motion from some poses of the photos to the true ones. The scale must be right already.
  [[nodiscard]] Similarity toTruth(const std::vector<Pose>& poses) const {
    SparseModel model{{Lens{}}, {}, {}};
    std::vector<Pose> truth;
    for (size_t i = 0; i < poses.size(); ++i) {
      model.shots.push_back({0, poses[i]});
      truth.push_back(frames_[2 * i].truth.pose);
    }
    return fitToOdometry(model, truth);
  }

  static std::vector<Pose> posesOf(const Reconstruction& result) {
    std::vector<Pose> poses;
    for (const PhotoCamera& photo : result.cameras()) poses.push_back(photo.camera.pose);
    return poses;
  }

  [[nodiscard]] std::vector<Pose> recordedPoses() const {
    std::vector<Pose> poses;
    for (size_t i = 0; i < frames_.size(); i += 2) poses.push_back(frames_[i].recorded);
    return poses;
  }

  [[nodiscard]] double worstError(const std::vector<Pose>& poses) const {
    const Similarity motion = toTruth(poses);
    double worst = 0;
    for (size_t i = 0; i < poses.size(); ++i)
      worst = greater(worst, norm(motion(poses[i].centre) - frames_[2 * i].truth.pose.centre));
    return worst;
  }

  // In the room's own frame.
  [[nodiscard]] HostMesh meshOf(const Reconstruction& result) const {
    const Similarity motion = toTruth(posesOf(result));
    const TriangleMesh mesh = result.mesh();
    HostMesh moved{{}, mesh.faces};
    for (const Vec3d& vertex : mesh.vertices) moved.vertices.push_back({motion(vertex).as<float>(), {}});
    return moved;
  }

  // The sensor's frames at the recorded poses, smoothed, fused and meshed as a run would.
  [[nodiscard]] HostMesh meshOfSensorAlone() const {
    const Similarity motion = toTruth(recordedPoses());
    const auto count = static_cast<uint32_t>(frames_.size());
    std::vector<DepthView> views;
    for (uint32_t i = 0; i < count; ++i) {
      const Intrinsics& lens = frames_[i].truth.intrinsics;
      const Camera camera{lens.resized(lens.width / 2, lens.height / 2), motion(frames_[i].recorded)};
      Image<DepthPixel> map =
          depthsOfSensor(fitSensorMap(phone_room::measureDepth(frames_[i].truth, i), lens, 1), {camera.intrinsics});
      Image<Rgba> colour(Device::Cpu, map.width, map.height);
      colour.pixels.fillBytes(kUsable);
      views.push_back({i, camera, {}, std::move(colour), std::move(map)});
      for (uint32_t step = 1; step <= 6; ++step)
        views[i].neighbours.insert(views[i].neighbours.end(), {(i + step) % count, (i + count - step) % count});
    }
    const Fusion fused = fuse(Device::Cpu, views, {});
    return download(reconstructSurface(fused.points, fused.sights, {}));
  }

  // The F-score at 1 cm, in percent. Precision is by area, and recall is over a grid of each frame's pixels.
  [[nodiscard]] double scoreOf(const HostMesh& mesh) const {
    constexpr double kTolerance = 0.01;
    double area = 0;
    double rightArea = 0;
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
      const auto [a, b, c] = mesh.cornersOf(face);
      area += norm(cross(b - a, c - a));
      if (phone_room::distanceToSurface(mesh.centreOf(face).as<double>()) < kTolerance)
        rightArea += norm(cross(b - a, c - a));
    }
    const FaceBvh faces(mesh);
    double found = 0;
    for (const phone_room::Frame& frame : frames_) {
      for (int k = 0; k < 100; ++k) {
        const Vec2d cell = Vec2<int>{k % 10, k / 10}.as<double>() + Vec2d{0.5, 0.5};
        const Intrinsics& lens = frame.truth.intrinsics;
        const Vec3f point =
            phone_room::hitAt(frame.truth, {cell.x * lens.width / 10, cell.y * lens.height / 10}).point.as<float>();
        const auto [face, weights] = faces.nearest({point});
        const auto [a, b, c] = mesh.cornersOf(face);
        found += norm(a * weights.x + b * weights.y + c * weights.z - point) < kTolerance ? 1 : 0;
      }
    }
    const double precision = rightArea / area;
    const double recall = found / (100.0 * static_cast<double>(frames_.size()));
    return 200 * precision * recall / (precision + recall);
  }

  Scratch scratch_;
  RunRequest request_;
  std::vector<phone_room::Frame> frames_;
};

// A point for each centimetre of a plan's lines.
std::vector<Vec3d> planOf(const HostMesh& mesh) {
  constexpr double kHeight = 1.2;
  std::vector<Vec3d> vertices;
  for (const auto& [at, colour] : mesh.vertices) vertices.push_back({at.z, at.x, at.y});
  std::vector<Vec3d> points;
  for (const Polyline& line : sectionOf(vertices, mesh.faces, kHeight, 0.001)) {
    double ahead = 0;  // of the next sample
    for (size_t i = 1; i < line.size(); ++i) {
      const double length = norm(line[i] - line[i - 1]);
      for (; ahead < length; ahead += 0.01) {
        const Vec2d at = line[i - 1] + (line[i] - line[i - 1]) * (ahead / length);
        points.push_back({at.y, kHeight, at.x});
      }
      ahead -= length;
    }
  }
  return points;
}

// Each wall by the median over its bare part, where only the sensor measures it.
void expectWalls(const std::vector<Vec3d>& plan) {
  std::vector<double> errors;
  for (const int axis : {0, 2}) {
    for (const double place : {phone_room::kWalls.low[axis], phone_room::kWalls.high[axis]}) {
      std::vector<double> offsets;
      for (const Vec3d& at : plan) {
        if (magnitude(at[axis] - place) < 0.1 && (at.x < -0.95 || at.x > 1.05)) offsets.push_back(at[axis] - place);
      }
      ASSERT_GT(offsets.size(), 100U);
      errors.push_back(magnitude(median(offsets)));
    }
  }
  EXPECT_THAT(errors, testing::Each(testing::Lt(0.01)));
  std::vector<double> all(plan.size());
  std::ranges::transform(plan, all.begin(), phone_room::distanceToSurface);
  EXPECT_LT(quantile(all, 0.9), 0.015);
  testing::Test::RecordProperty(
      "plan, mm",
      fmt::format("worst wall {:.1f}; lines: median {:.1f}, 90% {:.1f}, worst {:.1f}", 1000 * quantile(errors, 1),
                  1000 * median(all), 1000 * quantile(all, 0.9), 1000 * quantile(all, 1)));
}

TEST_F(Phone, ARoomIsBetterThanFromThePhotosOrTheSensorAlone) {
  record(48, 7.5, 320);
  const Reconstruction result = go();
  EXPECT_THAT(result.doubts(), testing::IsEmpty());
  EXPECT_EQ(result.frame().units, WorldFrame::Units::Metres);
  ASSERT_EQ(result.cameras().size(), 24U);
  EXPECT_GT(report()["stages"][4]["photos_held_by_device"], 0) << "some photos show only bare walls";
  const double refined = worstError(posesOf(result));
  const double recorded = worstError(recordedPoses());
  RecordProperty("worst camera, mm", fmt::format("{:.1f}, recorded {:.1f}", 1000 * refined, 1000 * recorded));
  EXPECT_LT(refined, recorded / 3);
  EXPECT_LT(angleBetween(toTruth(posesOf(result)).rotation * result.frame().up, {0, 1, 0}), radians(0.2));
  const HostMesh mesh = meshOf(result);
  expectWalls(planOf(mesh));

  for (size_t i = 0; i < frames_.size(); ++i) std::filesystem::remove(depthFile(i));
  const double both = scoreOf(mesh);
  const double photosAlone = scoreOf(meshOf(go()));
  const double sensorAlone = scoreOf(meshOfSensorAlone());
  EXPECT_GT(both, photosAlone + 10);
  EXPECT_GT(both, sensorAlone + 10);
  RecordProperty("F", fmt::format("both {:.1f}, photos {:.1f}, sensor {:.1f}", both, photosAlone, sensorAlone));
}

TEST_F(Phone, DepthFramesWithoutAPhotoAddWhatNoPhotoShows) {
  frames_ = phone_room::walk(20, 5, 200);
  for (size_t i = 7; i < frames_.size(); ++i) frames_[i].hasPhoto = false;
  phone_room::writeCapture(scratch_ / "scan", frames_);
  request_.until = "vote";
  request_.debug = true;
  const Reconstruction result = go();
  const Similarity motion = toTruth(posesOf(result));
  std::vector<double> errors;
  const std::vector<PhotoCamera> photos = result.cameras();
  for (const Vec3d& point : result.points().positions) {
    const auto sees = [&](const PhotoCamera& photo) { return photo.camera.sees(point); };
    if (std::ranges::none_of(photos, sees)) errors.push_back(phone_room::distanceToSurface(motion(point)));
  }
  ASSERT_GT(errors.size(), 1000U);
  EXPECT_LT(median(errors), 0.02);
  const Image<Rgb> shown = readPhoto(scratch_ / "out/stages/fuse/debug/0001-frame_00000-sensor.png");
  EXPECT_GT(shown.view()(100, 10).g, shown.view()(100, 110).g + 50)
      << "the camera looks down at a wall, whose top is nearer";
}

TEST_F(Phone, TheSensorStandsAloneInTheDark) {
  record(8, 5, 200);
  for (size_t i = 0; i < frames_.size(); i += 2)
    writePhoto(scratch_ / fmt::format("scan/frame_{:05}.jpg", i),
               Image<Rgb>(200, 150, Buffer<Rgb>::zeros(Device::Cpu, 200 * 150)));
  const Reconstruction result = go();
  EXPECT_THAT(result.doubts(), ElementsAre(HasSubstr("depth alone")));
  std::vector<double> errors;
  for (const Vertex& vertex : meshOf(result).vertices)
    errors.push_back(phone_room::distanceToSurface(vertex.position.as<double>()));
  ASSERT_GT(errors.size(), 100U);
  EXPECT_LT(median(errors), 0.015);
}

TEST_F(Phone, FaultyDepthIsNamed) {
  record(8, 5, 200);
  request_.until = "fuse";
  writeFile(depthFile(1), "damaged");
  phone_room::writeDepth(depthFile(3), phone_room::measureDepth({Intrinsics::centred(200, 200, 160), {}}, 0));
  const auto rewrite = [&](const std::function<float(float)>& change) {
    for (size_t i = 0; i < frames_.size(); i += 2) {
      SensorDepth map = phone_room::measureDepth(frames_[i].truth, i);
      for (SensorPixel& pixel : std::span(map.pixels.data(), map.pixels.size())) pixel.depth = change(pixel.depth);
      phone_room::writeDepth(depthFile(i), map);
    }
  };
  rewrite([](float depth) { return 5 * depth; });
  const Reconstruction inOtherUnit = go();
  EXPECT_THAT(inOtherUnit.warnings(),
              testing::Contains(AllOf(HasSubstr("2 of the 8 depth maps"), HasSubstr("depth_00001.png"))));
  EXPECT_THAT(inOtherUnit.doubts(), ElementsAre(HasSubstr("depths in millimetres")));
  rewrite([](float depth) { return 3 / depth; });
  EXPECT_THAT(go().warnings(), testing::Contains(HasSubstr("are not used")));
}

TEST_F(Phone, PosesOfAnotherConventionAreRefused) {
  frames_ = phone_room::walk(8, 7.5, 200);
  for (phone_room::Frame& frame : frames_)
    frame.recorded = {frame.recorded.rotation.transposed(), frame.recorded.translation()};
  phone_room::writeCapture(scratch_ / "scan", frames_);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("from the camera to the world"));
}

TEST_F(Phone, TasksGiveTheSameBytesAndAnExportReadsBack) {
  record(8, 5, 200);
  request_.until = "vote";
  const Reconstruction first = go();
  const std::string points = readFile(scratch_ / "out/points.ply");
  const std::vector<Pose> poses = posesOf(first);
  first.exportTo(scratch_ / "nerf", {.format = "nerfstudio", .withDepth = true});
  ASSERT_EQ(runProgram({"run", scratch_ / "scan", "-o", scratch_ / "tasks", "--until", "vote", "--cluster", "local",
                        "--config", scratch_ / "out/options.toml"})
                .status,
            0);
  EXPECT_TRUE(readFile(scratch_ / "tasks/points.ply") == points);

  request_.data = {scratch_ / "nerf", scratch_ / "again"};
  const Reconstruction again = go();
  EXPECT_EQ(again.frame().unitsFrom, WorldFrame::Evidence::GivenCameras);
  EXPECT_LT(norm(posesOf(again).at(3).centre - poses.at(3).centre), 1e-9);
  EXPECT_NEAR(report()["stages"][6]["sensor_scale"].get<double>(), 1, 0.005);
}

}  // namespace
}  // namespace resurface
