#include "datasets/render/site.h"

#include "geometry/camera/rotation.h"
#include "gpu/launch/tasks.h"

namespace resurface::site {
namespace {

constexpr double kFlightHeight = 10;
constexpr double kFocalInWidths = 1.1;

// Smooth value noise between -1 and 1.
double groundNoise(const Vec2d& position, uint32_t seed) {
  const Vec2d cell{std::floor(position.x), std::floor(position.y)};
  const Vec2<uint32_t> index = cell.as<int>().as<uint32_t>();
  const auto corner = [&](uint32_t x, uint32_t y) {
    return mixBits(seed + (index.x + x) * 0x9e3779b1U + (index.y + y) * 0x85ebca77U) * 0x1p-31 - 1;
  };
  const auto blend = [](double a, double b, double t) { return a + (b - a) * t * t * (3 - 2 * t); };
  const Vec2d fraction = position - cell;
  return blend(blend(corner(0, 0), corner(1, 0), fraction.x), blend(corner(0, 1), corner(1, 1), fraction.x),
               fraction.y);
}

// The texture has no wavelength below `finest`, so one sample per pixel does not alias.
Rgb groundColour(Vec2d position, double finest) {
  const double grass = 0.5 + 0.5 * groundNoise(position * 0.4, 9);
  double shade = 0.62;
  double wavelength = 0.5;
  position = position * (1 / wavelength);
  for (uint32_t octave = 0; wavelength > finest; ++octave) {
    shade += 0.15 * groundNoise(position, mixBits(octave + 20));
    position = Vec2d{0.6 * position.x - 0.8 * position.y, 0.8 * position.x + 0.6 * position.y} *
               2.3;  // rotated, to hide the lattice
    wavelength /= 2.3;
  }
  const auto byte = [&](double tint) { return static_cast<uint8_t>(clampTo(255 * tint * shade, 0.0, 255.0)); };
  return {byte(0.95 - 0.4 * grass), byte(0.85), byte(0.65 - 0.2 * grass)};
}

}  // namespace

double heightAt(const Vec2d& position) {
  return 1.1 * groundNoise(position * 0.17, 1) + 0.15 * groundNoise(position * 0.8, 2);
}

std::vector<Camera> flight(int views, int width) {
  const auto perStrip = static_cast<int>(std::ceil(std::sqrt(views)));
  const double step = kFlightHeight / kFocalInWidths / 3;
  std::vector<Camera> cameras;
  for (int i = 0; i < views; ++i) {
    Random random(11, i);
    const int strip = i / perStrip;
    const int along = strip % 2 == 0 ? i % perStrip : perStrip - 1 - i % perStrip;
    const Vec3d centre{step * (along + random.uniform(-0.1, 0.1)), 0.75 * step * (strip + random.uniform(-0.1, 0.1)),
                       kFlightHeight + random.uniform(-0.5, 0.5)};
    const Vec3d forward{random.uniform(-0.12, 0.12), random.uniform(-0.12, 0.12), -1};
    const Vec3d right{strip % 2 == 0 ? 1.0 : -1.0, random.uniform(-0.05, 0.05), 0};
    cameras.push_back({Intrinsics::centred(width, width * 3 / 4, kFocalInWidths * width),
                       {frameAlong(forward, cross(cross(forward, right), forward)), centre}});
  }
  return cameras;
}

Image<Rgb> render(const Camera& camera) {
  Image<Rgb> photo(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
  const Vec3d& origin = camera.pose.centre;
  const double pixel = kFlightHeight / camera.intrinsics.focal();
  gpu::forEachTask(photo.height, [&](size_t row) {
    const auto y = static_cast<int>(row);
    double height = 0;
    for (int x = 0; x < photo.width; ++x) {
      const Vec3d ray = camera.ray({1.0 * x, 1.0 * y});
      const auto positionAtHeight = [&] {
        return Vec2d{origin.x, origin.y} + Vec2d{ray.x, ray.y} * ((height - origin.z) / ray.z);
      };
      // Fixed-point iteration, from the last pixel's height. It converges because the rays are steeper than the slopes.
      for (double before = INFINITY; magnitude(height - before) > 0.02 * pixel;)
        before = std::exchange(height, heightAt(positionAtHeight()));
      photo.view()(x, y) = groundColour(positionAtHeight(), 2 * pixel);
    }
  });
  return photo;
}

}  // namespace resurface::site
