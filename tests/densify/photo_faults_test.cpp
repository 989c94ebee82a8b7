// From photos to a mesh, on renders with the faults of real photos.
#include <opencv2/imgproc.hpp>

#include "datasets/render/scene.h"
#include "densify/depth/depth_maps.h"
#include "densify/fusion/fusion.h"
#include "densify/surface/surface.h"
#include "densify/texture/raster.h"
#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "geometry/voting/point_voting.h"
#include "tests/support.h"

namespace resurface {
namespace {

std::vector<Image<Rgb>> softAndNoisy(std::vector<Image<Rgb>> photos, double blur, double noise) {
  Random random(9);
  for (Image<Rgb>& photo : photos) {
    cv::Mat pixels(photo.height, photo.width, CV_8UC3, photo.pixels.data());
    cv::GaussianBlur(pixels, pixels, {}, blur);
    for (Rgb& pixel : std::span(photo.pixels.data(), photo.pixels.size()))
      pixel = toColour(toVector(pixel) + Vec3f{1, 1, 1} * static_cast<float>(noise * gaussian(random)));
  }
  return photos;
}

HostMesh meshFromDepths(Device device, std::span<const DepthView> views) {
  const Fusion fusion = fuse(device, views, {});
  return download(reconstructSurface(voteAmongPoints(fusion.points, {}), fusion.sights, {}));
}

Vec3d sceneNormalAt(const Vec3d& point) {
  const auto slope = [&](const Vec3d& step) {
    return scene::distanceToSurface(point + step) - scene::distanceToSurface(point - step);
  };
  return normalized(Vec3d{slope({1e-4, 0, 0}), slope({0, 1e-4, 0}), slope({0, 0, 1e-4})});
}

// Counts of one camera's pixels.
struct Silhouette {
  double subject = 0;
  double outline = 0;  // of the subject, those beside the sky
  double missed = 0;
  double overstepped = 0;
};

Silhouette silhouetteOf(const HostMesh& mesh, const Camera& camera) {
  const Image<float> drawn = ProjectedMesh(mesh, Pinhole::of(camera)).inverseDepths();
  const auto isSky = [&](int x, int y) { return !scene::depthAt(camera, {1.0 * x, 1.0 * y}); };
  Silhouette counts;
  for (int y = 0; y < drawn.height; ++y) {
    for (int x = 0; x < drawn.width; ++x) {
      const bool isDrawn = drawn.view()(x, y) > 0;
      if (isSky(x, y)) {
        counts.overstepped += isDrawn ? 1 : 0;
        continue;
      }
      ++counts.subject;
      counts.missed += isDrawn ? 0 : 1;
      counts.outline += isSky(x - 1, y) || isSky(x + 1, y) || isSky(x, y - 1) || isSky(x, y + 1) ? 1 : 0;
    }
  }
  return counts;
}

DEVICE_SUITE(PhotoFaults);

TEST_P(PhotoFaults, UncertaintyFollowsTheTrueError) {
  const std::vector<Camera> cameras = scene::orbit(5, 320);
  // The medians of the errors and of their predictions.
  const auto mediansAt = [&](double blur, double noise) {
    const std::vector<DepthView> views =
        estimateDepth(device(), modelOfScene(cameras, 50), softAndNoisy(renderAll(cameras), blur, noise), {});
    const Image<DepthPixel> map = views[2].depth.copyTo(Device::Cpu);
    std::vector<double> errors;
    std::vector<double> deviations;
    for (int y = 0; y < map.height; ++y) {
      for (int x = 0; x < map.width; ++x) {
        const std::optional<double> truth = scene::depthAt(views[2].camera, {1.0 * x, 1.0 * y});
        if (!truth) continue;
        errors.push_back(magnitude(map.view()(x, y).depth / *truth - 1));
        deviations.push_back(unpackUncertainty(map.view()(x, y).uncertainty));
      }
    }
    return std::pair(median(errors), median(deviations));
  };
  const auto [sharpError, sharpDeviation] = mediansAt(0.3, 0.5);
  const auto [softError, softDeviation] = mediansAt(1.5, 3);
  EXPECT_GT(softDeviation, 2 * sharpDeviation);
  // Of a normal distribution, the median error is 0.67 deviations.
  EXPECT_THAT(sharpError / sharpDeviation, AllOf(testing::Gt(0.3), testing::Lt(1.4)));
  EXPECT_THAT(softError / softDeviation, AllOf(testing::Gt(0.3), testing::Lt(1.4)));
}

TEST_P(PhotoFaults, SoftNoisyPhotosGiveAWholeSmoothSurface) {
  const std::vector<Camera> cameras = scene::orbit(7, 400);
  const HostMesh mesh = meshFromDepths(
      device(), estimateDepth(device(), modelOfScene(cameras, 50), softAndNoisy(renderAll(cameras), 1.8, 4), {}));
  const Silhouette counts = silhouetteOf(mesh, cameras[3]);
  EXPECT_LT(counts.missed / counts.subject, 0.07);
  std::vector<double> distances;
  std::vector<double> angles;
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.cornersOf(face);
    const Vec3d centre = mesh.centreOf(face).as<double>();
    distances.push_back(magnitude(scene::distanceToSurface(centre)));
    angles.push_back(angleBetween(cross(b - a, c - a).as<double>(), sceneNormalAt(centre)));
  }
  // A footprint is 8 mm.
  EXPECT_LT(median(distances), 0.004);
  EXPECT_LT(quantile(distances, 0.9), 0.016);
  EXPECT_LT(median(angles), radians(5));
}

TEST_P(PhotoFaults, TheMeshEndsAtTheOutlineAgainstAPlainSky) {
  std::vector<Camera> cameras = scene::orbit(7, 480);
  for (Camera& camera : cameras) {
    camera.pose.centre.z -= 1.3;
    const Vec3d forward = Vec3d{0, 0, 0.4} - camera.pose.centre;
    camera.pose.rotation = frameAlong(forward, cross(forward, Vec3d{0, 0, 1}));
  }
  const HostMesh mesh =
      meshFromDepths(device(), estimateDepth(device(), modelOfScene(cameras, 100), renderAll(cameras), {}));
  for (const size_t view : {1, 3, 5}) {
    const Silhouette counts = silhouetteOf(mesh, cameras[view]);
    ASSERT_GT(counts.outline, 500);
    EXPECT_LT(counts.overstepped / counts.outline, 1);
    EXPECT_LT(counts.missed / counts.subject, 0.15);
    RecordProperty("overstep_" + std::to_string(view), std::to_string(counts.overstepped / counts.outline));
  }
}

TEST_P(PhotoFaults, ASubjectThatMovedIsKeptWhereMostPhotosShowIt) {
  const std::vector<Camera> cameras = scene::orbit(12, 240);
  const auto outvotedAndStray = [&](double moved) {
    // To the last four photos, the scene has risen. They still add what the others have hidden.
    std::vector<Camera> shifted = cameras;
    for (Camera& camera : std::span(shifted).last(4)) camera.pose.centre.z -= moved;
    const std::vector<DepthView> views = estimateDepth(device(), modelOfScene(cameras, 50), renderAll(shifted), {});
    const SetConsensus consensus = findConsensus(views.size(), [&](size_t i) {
      return std::make_shared<DepthThumbnail>(thumbnailOf(Pinhole::of(views[i].camera), views[i].depth));
    });
    std::string outvoted;
    for (const std::vector<uint32_t>& rivals : consensus.rivals) outvoted += rivals.empty() ? '-' : 'x';
    // Of the points that the other photos have in their frames.
    double all = 0;
    double stray = 0;
    for (const Point& point : fuse(device(), views, {}).points.download()) {
      if (!cameras[4].sees(point.position.as<double>())) continue;
      ++all;
      stray += magnitude(scene::distanceToSurface(point.position.as<double>())) > 0.05 ? 1 : 0;
    }
    return std::pair(outvoted, stray / all);
  };
  EXPECT_THAT(outvotedAndStray(0), testing::Pair("------------", testing::Lt(0.02)));
  EXPECT_THAT(outvotedAndStray(0.1), testing::Pair("--------xxxx", testing::Lt(0.08)));
}

}  // namespace
}  // namespace resurface
