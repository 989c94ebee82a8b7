#include "densify/raster/ground_filter.h"

#include "densify/raster/inpainting.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

std::span<float> cellsOf(Image<float>& image) { return {image.pixels.data(), image.pixels.size()}; }

// Gives each cell the least of itself and the eight that lie `step` away.
void takeMinOfNine(Image<float>& values, int step, Image<float>& scratch) {
  const int width = values.width;
  for (int y = 0; y < values.height; ++y) {
    const float* own = &values.view()(0, y);
    const float* above = &values.view().clamped(0, y - step);
    const float* below = &values.view().clamped(0, y + step);
    float* minimum = &scratch.view()(0, y);
    for (int x = 0; x < width; ++x) minimum[x] = lesser(own[x], lesser(above[x], below[x]));
  }
  for (int y = 0; y < values.height; ++y) {
    const float* own = &scratch.view()(0, y);
    float* minimum = &values.view()(0, y);
    const int shift = lesser(step, width);
    for (int x = 0; x < shift; ++x) minimum[x] = lesser(own[x], own[0]);
    for (int x = shift; x < width; ++x) minimum[x] = lesser(own[x], own[x - shift]);
    for (int x = 0; x < width - shift; ++x) minimum[x] = lesser(minimum[x], own[x + shift]);
    for (int x = width - shift; x < width; ++x) minimum[x] = lesser(minimum[x], own[width - 1]);
  }
}

// The erosion of sign * heights by a square. Gaps count for nothing, and stay. Each pass triples the square.
Image<float> eroded(const Image<float>& heights, float sign, int radius) {
  Image<float> values = heights.copyTo(Device::Cpu);
  for (float& value : cellsOf(values)) value = std::isnan(value) ? INFINITY : sign * value;
  Image<float> scratch(Device::Cpu, values.width, values.height);
  for (int reached = 0; reached < radius;) {
    const int step = lesser(2 * reached + 1, radius - reached);
    takeMinOfNine(values, step, scratch);
    reached += step;
  }
  for (size_t i = 0; i < values.pixels.size(); ++i) {
    if (std::isnan(heights.pixels.data()[i])) values.pixels.data()[i] = NAN;
  }
  return values;
}

Image<float> opened(const Image<float>& heights, int radius) {
  Image<float> values = eroded(eroded(heights, 1, radius), -1, radius);
  for (float& value : cellsOf(values)) value = -value;
  return values;
}

// Drops the small patches that gaps or steps part from the rest. One that lay too low, as wrong matches often do, would
// make all the ground round it look like an object.
Image<float> withoutSpeckles(const Image<float>& surface, float largestStep) {
  constexpr size_t kMinCells = 400;
  Image<float> heights = surface.copyTo(Device::Cpu);
  const ImageView<const float> given = surface.view();
  Image<uint8_t> isReached = filledImage<uint8_t>(given.width, given.height, 0);
  std::vector<std::vector<Vec2<int>>> small;
  size_t largest = 0;
  for (int i = 0; i < given.width * given.height; ++i) {
    if (std::isnan(given.pixels[i]) || std::exchange(isReached.pixels.data()[i], 1) != 0) continue;
    std::vector<Vec2<int>> patch{{i % given.width, i / given.width}};
    for (size_t next = 0; next < patch.size(); ++next) {
      const Vec2<int> from = patch[next];
      for (const Vec2<int> step : {Vec2<int>{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const auto [x, y] = from + step;
        if (magnitude(given.clamped(x, y) - given(from.x, from.y)) <= largestStep &&
            std::exchange(isReached.view().clamped(x, y), 1) == 0)
          patch.push_back({x, y});
      }
    }
    largest = greater(largest, patch.size());
    if (patch.size() < kMinCells) small.push_back(std::move(patch));
  }
  for (const std::vector<Vec2<int>>& patch : small) {
    if (10 * patch.size() >= largest) continue;
    for (const auto& [x, y] : patch) heights.view()(x, y) = NAN;
  }
  return heights;
}

// Returns 0 for the cells of objects, and 1 for the others.
Image<float> groundMaskOf(const Image<float>& heights, double cell, const GroundOptions& options) {
  constexpr size_t kAtOnce = 8;  // bounds the memory
  const double widest = lesser<double>(options.widestObject / (2 * cell), greater(heights.width, heights.height));
  // Growing by a tenth, a step lowers a ridge less than the threshold, unless that is steeper than 45 degrees.
  std::vector<int> radii{1};
  while (radii.back() < widest) radii.push_back(radii.back() + greater(radii.back() / 10, 1));
  Image<float> mask = filledImage(heights.width, heights.height, 1.0F);
  Image<float> before = heights.copyTo(Device::Cpu);
  for (size_t first = 0; first < radii.size(); first += kAtOnce) {
    std::vector<Image<float>> openings(lesser(kAtOnce, radii.size() - first));
    gpu::forEachTask(openings.size(), [&](size_t k) { openings[k] = opened(heights, radii[first + k]); });
    for (size_t k = 0; k < openings.size(); ++k) {
      const auto maximum = static_cast<float>(greater(options.slope * radii[first + k] * cell, options.tolerance));
      for (size_t i = 0; i < mask.pixels.size(); ++i) {
        if (before.pixels.data()[i] - openings[k].pixels.data()[i] > maximum) mask.pixels.data()[i] = 0;
      }
      before = std::move(openings[k]);
    }
  }
  if (options.shrubWidth == 0) return mask;
  const Image<float> shorn = opened(heights, static_cast<int>(clampTo(options.shrubWidth / (2 * cell), 1.0, 1e5)));
  for (size_t i = 0; i < mask.pixels.size(); ++i) {
    if (heights.pixels.data()[i] - shorn.pixels.data()[i] > options.tolerance) mask.pixels.data()[i] = 0;
  }
  return mask;
}

}  // namespace

Terrain::Terrain(const HeightGrid& surface, const GroundOptions& options) {
  const double cell = surface.grid.pixel;
  Image<float> heights = withoutSpeckles(surface.heights, static_cast<float>(cell + options.tolerance));
  // A surface from photos rounds off the foot of a wall, so the cells beside an object go with it.
  isBare_ = eroded(groundMaskOf(heights, cell, options), 1, 1);
  for (size_t i = 0; i < heights.pixels.size(); ++i) {
    if (std::isnan(heights.pixels.data()[i])) isBare_.pixels.data()[i] = 0;
    if (isBare_.pixels.data()[i] == 0) heights.pixels.data()[i] = NAN;
  }
  ground_ = {surface.grid, inpainted(heights)};
  tolerances_ = Image<float>(Device::Cpu, heights.width, heights.height);
  const ImageView<const float> ground = ground_.heights.constView();
  for (int y = 0; y < ground.height; ++y) {
    for (int x = 0; x < ground.width; ++x) {
      // On a slope, a cell's height says less about its points.
      const Vec2f rise{ground.clamped(x + 1, y) - ground.clamped(x - 1, y),
                       ground.clamped(x, y + 1) - ground.clamped(x, y - 1)};
      tolerances_.view()(x, y) = static_cast<float>(options.tolerance) + norm(rise) / 2;
    }
  }
}

bool Terrain::isGround(const Vec3d& point) const {
  const Vec2f at = ground_.grid.pixelAt(planOf(point));
  return magnitude(point.z - interpolated(ground_.heights, at)) <= interpolated(tolerances_, at);
}

bool Terrain::isFarBelow(const Vec3d& point) const {
  constexpr double kTolerances = 3;
  const Vec2f at = ground_.grid.pixelAt(planOf(point));
  return interpolated(ground_.heights, at) - point.z > kTolerances * interpolated(tolerances_, at);
}

void Terrain::strip(const RasterGrid& grid, Image<float>& heights) const {
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      float& height = heights.view()(x, y);
      if (std::isnan(height)) continue;
      // Bare cells keep their fine relief, which fades out towards an object so that it leaves no boundary.
      const Vec2f at = ground_.grid.pixelAt(grid.centreOf(x, y));
      const float ground = interpolated(ground_.heights, at);
      const float kept = clampTo(2 - 2 * magnitude(height - ground) / interpolated(tolerances_, at), 0.0F, 1.0F);
      height = ground + interpolated(isBare_, at) * kept * (height - ground);
    }
  }
}

HeightGrid lowestSurfaceOf(std::span<const Vec3d> points, const RasterGrid& grid, double tolerance) {
  const auto cellIn = [&grid](auto& image, const Vec3d& point) -> auto& {
    const Vec2f at = grid.pixelAt(planOf(point));
    return image.view().clamped(roundToInt(at.x), roundToInt(at.y));
  };
  Image<float> lowest = filledImage(grid.width, grid.height, NAN);
  for (const Vec3d& point : points) {
    if (float& height = cellIn(lowest, point); !(height <= point.z)) height = static_cast<float>(point.z);
  }
  Image<Vec2f> risesAndCounts = filledImage(grid.width, grid.height, Vec2f{});
  for (const Vec3d& point : points) {
    const double rise = point.z - cellIn(lowest, point);
    if (Vec2f& sums = cellIn(risesAndCounts, point); rise <= tolerance) sums = sums + Vec2d{rise, 1}.as<float>();
  }
  for (size_t i = 0; i < lowest.pixels.size(); ++i) {
    const auto [rises, count] = risesAndCounts.pixels.data()[i];
    lowest.pixels.data()[i] += rises / greater(count, 1.0F);
  }
  return {grid, std::move(lowest)};
}

}  // namespace resurface
