// The public interface, as a host program uses it.
#include <future>
#include <latch>
#include <opencv2/calib3d.hpp>

#include "datasets/render/scene.h"
#include "geometry/statistics.h"
#include "resurface/eigen.h"
#include "resurface/opencv.h"
#include "resurface/pcl.h"
#include "resurface/resurface.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Interface : public testing::Test {
 protected:
  Interface() { scene::writeSet(scratch_ / "set", truth_); }

  Reconstruction runInto(const char* folder, const Context& context = Context()) const {
    return run(scratch_ / "set", scratch_ / folder, {.settings = {"features.count=500"}, .until = "mesh"}, context);
  }

  // How far the scene lies from the point, along the first camera's ray to it.
  [[nodiscard]] double typicalErrorOf(const std::vector<Vec3d>& points) const {
    std::vector<double> errors;
    for (const Vec3d& point : points) {
      if (const auto depth = scene::depthAt(truth_[0], truth_[0].project(point).value()))
        errors.push_back(magnitude(truth_[0].pose.toCamera(point).z / *depth - 1));
    }
    return errors.size() > 100 ? median(errors) : INFINITY;
  }

  Scratch scratch_;
  std::vector<Camera> truth_ = scene::orbit(4, 200);
};

TEST_F(Interface, ReadsCamerasPointsMeshAndDepthAndExports) {
  runInto("out");
  const Reconstruction model(scratch_ / "out");
  EXPECT_EQ(model.frame().units, WorldFrame::Units::Given);
  const std::vector<PhotoCamera> cameras = model.cameras();
  ASSERT_EQ(cameras.size(), 4U);
  EXPECT_LT(norm(cameras[2].camera.pose.centre - truth_[2].pose.centre), 1e-6);
  EXPECT_LT(typicalErrorOf(model.sparsePoints().positions), 0.01);
  EXPECT_LT(typicalErrorOf(model.points().positions), 0.01);
  EXPECT_NEAR(norm(model.points().normals.back()), 1, 1e-3);
  const TriangleMesh mesh = model.mesh();
  EXPECT_LT(typicalErrorOf(mesh.vertices), 0.01);

  const auto [camera, depths] = model.depth(cameras[1].name);
  std::vector<Vec3d> lifted;
  for (int y = 0; y < depths.height; ++y) {
    for (int x = 0; x < depths.width; ++x) {
      if (depths.view()(x, y) != 0)
        lifted.push_back(camera.pose.centre + camera.ray({1.0 * x, 1.0 * y}) * depths.view()(x, y));
    }
  }
  EXPECT_LT(typicalErrorOf(lifted), 0.01);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { static_cast<void>(model.depth("cat.jpg")); }),
              HasSubstr(cameras[0].name));

  model.exportTo(scratch_ / "mesh.stl");
  EXPECT_EQ(std::filesystem::file_size(scratch_ / "mesh.stl"), 84 + 50 * mesh.faces.size());
}

TEST_F(Interface, TwoRunsAtOnceDoNotDisturbEachOtherAndOneIsCancelled) {
  runInto("alone");
  const int threads = gpu::threadCount();
  // Each waits within its depth stage for the other, so that they surely overlap.
  std::latch bothInDepth(2);
  const auto meetInDepth = [&](const Context* toCancel) {
    return [&bothInDepth, toCancel, hasMet = std::make_shared<bool>()](std::string_view stage, double share) {
      if (stage != "depth" || share == 0 || std::exchange(*hasMet, true)) return;
      bothInDepth.arrive_and_wait();
      if (toCancel != nullptr) toCancel->cancel();
    };
  };
  const Context doomed({.threads = 1, .maxMemory = size_t{600} << 20, .onProgress = meetInDepth(nullptr)});
  const Context spared({.threads = 3, .onProgress = meetInDepth(&doomed)});
  auto cancelled =
      std::async(std::launch::async, [&] { errorOf(Error::Kind::Cancelled, [&] { runInto("cancelled", doomed); }); });
  runInto("spared", spared);
  cancelled.get();
  EXPECT_EQ(gpu::threadCount(), threads);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "cancelled/mesh.ply"));

  std::string shown;
  runInto("cancelled", Context({.onMessage = [&](std::string_view line) { shown += line; }}));
  EXPECT_THAT(shown, HasSubstr("reused"));
  for (const Path folder : {"spared", "cancelled"})
    EXPECT_TRUE(readFile(scratch_ / folder / "mesh.ply") == readFile(scratch_ / "alone/mesh.ply")) << folder;
}

TEST(Conversions, OpenCvAndEigenProjectAsWeDo) {
  Random random(1);
  for (const bool fisheye : {false, true}) {
    const Distortion distortion = fisheye ? Distortion{0.1, -0.05, 0, 0, 0.03, 0.04, 0, 0, true}
                                          : Distortion{0.1, -0.05, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06};
    const Camera camera{{640, 480, 500, 510, 320, 250, distortion}, {randomRotation(random, 0.3), {0.2, -0.1, -4}}};
    const Vec3d point = randomVector(random);
    const OpenCvCamera theirs = toOpenCv(camera);
    cv::Vec3d rotation;
    cv::Rodrigues(theirs.rotation, rotation);
    const std::vector<cv::Point3d> points{{point.x, point.y, point.z}};
    std::vector<cv::Point2d> pixels;
    if (theirs.isFisheye)
      cv::fisheye::projectPoints(points, pixels, rotation, theirs.translation, theirs.cameraMatrix, theirs.distortion);
    if (!theirs.isFisheye)
      cv::projectPoints(points, rotation, theirs.translation, theirs.cameraMatrix, theirs.distortion, pixels);
    EXPECT_LT(norm(camera.project(point).value() - Vec2d{pixels[0].x, pixels[0].y}), 1e-8);

    const Eigen::Vector3d local = toEigen(camera.pose) * Eigen::Vector3d(toEigen(std::vector{Vec3d{}, point}).col(1));
    EXPECT_LT(norm(fromEigen(local) - camera.pose.toCamera(point)), 1e-12);
    EXPECT_LT(norm(fromEigen(toEigen(camera.pose)).centre - camera.pose.centre), 1e-12);
  }
}

TEST(Conversions, ImagesTakeOpenCvsOrderOfColours) {
  cv::Mat wide(3, 9, CV_8UC3, cv::Scalar(0, 0, 0));
  wide.at<cv::Vec3b>(2, 5) = {255, 20, 10};
  const cv::Mat part = wide.colRange(4, 8);
  const Image<Rgb> image = fromOpenCv<Rgb>(part);
  EXPECT_EQ(image.view()(1, 2).b, 255);
  EXPECT_EQ(image.view()(1, 2).r, 10);
  EXPECT_EQ(cv::norm(toOpenCv(image), part), 0);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { fromOpenCv<float>(part); }), HasSubstr("CV_32F"));
}

TEST(Conversions, PclGetsFloatsAboutTheOrigin) {
  const Vec3d origin{500000, 4000000, 0};
  const std::vector<Vec3d> positions{origin, origin + Vec3d{0.001, 0, 0}, origin + Vec3d{0, 0.002, 3}};
  const std::vector<Rgb> colours{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const auto cloud = toPcl(ColouredPoints{positions, {{}, {}, {0, 1, 0}}, colours}, origin);
  EXPECT_NEAR(cloud.at(2).y, 0.002, 1e-8);
  EXPECT_EQ(cloud.at(2).normal_y, 1);
  EXPECT_EQ(cloud.at(2).r, 7);
  const pcl::PolygonMesh mesh = toPcl(TriangleMesh{positions, colours, {{0, 2, 1}}}, origin);
  pcl::PointCloud<pcl::PointXYZRGB> vertices;
  pcl::fromPCLPointCloud2(mesh.cloud, vertices);
  EXPECT_NEAR(vertices.at(1).x, 0.001, 1e-8);
  EXPECT_THAT(mesh.polygons.at(0).vertices, ElementsAre(0, 2, 1));
}

}  // namespace
}  // namespace resurface
