#include "densify/sensor/sensor_map.h"

#include <vector>

namespace resurface {
namespace {

// Sensors resolve no more. A larger map was upsampled, so a window of a few pixels would not see its noise.
constexpr int kMaxSensorSide = 320;
// Of inverse depth: a larger step between two samples is an edge. Each pixel between them adds the second, which is the
// slope of a surface at 75 degrees.
constexpr float kEdgeStep = 0.03F;
constexpr float kEdgeSlope = 0.015F;

struct DepthSample {
  Vec2f ray{};  // on the plane z = 1
  float inverseDepth = 0;
  Confidence confidence = Confidence::Low;

  [[nodiscard]] bool isUsable() const { return inverseDepth > 0 && confidence != Confidence::Low; }
  [[nodiscard]] bool continuesTo(const DepthSample& other, int pixels) const {
    return magnitude(other.inverseDepth - inverseDepth) <
           (kEdgeStep + kEdgeSlope * static_cast<float>(pixels)) * inverseDepth;
  }
};

// The mean of the pixels of one block that lie on the surface of its first. On a plane that is exact.
DepthSample sampleOfBlock(const SensorDepth& depth, const Intrinsics& lens, const Vec2<int>& corner, int side) {
  DepthSample first;
  Vec3d sum{};
  double count = 0;
  for (int y = corner.y; y < corner.y + side; ++y) {
    for (int x = corner.x; x < corner.x + side; ++x) {
      const SensorPixel pixel = depth.view()(x, y);
      if (!(pixel.depth > 0)) continue;
      const DepthSample own{{}, 1 / pixel.depth, pixel.confidence};
      if (count == 0) first = own;
      if (!first.continuesTo(own, 0)) continue;
      first.confidence = lesser(first.confidence, own.confidence);
      sum += {1.0 * x, 1.0 * y, own.inverseDepth};
      ++count;
    }
  }
  if (count == 0) return {};
  return {lens.toPlane({sum.x / count, sum.y / count}).as<float>(), static_cast<float>(sum.z / count),
          first.confidence};
}

SensorPlane fitPlaneAt(ImageView<const DepthSample> samples, int x, int y) {
  constexpr int kRadius = SensorMap::kRadius;
  constexpr double kMinSamples = 12;       // fewer, and it may be a line of mixed pixels along an edge
  constexpr double kMinCosine = 0.15;      // a surface at a more grazing angle is mostly such pixels too
  constexpr double kMinDeviation = 0.003;  // smooth errors, which no residual shows
  // Of the residuals' variance that is left in the plane. Neighbouring pixels are far from independent.
  constexpr double kShareOfNoise = 0.125;
  const DepthSample own = samples(x, y);
  if (!own.isUsable()) return {};
  Mat3d moments{};
  Vec3d products{};
  double squares = 0;
  Vec2f range{own.inverseDepth, own.inverseDepth};
  for (int row = greater(y - kRadius, 0); row <= lesser(y + kRadius, samples.height - 1); ++row) {
    for (int column = greater(x - kRadius, 0); column <= lesser(x + kRadius, samples.width - 1); ++column) {
      const DepthSample& other = samples(column, row);
      if (other.inverseDepth > 0) range = {lesser(range.x, other.inverseDepth), greater(range.y, other.inverseDepth)};
      if (!other.isUsable() || !own.continuesTo(other, greater(magnitude(row - y), magnitude(column - x)))) continue;
      const Vec3d offset = homogeneous((other.ray - own.ray).as<double>());
      moments = moments + outer(offset, offset);
      products += offset * other.inverseDepth;
      squares += square<double>(other.inverseDepth);
    }
  }
  const double count = moments.z.z;
  if (count < kMinSamples) return {};
  const Vec3d fit = moments.inverse() * products;
  const Vec3d plane{fit.x, fit.y, fit.z - fit.x * own.ray.x - fit.y * own.ray.y};
  if (!(fit.z > kMinCosine * norm(plane) * norm(homogeneous(own.ray)))) return {};
  const double noise = greater(squares - dot(fit, products), 0.0) / (count - 3) / square(fit.z);
  const double deviation = std::sqrt(square(kMinDeviation) + kShareOfNoise * noise);
  return {plane.as<float>(), static_cast<float>(own.confidence == Confidence::High ? deviation : 2 * deviation),
          1 / range.y, 1 / range.x};
}

}  // namespace

std::optional<SensorPlane> SensorMap::at(const Vec3d& direction) const {
  const std::optional<Vec2d> pixel = lens.project(direction);
  if (!pixel ||
      !(pixel->x > -0.5 && pixel->y > -0.5 && pixel->x < planes.width - 0.5 && pixel->y < planes.height - 0.5))
    return std::nullopt;
  const auto [x, y] = pixel->as<float>();
  SensorPlane found = planes.view().clamped(roundToInt(x), roundToInt(y));
  if (found.uncertainty == 0) return std::nullopt;
  const Vec3f ray = direction.as<float>();
  const float inverseDepth = dot(found.plane, ray);
  const Vec2<int> corner{roundToInt(x - 0.5F), roundToInt(y - 0.5F)};
  Vec3f sum{};
  float weights = 0;
  for (int k = 0; k < 4; ++k) {
    const Vec2<int> cell{corner.x + k % 2, corner.y + k / 2};
    const SensorPlane& other = planes.view().clamped(cell.x, cell.y);
    if (!(magnitude(dot(other.plane, ray) - inverseDepth) < kEdgeStep * inverseDepth)) continue;
    const float weight =
        (1 - magnitude(static_cast<float>(cell.x) - x)) * (1 - magnitude(static_cast<float>(cell.y) - y));
    sum += other.plane * weight;
    weights += weight;
  }
  if (!(weights > 0)) return std::nullopt;
  found.plane = sum / weights;
  return found;
}

SensorMap fitSensorMap(const SensorDepth& depth, const Intrinsics& lens, double scale) {
  if (depth.pixels.empty()) return {lens, {}};
  const Intrinsics full = lens.resized(depth.width, depth.height);
  const int side = (full.longerSide() - 1) / kMaxSensorSide + 1;
  Image<DepthSample> samples(Device::Cpu, depth.width / side, depth.height / side);
  for (int y = 0; y < samples.height; ++y) {
    for (int x = 0; x < samples.width; ++x) {
      DepthSample& sample = samples.view()(x, y) = sampleOfBlock(depth, full, {x * side, y * side}, side);
      sample.inverseDepth /= static_cast<float>(scale);
    }
  }
  Intrinsics covered = full;  // by whole blocks
  covered.width = samples.width * side;
  covered.height = samples.height * side;
  SensorMap map{covered.resized(samples.width, samples.height), {Device::Cpu, samples.width, samples.height}};
  for (int y = 0; y < samples.height; ++y) {
    for (int x = 0; x < samples.width; ++x) map.planes.view()(x, y) = fitPlaneAt(samples.constView(), x, y);
  }
  return map;
}

}  // namespace resurface
