#include "densify/fusion/hull.h"

#include "datasets/render/scene.h"
#include "gpu/base/digest.h"
#include "tests/support.h"

namespace resurface {
namespace {

DEVICE_SUITE(VisualHull);

// Of an upright rod and, beside it, a ball. Stereo has found nothing on either.
constexpr double kRodRadius = 0.04;
constexpr Vec3d kBallCentre{0.8, 0, 0.2};
constexpr double kBallRadius = 0.3;

SightMap outlinesFrom(const Camera& camera, Device device) {
  Image<float> sights(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
  const Vec3d eye = camera.pose.centre;
  for (int i = 0; i < std::ssize(sights.pixels); ++i) {
    const Vec3d ray = normalized(camera.ray(Vec2<int>{i % sights.width, i / sights.width}.as<double>()));
    const Vec3d nearAxis = eye - ray * ((eye.x * ray.x + eye.y * ray.y) / (ray.x * ray.x + ray.y * ray.y));
    const bool isRod = norm(Vec2d{nearAxis.x, nearAxis.y}) < kRodRadius && magnitude(nearAxis.z) < 0.6;
    sights.pixels.data()[i] = isRod || norm(cross(kBallCentre - eye, ray)) < kBallRadius ? 0 : kMaskedSight;
  }
  return {Pinhole::of(camera), sights.copyTo(device)};
}

TEST_P(VisualHull, GivesPointsOnAThinPartButNotAcrossAThickOne) {
  const std::vector<Camera> cameras = scene::orbit(30, 500);
  std::vector<SightMap> sights(cameras.size());
  std::ranges::transform(cameras, sights.begin(), [](const Camera& camera) { return outlinesFrom(camera, device()); });
  const Image<Rgba> colour{500, 375, Buffer<Rgba>::zeros(device(), size_t{500} * 375)};
  const std::vector<Point> points = pointsOnHull({.camera = {}, .neighbours = {}, .nearest = 1.5, .farthest = 8},
                                                 sights[15], colour, {device(), sights}, {})
                                        .download();
  size_t onRod = 0;
  for (const Point& point : points) {
    const Vec3d at = point.position.as<double>();
    const Vec3d toEye = cameras[15].pose.centre - at;
    if (at.x > 0.3) {
      EXPECT_NEAR(norm(at - kBallCentre), kBallRadius, 0.03);
      EXPECT_GT(angleBetween(at - kBallCentre, toEye), radians(60));
    } else if (magnitude(at.z) < 0.55) {
      EXPECT_NEAR(norm(Vec2d{at.x, at.y}), kRodRadius, 0.015);  // two pixels
      EXPECT_GT(dot(point.normal.as<double>(), toEye), 0);
      ++onRod;
    }
  }
  EXPECT_GT(onRod, 80U);
  EXPECT_EQ(digestOf(bytesOf(std::span(points))), 15753637227386672322U);
}

}  // namespace
}  // namespace resurface
