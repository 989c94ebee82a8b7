// The inside of a box whose walls a function paints, as a room, a street or a facade.
#pragma once

#include "geometry/camera/camera.h"
#include "gpu/launch/tasks.h"
#include "gpu/memory/image.h"

namespace resurface {

// Mottling from 0 to 1, with blobs from `size` down to a quarter of it.
inline double mottlingAt(const Vec3d& point, double size) {
  double sum = 0;
  for (const double octave : {1, 2, 4}) {
    const Vec3d at = point * (octave / size) + Vec3d{1000.3, 1000.3, 1000.3};
    for (uint32_t corner = 0; corner < 8; ++corner) {
      uint32_t hash = 0;
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const uint32_t cell = static_cast<uint32_t>(at[axis]) + (corner >> static_cast<uint32_t>(axis) & 1U);
        weight *= 1 - magnitude(at[axis] - cell);
        hash = mixBits(hash + cell);
      }
      sum += weight * (hash % 256) / 255 / 3;
    }
  }
  return sum;
}

// The box reaches from -half to half.
inline std::vector<Image<Rgb>> photographBox(std::span<const Camera> cameras, const Vec3d& half,
                                             const std::function<double(const Vec3d&)>& paint) {
  std::vector<Image<Rgb>> photos(cameras.size());
  gpu::forEachTask(cameras.size(), [&](size_t i) {
    const auto& [lens, pose] = cameras[i];
    photos[i] = Image<Rgb>(Device::Cpu, lens.width, lens.height);
    for (int y = 0; y < lens.height; ++y) {
      for (int x = 0; x < lens.width; ++x) {
        double sum = 0;
        for (const double offset : {-0.25, 0.25}) {
          const Vec3d ray = pose.rotation.transposed() * lens.bearing({x + offset, y + offset}).direction;
          double distance = INFINITY;
          for (int axis = 0; axis < 3; ++axis)
            distance = lesser(distance, (std::copysign(half[axis], ray[axis]) - pose.centre[axis]) / ray[axis]);
          sum += paint(pose.centre + ray * distance);
        }
        const auto grey = static_cast<uint8_t>(clampTo(128 + 250 * (sum - 1), 0.0, 255.0));
        photos[i].view()(x, y) = {grey, grey, grey};
      }
    }
  });
  return photos;
}

}  // namespace resurface
