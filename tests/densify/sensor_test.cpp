#include "densify/sensor/merge_depths.h"
#include "tests/support.h"

namespace resurface {
namespace {

const Intrinsics kPhotoLens = Intrinsics::centred(200, 160, 180);

SensorDepth sensorDepthOf(int width, const std::function<SensorPixel(const Vec3d& ray)>& measure) {
  const Intrinsics lens = kPhotoLens.resized(width, width * 4 / 5);
  SensorDepth map(Device::Cpu, lens.width, lens.height);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) map.view()(x, y) = measure(lens.unproject({1.0 * x, 1.0 * y}));
  }
  return map;
}

TEST(SensorMap, FindsASlantedPlaneAtAnyResolutionAndThroughCracks) {
  const Vec3d plane{0.2, -0.3, 0.5};
  for (const int width : {50, 705}) {
    Random random(2);
    const SensorDepth depth = sensorDepthOf(width, [&](const Vec3d& ray) {
      const bool isCrack = width > 50 && random.below(5) == 0;
      return SensorPixel{isCrack ? 0 : static_cast<float>(1 / dot(plane, ray)), Confidence::High};
    });
    const Image<DepthPixel> map = depthsOfSensor(fitSensorMap(depth, kPhotoLens, 2), {kPhotoLens});
    for (int k = 0; k < 100; ++k) {
      const Vec2<int> at{10 + random.below(180), 10 + random.below(140)};
      const DepthPixel pixel = map.view()(at.x, at.y);
      EXPECT_NEAR(pixel.depth * dot(plane, kPhotoLens.unproject(at.as<double>())), 2, 1e-4);
      EXPECT_LT(norm(unpackNormal<gpu::OneLane>(pixel.normalAndCost).as<double>() + normalized(plane)), 0.02);
    }
  }
}

TEST(SensorMap, YieldsToPreciseStereoAndReplacesTheRest) {
  // A wall at 2 m, with a box at 1 m on the left, and no confidence at the top.
  const SensorDepth depth = sensorDepthOf(50, [](const Vec3d& ray) {
    return SensorPixel{ray.x < -0.2 ? 1.0F : 2.0F, ray.y < -0.3 ? Confidence::Low : Confidence::High};
  });
  const SensorMap sensor = fitSensorMap(depth, kPhotoLens, 1);
  const auto merged = [&](const Vec2<int>& at, float stereo, float uncertainty, bool isAgreed = true) {
    Image<DepthPixel> map(200, 160, Buffer<DepthPixel>::zeros(Device::Cpu, 200 * 160));
    Image<float> agreed(200, 160, Buffer<float>::zeros(Device::Cpu, 200 * 160));
    Image<Rgba> colour(200, 160, Buffer<Rgba>::zeros(Device::Cpu, 200 * 160));
    map.view()(at.x, at.y) = {stereo, packNormalAndCost<gpu::OneLane>({0, 0, -1}, 0.1F), packUncertainty(uncertainty),
                              2};
    agreed.view()(at.x, at.y) = isAgreed ? stereo : 0;
    colour.view()(at.x, at.y).a = kUsable;
    mergeSensorDepths(sensor, {kPhotoLens}, colour, agreed, map);
    EXPECT_EQ(map.view()(100, 100).depth, 0) << "a masked pixel gets no depth";
    return map.view()(at.x, at.y).depth;
  };
  const Vec2<int> wall{150, 80};
  EXPECT_NEAR(merged(wall, 2.01F, 0.0003F), 2.01, 1e-4) << "detail";
  EXPECT_NEAR(merged(wall, 2.02F, 0.006F), 2.01, 1e-4) << "equally certain";
  EXPECT_NEAR(merged(wall, 2.01F, 0.0003F, false), 2, 1e-4) << "unconfirmed";
  EXPECT_NEAR(merged(wall, 3, 0.0003F), 2, 1e-4) << "a reflection";
  EXPECT_NEAR(merged(wall, 1.5F, 0.0003F), 1.5, 1e-4) << "a wire";
  EXPECT_NEAR(merged({61, 80}, 2, 0.002F), 2, 1e-4) << "the wall, where the sensor has fattened the box";
  EXPECT_NEAR(merged({150, 5}, 3, 0.01F, false), 3, 1e-4) << "low confidence";
}

}  // namespace
}  // namespace resurface
