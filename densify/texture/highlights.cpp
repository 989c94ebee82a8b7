#include "densify/texture/highlights.h"

#include "features/photos/pixel_regions.h"
#include "geometry/model/box.h"
#include "gpu/base/atomic.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kMapSide = 64;
constexpr int kMapCells = kMapSide * kMapSide;
constexpr float kMaxExcess = 60;  // so that a few misplaced edges do not outweigh their cell
// A cell's count lies above these bits of its total, and the sum of its excesses, each plus kMaxExcess, in them.
constexpr unsigned kSumBits = 36;

// Narrows the camera to the image of the box, in square cells.
Pinhole cameraOfCells(Pinhole camera, const Box& bounds) {
  Box image = Box::empty();
  for (int corner = 0; corner < 8; ++corner) {
    const auto side = [&](int axis) { return ((corner >> axis & 1) != 0 ? bounds.high : bounds.low)[axis]; };
    image.include(projectVertex(camera, {side(0), side(1), side(2)}));
  }
  const Box frame{{0, 0, 0}, Vec3i{camera.width, camera.height, 0}.as<float>()};
  const bool isAhead = image.low.z > 0;
  image = isAhead ? Box{frame.nearestTo(image.low), frame.nearestTo(image.high)} : frame;
  const float scale = kMapSide / greater(greater(image.high.x - image.low.x, image.high.y - image.low.y), 1.0F);
  camera.fx *= scale;
  camera.fy *= scale;
  camera.cx = (camera.cx - image.low.x) * scale;
  camera.cy = (camera.cy - image.low.y) * scale;
  return camera;
}

std::vector<uint8_t> strengthsOf(std::span<const uint64_t> totals) {
  constexpr float kMinCount = 0.5F;  // per cell; the mean of fewer faces is drawn towards 0
  std::vector<float> sums(kMapCells);
  std::vector<float> counts(kMapCells);
  for (int i = 0; i < kMapCells; ++i) {
    counts[i] = static_cast<float>(totals[i] >> kSumBits);
    sums[i] = static_cast<float>(totals[i] % (uint64_t{1} << kSumBits)) - kMaxExcess * counts[i];
  }
  sums = boxMeans(std::move(sums), kMapSide, 1);
  counts = boxMeans(std::move(counts), kMapSide, 1);
  std::vector<uint8_t> strengths(kMapCells);
  for (int i = 0; i < kMapCells; ++i) {
    const auto strength = static_cast<uint8_t>(greater(sums[i] / greater(counts[i], kMinCount), 0.0F));
    for (int k = 0; k < 9 && strength > 0; ++k) {
      uint8_t& beside = strengths[clampTo(i / kMapSide + k / 3 - 1, 0, kMapSide - 1) * kMapSide +
                                  clampTo(i % kMapSide + k % 3 - 1, 0, kMapSide - 1)];
      beside = greater(beside, strength);
    }
  }
  return strengths;
}

}  // namespace

HighlightMaps::HighlightMaps(const HostMesh& mesh, std::span<const TextureView> views) : maps_(views.size()) {
  Box bounds = Box::empty();
  for (const Vertex& vertex : mesh.vertices) bounds.include(vertex.position);
  gpu::forEachTask(views.size(), [&](size_t view) {
    maps_[view] = {cameraOfCells(Pinhole::of(views[view].camera), bounds), std::vector<uint64_t>(kMapCells), {}};
  });
}

uint16_t HighlightMaps::add(uint32_t view, const Vec3f& point, float excess) {
  Map& map = maps_[view];
  const Vec3f at = projectVertex(map.camera, point);
  const auto indexOf = [](float position) { return static_cast<int>(clampTo(position, 0.0F, kMapSide - 1.0F)); };
  const int cell = indexOf(at.y) * kMapSide + indexOf(at.x);
  const uint64_t level = roundToInt(clampTo(excess, -kMaxExcess, kMaxExcess) + kMaxExcess);
  gpu::fetchAdd(&map.totals[cell], uint64_t{1} << kSumBits | level);
  return static_cast<uint16_t>(cell);
}

void HighlightMaps::smooth() {
  gpu::forEachTask(maps_.size(), [&](size_t view) { maps_[view].strengths = strengthsOf(maps_[view].totals); });
}

}  // namespace resurface
