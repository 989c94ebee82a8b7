// A rendered object of three balls on a turntable, before a still camera. It is turned over for the second pass, and
// the plate's four markers are not. Lengths are in metres, in the plate's frame, where the plate is z = 0.
#pragma once

#include "features/markers/markers.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"
#include "gpu/launch/tasks.h"

namespace resurface::turntable {

struct Ball {
  Vec3d centre;
  double radius;
};

inline constexpr std::array<Ball, 3> kBalls{
    {{{0.02, 0, 0.06}, 0.06}, {{-0.045, 0.02, 0.045}, 0.04}, {{0, -0.03, 0.105}, 0.035}}};
inline constexpr double kMarkerSide = 0.05;

inline double distanceToObject(const Vec3d& point) {
  double distance = 1;
  for (const Ball& ball : kBalls) distance = lesser(distance, norm(point - ball.centre) - ball.radius);
  return distance;
}

// From the plate's frame to the object's.
inline Similarity toObject(int pass) {
  if (pass == 0) return {};
  const Mat3d turn = fromRotationVector({radians(100), 0, 0});
  return {1, turn, kBalls[0].centre - turn * Vec3d{0.02, 0, 0.07}};
}

inline Camera cameraAt(double degrees, int width) {
  const SineCosine turn = sineCosine(radians(degrees));
  const Vec3d centre{0.36 * turn.sine, -0.36 * turn.cosine, 0.32};
  const Vec3d forward = Vec3d{0, 0, 0.03} - centre;
  return {Intrinsics::centred(width, width * 3 / 4, 1.1 * width),
          {frameAlong(forward, cross(forward, Vec3d{0, 0, 1})), centre}};
}

inline double mottle(const Vec3d& point) {
  double sum = 0.6;
  for (const double frequency : {60, 130, 270}) {
    const Vec3d at = (point + Vec3d{3, 3, 3}) * frequency;
    const Vec3<uint32_t> cell = at.as<uint32_t>();
    const Vec3d part = at - cell.as<double>();
    for (uint32_t k = 0; k < 8; ++k) {
      const Vec3<uint32_t> step{k & 1U, k >> 1U & 1U, k >> 2U};
      const Vec3<uint32_t> node = cell + step;
      const Vec3d weight = Vec3d{1, 1, 1} - step.as<double>() - part;
      sum += magnitude(weight.x * weight.y * weight.z) *
             (mixBits(node.x * 0x9e3779b1U + node.y * 0x85ebca77U + node.z * 0xc2b2ae3dU) * 0x1p-33 - 0.25);
    }
  }
  return sum;
}

inline std::optional<Vec3d> hitOnObject(const Camera& camera, int pass, const Vec2d& pixel) {
  const Similarity motion = toObject(pass);
  const Vec3d origin = motion(camera.pose.centre);
  const Vec3d ray = motion.rotation * normalized(camera.unproject(pixel));
  double nearest = 9;
  for (const Ball& ball : kBalls) {
    const double along = dot(ball.centre - origin, ray);
    const double room = square(ball.radius) - square(norm(ball.centre - origin)) + square(along);
    if (room > 0) nearest = lesser(nearest, along - std::sqrt(room));
  }
  return nearest < 9 ? std::optional(origin + ray * nearest) : std::nullopt;
}

inline double greyOfPlate(const Vec3d& point) {
  static const std::array kMarkers{drawMarker(0), drawMarker(1), drawMarker(2), drawMarker(3)};
  const Vec2d centre{std::copysign(0.095, point.x), std::copysign(0.095, point.y)};
  const Vec2d cell = Vec2d{point.x - centre.x, centre.y - point.y} * (7 / kMarkerSide);
  const double out = greater(magnitude(cell.x), magnitude(cell.y));
  if (out >= 4.5) return mottle(point);
  const Image<uint8_t>& marker = kMarkers[(point.x > 0 ? 1 : 0) + (point.y > 0 ? 2 : 0)];
  return out >= 3.5 || marker.view()(static_cast<int>(cell.x + 3.5), static_cast<int>(cell.y + 3.5)) > 0 ? 0.9 : 0.1;
}

inline Vec3d colourAt(const Camera& camera, int pass, const Vec2d& pixel) {
  if (const std::optional<Vec3d> hit = hitOnObject(camera, pass, pixel)) return Vec3d{0.95, 0.7, 0.5} * mottle(*hit);
  const Vec3d ray = camera.unproject(pixel);
  const Vec3d onPlate = camera.pose.centre - ray * (camera.pose.centre.z / ray.z);
  if (norm(onPlate) < 0.19) return Vec3d{0.9, 0.9, 0.9} * greyOfPlate(onPlate);
  return Vec3d{0.6, 0.8, 0.6} * mottle({pixel.x / 1500, pixel.y / 1500, 1});
}

inline Image<Rgb> render(const Camera& camera, int pass) {
  Image<Rgb> photo(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
  gpu::forEachTask(photo.height, [&](size_t row) {
    for (int x = 0, y = static_cast<int>(row); x < photo.width; ++x) {
      Vec3d sum{};
      for (const Vec2d offset : {Vec2d{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}})
        sum += colourAt(camera, pass, {x + offset.x, y + offset.y}) * (255.0 / 4);
      const auto byte = [](double value) { return static_cast<uint8_t>(clampTo(value + 0.5, 0.0, 255.0)); };
      photo.view()(x, y) = {byte(sum.x), byte(sum.y), byte(sum.z)};
    }
  });
  return photo;
}

}  // namespace resurface::turntable
