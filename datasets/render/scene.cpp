#include "datasets/render/scene.h"

#include <fmt/core.h>

#include <limits>

#include "datasets/photos/photo_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "geometry/camera/rotation.h"

namespace resurface::scene {
namespace {

constexpr double kNoHit = std::numeric_limits<double>::infinity();

struct Solid {
  enum class Shape { Ball, Block } shape;
  Vec3d centre;
  Vec3d halfSize;  // a ball's radius three times
  Vec3d tint;
};

constexpr std::array<Solid, 6> kSolids{{
    {Solid::Shape::Block, {0, 0, -0.1}, {2.2, 2.2, 0.1}, {0.80, 0.78, 0.62}},
    {Solid::Shape::Block, {0.45, 0.35, 0.3}, {0.35, 0.3, 0.3}, {0.95, 0.62, 0.48}},
    {Solid::Shape::Block, {-0.35, 0.75, 0.45}, {0.12, 0.12, 0.45}, {0.85, 0.85, 0.85}},
    {Solid::Shape::Ball, {-0.55, -0.25, 0.36}, {0.4, 0.4, 0.4}, {0.52, 0.70, 0.95}},
    {Solid::Shape::Ball, {0.45, 0.35, 0.78}, {0.2, 0.2, 0.2}, {0.98, 0.85, 0.42}},
    {Solid::Shape::Ball, {0.5, -0.65, 0.2}, {0.24, 0.24, 0.24}, {0.55, 0.88, 0.58}},
}};

double signedDistance(const Solid& solid, const Vec3d& point) {
  const Vec3d local = point - solid.centre;
  if (solid.shape == Solid::Shape::Ball) return norm(local) - solid.halfSize.x;
  const Vec3d beyond = Vec3d{magnitude(local.x), magnitude(local.y), magnitude(local.z)} - solid.halfSize;
  return norm(Vec3d{greater(beyond.x, 0.0), greater(beyond.y, 0.0), greater(beyond.z, 0.0)}) +
         lesser(greater(beyond.x, greater(beyond.y, beyond.z)), 0.0);
}

// The multiple of `ray` at which it enters the solid.
double entryAlong(const Solid& solid, const Vec3d& origin, const Vec3d& ray) {
  const Vec3d local = origin - solid.centre;
  double entry = 0;
  if (solid.shape == Solid::Shape::Ball) {
    const double discriminant =
        square(dot(local, ray)) - dot(ray, ray) * (dot(local, local) - square(solid.halfSize.x));
    if (discriminant > 0) entry = (-dot(local, ray) - std::sqrt(discriminant)) / dot(ray, ray);
  } else {
    double exit = kNoHit;
    for (int axis = 0; axis < 3; ++axis) {
      const double a = (-solid.halfSize[axis] - local[axis]) / ray[axis];
      const double b = (solid.halfSize[axis] - local[axis]) / ray[axis];
      entry = greater(lesser(a, b), entry);
      exit = lesser(greater(a, b), exit);
    }
    if (entry > exit) return kNoHit;
  }
  return entry > 0 ? entry : kNoHit;
}

struct Hit {
  const Solid* solid = nullptr;
  double along = kNoHit;
};

Hit trace(const Vec3d& origin, const Vec3d& ray) {
  Hit hit;
  for (const Solid& solid : kSolids) {
    const double along = entryAlong(solid, origin, ray);
    if (along < hit.along) hit = {&solid, along};
  }
  return hit;
}

// Smooth noise between -1 and 1.
double valueNoise(const Vec3d& point, uint32_t seed) {
  const Vec3d cell{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
  const Vec3<uint32_t> index = cell.as<int>().as<uint32_t>();
  const auto corner = [&](uint32_t x, uint32_t y, uint32_t z) {
    return mixBits(seed + (index.x + x) * 0x9e3779b1U + (index.y + y) * 0x85ebca77U + (index.z + z) * 0xc2b2ae3dU) *
               0x1p-31 -
           1;
  };
  const auto blend = [](double a, double b, double t) { return a + (b - a) * t * t * (3 - 2 * t); };
  const Vec3d fraction = point - cell;
  const auto line = [&](uint32_t y, uint32_t z) { return blend(corner(0, y, z), corner(1, y, z), fraction.x); };
  const auto sheet = [&](uint32_t z) { return blend(line(0, z), line(1, z), fraction.y); };
  return blend(sheet(0), sheet(1), fraction.z);
}

Vec3d colourAlong(const Vec3d& origin, const Vec3d& ray, uint32_t pattern) {
  const Hit hit = trace(origin, ray);
  if (hit.solid == nullptr) return {0.75, 0.83, 0.92};
  const Vec3d point = origin + ray * hit.along;
  constexpr Mat3d kAskew{{0.36, 0.48, -0.8}, {-0.8, 0.6, 0}, {0.48, 0.64, 0.6}};  // hides the noise's lattice
  double stone = 0.62;
  Vec3d noisePoint = point * 6;
  for (uint32_t octave = 0; octave < 4; ++octave) {
    noisePoint = kAskew * noisePoint;
    stone += 0.19 * valueNoise(noisePoint, mixBits(pattern * 4 + octave));
    noisePoint = noisePoint * 2.1;
  }
  // Lambert's cosine is the derivative of the signed distance towards the sun.
  constexpr Vec3d kSun{0.36, -0.48, 0.8};
  const double sunlight = signedDistance(*hit.solid, point + kSun * 1e-6) * 1e6;
  return hit.solid->tint * (stone * (0.8 + 0.25 * sunlight));
}

}  // namespace

std::vector<Camera> orbit(int views, int width) {
  std::vector<Camera> cameras;
  const double step = radians(lesser(12.0, 360.0 / views));
  for (int i = 0; i < views; ++i) {
    Random random(7, i);
    const SineCosine around = sineCosine((i - (views - 1) / 2.0) * step);
    const double distance = random.uniform(2.7, 3.1);
    const Vec3d centre{distance * around.sine, -distance * around.cosine, random.uniform(1.9, 2.4)};
    const Vec3d forward = Vec3d{random.uniform(-0.2, 0.2), random.uniform(-0.2, 0.2), 0.1} - centre;
    cameras.push_back({Intrinsics::centred(width, width * 3 / 4, 1.1 * width),
                       {frameAlong(forward, cross(forward, Vec3d{0, 0, 1})), centre}});
  }
  return cameras;
}

Image<Rgb> render(const Camera& camera, uint32_t pattern) {
  constexpr std::array<Vec2d, 4> kRotatedGrid{{{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}}};
  Image<Rgb> photo(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
  gpu::forEachTask(photo.height, [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < photo.width; ++x) {
      Vec3d sum{};
      for (const Vec2d& offset : kRotatedGrid) {
        sum += colourAlong(camera.pose.centre, camera.unproject({x + offset.x, y + offset.y}), pattern);
      }
      const auto byte = [](double value) { return static_cast<uint8_t>(clampTo(value * 255 / 4 + 0.5, 0.0, 255.0)); };
      photo.view()(x, y) = {byte(sum.x), byte(sum.y), byte(sum.z)};
    }
  });
  return photo;
}

std::optional<double> depthAt(const Camera& camera, const Vec2d& pixel) {
  const Hit hit = trace(camera.pose.centre, camera.ray(pixel));
  return hit.solid == nullptr ? std::nullopt : std::optional(hit.along);
}

double distanceToSurface(const Vec3d& point) {
  double distance = kNoHit;
  for (const Solid& solid : kSolids) distance = lesser(distance, signedDistance(solid, point));
  return distance;
}

void writeSet(const Path& folder, std::span<const Camera> cameras, const Progress& progress,
              const std::function<Image<Rgb>(const Camera&)>& photograph) {
  const auto writeView = [&](size_t i) {
    writePhoto(folder / fmt::format("visualize/{:08}.jpg", i),
               photograph ? photograph(cameras[i]) : render(cameras[i]));
    writePmvsCamera(folder / fmt::format("txt/{:08}.txt", i), cameras[i]);
  };
  gpu::forEachTask(cameras.size(), writeView, progress);
}

}  // namespace resurface::scene
