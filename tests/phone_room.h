// A rendered room, and a walk through it as a phone records it: with poses that drift, and coarse, noisy depth. It is
// in metres, with y up. The walls and half of the floor are bare, and a slatted panel is finer than the sensor
// resolves.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"
#include "geometry/model/sensor_depth.h"
#include "gpu/launch/tasks.h"
#include "tests/support.h"

namespace resurface::phone_room {

struct Block {
  Vec3d low, high;
};

inline constexpr Block kWalls{{-1.6, 0, -1.3}, {1.6, 2.4, 1.3}};

// All of it has texture.
inline const std::vector<Block>& furniture() {
  static const std::vector<Block> kBlocks = [] {
    std::vector<Block> blocks{{{1.2, 0, -0.9}, {1.6, 0.9, 0.3}},        // a cupboard
                              {{-0.9, 0.5, 1.28}, {0.7, 1.5, 1.3}},     // a picture
                              {{-0.8, 0.3, -1.3}, {1.0, 1.5, -1.29}}};  // the panel
    for (int slat = 0; slat < 7; ++slat)
      blocks.push_back({{-0.8 + 0.28 * slat, 0.3, -1.3}, {-0.68 + 0.28 * slat, 1.5, -1.25}});
    return blocks;
  }();
  return kBlocks;
}

// The multiples of `ray` at which it enters and leaves a block.
inline Vec2d spanIn(const Block& block, const Vec3d& origin, const Vec3d& ray) {
  Vec2d span{0, INFINITY};
  for (int axis = 0; axis < 3; ++axis) {
    const double a = (block.low[axis] - origin[axis]) / ray[axis];
    const double b = (block.high[axis] - origin[axis]) / ray[axis];
    span = {greater(span.x, lesser(a, b)), lesser(span.y, greater(a, b))};
  }
  return span;
}

struct Hit {
  double depth;
  Vec3d point;
  bool hasTexture;
};

inline Hit hitAt(const Camera& camera, const Vec2d& pixel) {
  const Vec3d ray = camera.pose.rotation.transposed() * homogeneous(camera.intrinsics.normalise(pixel));
  const double toWall = spanIn(kWalls, camera.pose.centre, ray).y;
  double depth = toWall;
  for (const Block& block : furniture()) {
    if (const Vec2d span = spanIn(block, camera.pose.centre, ray); span.x < span.y) depth = lesser(depth, span.x);
  }
  const Vec3d point = camera.pose.centre + ray * depth;
  return {depth, point, depth < toWall || (point.y < 1e-6 && point.x > -0.3)};
}

inline double distanceToSurface(const Vec3d& point) {
  const auto signedDistanceTo = [&](const Block& block) {
    const auto beyond = [&](int axis) {
      return greater(block.low[axis] - point[axis], point[axis] - block.high[axis]);
    };
    return norm(Vec3d{greater(beyond(0), 0.0), greater(beyond(1), 0.0), greater(beyond(2), 0.0)}) +
           lesser(std::max({beyond(0), beyond(1), beyond(2)}), 0.0);
  };
  double distance = -signedDistanceTo(kWalls);
  for (const Block& block : furniture()) distance = lesser(distance, signedDistanceTo(block));
  return magnitude(distance);
}

// Smooth noise between -1 and 1, with cells of size 1.
inline double mottleAt(const Vec3d& point, uint32_t seed) {
  const Vec3d corner{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
  double sum = 0;
  for (int k = 0; k < 8; ++k) {
    const Vec3d node = corner + Vec3i{k % 2, k / 2 % 2, k / 4}.as<double>();
    const Vec3d away = point - node;
    sum += (1 - magnitude(away.x)) * (1 - magnitude(away.y)) * (1 - magnitude(away.z)) *
           Random(seed, static_cast<int>(dot(node, Vec3d{1, 1009, 1009 * 1009}))).uniform(-1, 1);
  }
  return sum;
}

inline Image<Rgb> render(const Camera& camera, uint32_t seed) {
  Image<Rgb> photo(Device::Cpu, camera.intrinsics.width, camera.intrinsics.height);
  Random noise(seed);
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      double grey = noise.uniform(-1.5, 1.5);
      for (const double offset : {-0.25, 0.25}) {
        const Hit hit = hitAt(camera, {x + offset, y + offset});
        grey += hit.hasTexture ? 60 + 30 * mottleAt(hit.point / 0.025, 1) + 25 * mottleAt(hit.point / 0.07, 2) : 95;
      }
      const auto level = static_cast<uint8_t>(grey);
      photo.view()(x, y) = {level, level, level};
    }
  }
  return photo;
}

// A fifth of the photo's size, with 1% of noise in each pixel, and 0.5% that is smooth across the frame.
inline SensorDepth measureDepth(const Camera& camera, uint32_t seed) {
  const Camera sensor{camera.intrinsics.resized(camera.intrinsics.width / 5, camera.intrinsics.height / 5),
                      camera.pose};
  SensorDepth map(Device::Cpu, sensor.intrinsics.width, sensor.intrinsics.height);
  Random noise(seed, 1);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      double depth = 0;
      for (const Vec2d offset : {Vec2d{-0.4, -0.4}, {0.4, -0.4}, {-0.4, 0.4}, {0.4, 0.4}})
        depth += hitAt(sensor, {x + offset.x, y + offset.y}).depth / 4;
      const double error =
          0.01 * gaussian(noise) + 0.01 * mottleAt({3.0 * x / map.width, 3.0 * y / map.width, 0}, seed);
      map.view()(x, y) = {static_cast<float>(depth * (1 + error)), Confidence::High};
    }
  }
  return map;
}

struct Frame {
  Camera truth;
  Pose recorded;
  bool hasPhoto;
};

// Round the middle of the room, looking across it, in steps of `degrees`. Every second frame has a photo.
inline std::vector<Frame> walk(int count, double degrees, int width) {
  std::vector<Frame> frames;
  Random random(7);
  Pose drifting;
  for (int i = 0; i < count; ++i) {
    const auto [sine, cosine] = sineCosine(radians(degrees * i));
    const Vec3d centre{0.7 * sine, 1.3 + 0.1 * sineCosine(0.7 * i).sine, 0.6 * cosine};
    const Vec3d forward{-sine, -0.35, -cosine};
    const Pose pose{frameAlong(forward, cross(forward, {0, 1, 0})), centre};
    // Each step is off by 2 mm along each axis, and the heading drifts by 2 degrees in a full turn.
    const Mat3d heading = fromRotationVector({0, radians(2.0 * degrees * i / 360), 0});
    const Vec3d slip = Vec3d{gaussian(random), gaussian(random), gaussian(random)} * 0.002;
    drifting = {pose.rotation * heading.transposed(),
                i == 0 ? centre : drifting.centre + heading * (centre - frames.back().truth.pose.centre) + slip};
    frames.push_back({{Intrinsics::centred(width, width * 3 / 4, 0.8 * width), pose},
                      {randomRotation(random, radians(0.1)) * drifting.rotation, drifting.centre},
                      i % 2 == 0});
  }
  return frames;
}

inline void writeDepth(const Path& path, const SensorDepth& map) {
  Picture picture{{}, Picture::Depth::Bits16};
  Image<float>& values = picture.channels.emplace_back(Device::Cpu, map.width, map.height);
  for (size_t i = 0; i < map.pixels.size(); ++i) values.pixels.data()[i] = map.pixels.data()[i].depth * 1000 / 65535;
  writePicture(path, picture);
}

// As 3D Scanner App does.
inline void writeCapture(const Path& folder, std::span<const Frame> frames) {
  gpu::forEachTask(frames.size(), [&](size_t i) {
    const auto& [truth, recorded, hasPhoto] = frames[i];
    if (hasPhoto) writePhoto(folder / fmt::format("frame_{:05}.jpg", i), render(truth, i));
    writeDepth(folder / fmt::format("depth_{:05}.png", i), measureDepth(truth, i));
    const Intrinsics& lens = truth.intrinsics;
    const auto& [right, down, forward] = recorded.rotation;
    nlohmann::json json{
        {"intrinsics", {lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1}},
        {"projectionMatrix",
         {2 * lens.fx / lens.width, 0, 0, 0, 0, 2 * lens.fy / lens.height, 0, 0, 0, 0, -1, 0, 0, 0, -1, 0}}};
    for (int row = 0; row < 3; ++row) {
      for (const double value : {right[row], -down[row], -forward[row], recorded.centre[row]})
        json["cameraPoseARFrame"].push_back(value);
    }
    for (const int value : {0, 0, 0, 1}) json["cameraPoseARFrame"].push_back(value);
    writeFile(folder / fmt::format("frame_{:05}.json", i), json.dump());
  });
}

}  // namespace resurface::phone_room
