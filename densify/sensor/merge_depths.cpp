#include "densify/sensor/merge_depths.h"

#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

constexpr float kSensorCost = 0.3F;  // good enough to fuse

// What the sensor says about one pixel of a view.
struct SensorEstimate {
  float depth;
  Vec3f normal;
  float uncertainty;
  float nearest, farthest;
  int reach;

  [[nodiscard]] DepthPixel pixel() const {
    return {withPrecision<kDepthBits>(depth), packNormalAndCost<gpu::OneLane>(normal, kSensorCost),
            packUncertainty(uncertainty), static_cast<uint8_t>(reach)};
  }
};

std::optional<SensorEstimate> estimateAt(const SensorMap& sensor, const PinholeView& view, int x, int y) {
  const Vec3d ray = view.turn.transposed() * homogeneous(view.intrinsics.normalise({1.0 * x, 1.0 * y}));
  const std::optional<SensorPlane> found = sensor.at(ray);
  if (!found || !(ray.z > 0)) return std::nullopt;
  const auto perDepth = static_cast<float>(1 / ray.z);  // of the view, per depth of the photo
  return SensorEstimate{
      1 / dot(found->plane, ray.as<float>()),
      -normalized(view.turn.as<float>() * found->plane),
      found->uncertainty,
      found->nearest * perDepth,
      found->farthest * perDepth,
      static_cast<int>(clampTo(SensorMap::kRadius * view.intrinsics.fx / sensor.lens.fx, 1.0, 255.0))};
}

DepthPixel mergedPixel(const DepthPixel& stereo, const SensorEstimate& sensor) {
  // Much of a sensor's error is the same in the next frames, so fusion will average less of it away than of stereo's.
  constexpr float kSystematicError = 2;
  const float sensorVariance = square(kSystematicError * sensor.uncertainty);
  const float stereoVariance = square(unpackUncertainty(stereo.uncertainty));
  const float margin = 3 * std::sqrt(square(sensor.uncertainty) + stereoVariance);
  if (magnitude(stereo.depth / sensor.depth - 1) > margin) {
    // A plane that was fitted to weak texture measured nothing here.
    const bool isMeasured = stereo.reach > 0;
    const bool isOtherSideOfEdge =
        stereo.depth > sensor.nearest * (1 - margin) && stereo.depth < sensor.farthest * (1 + margin);
    // The sensor misses thin things, but sees no surface where there is none. What lies behind its surface is a
    // reflection or a false match.
    const bool isThinThing = stereo.depth < sensor.depth && stereoVariance < square(sensor.uncertainty);
    return isMeasured && (isOtherSideOfEdge || isThinThing) ? stereo : sensor.pixel();
  }
  const float gain = stereoVariance / (stereoVariance + sensorVariance);
  DepthPixel merged = gain < 0.5F ? stereo : sensor.pixel();
  merged.depth = withPrecision<kDepthBits>(stereo.depth + (sensor.depth - stereo.depth) * gain);
  merged.uncertainty = lesser(stereo.uncertainty, packUncertainty(sensor.uncertainty));
  return merged;
}

}  // namespace

Image<DepthPixel> depthsOfSensor(const SensorMap& sensor, const PinholeView& view) {
  Image<DepthPixel> map(Device::Cpu, view.intrinsics.width, view.intrinsics.height);
  const DepthPixel none{0, packNormalAndCost<gpu::OneLane>({0, 0, -1}, 1)};
  gpu::forEachOnHost(map.height, 8, [&](int y) {
    for (int x = 0; x < map.width; ++x) {
      const std::optional<SensorEstimate> estimate = estimateAt(sensor, view, x, y);
      map.view()(x, y) = estimate ? estimate->pixel() : none;
    }
  });
  return map;
}

void mergeSensorDepths(const SensorMap& sensor, const PinholeView& view, const Image<Rgba>& colour,
                       const Image<float>& agreed, Image<DepthPixel>& map) {
  gpu::forEachOnHost(map.height, 8, [&](int y) {
    for (int x = 0; x < map.width; ++x) {
      if (colour.view()(x, y).a != kUsable) continue;
      const std::optional<SensorEstimate> estimate = estimateAt(sensor, view, x, y);
      if (!estimate) continue;
      DepthPixel& pixel = map.view()(x, y);
      pixel = agreed.view()(x, y) > 0 ? mergedPixel(pixel, *estimate) : estimate->pixel();
    }
  });
}

}  // namespace resurface
