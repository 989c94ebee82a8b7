#include "densify/depth/backdrop.h"

#include <algorithm>

#include "densify/depth/backdrop_math.h"
#include "densify/depth/plane_proposals.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

using Cells = Image<kernels::CoarseCell>;

bool leavesFrame(const Cells& cells, const CellRegion& region) {
  return std::ranges::any_of(region.cells, [&](const Vec2<int>& at) {
    // Undistortion leaves an unusable margin, whose edge keeps two more cells from counting as plain.
    constexpr int kReach = 3;
    return std::ranges::any_of(
        std::array<Vec2<int>, 4>{{{kReach, 0}, {-kReach, 0}, {0, kReach}, {0, -kReach}}}, [&](const Vec2<int>& step) {
          const auto [x, y] = at + step;
          return x < 0 || y < 0 || x >= cells.width || y >= cells.height || cells.view()(x, y).colour.a == kNotNeeded;
        });
  });
}

Rgba meanColourOf(const Cells& cells, const CellRegion& region) {
  Vec3d sum{};
  for (const auto& [x, y] : region.cells) {
    const Rgba colour = cells.view()(x, y).colour;
    sum += Vec3i{colour.r, colour.g, colour.b}.as<double>();
  }
  const Vec3<uint8_t> mean = (sum / static_cast<double>(region.cells.size()) + Vec3d{0.5, 0.5, 0.5}).as<uint8_t>();
  return {mean.x, mean.y, mean.z, kUsable};
}

// Sky, or a studio's white or black. A plain region between these is more often a wall.
bool isBackdropColour(Rgba colour) { return mayBeSky(colour) || colour.g > 190 || colour.r + colour.g + colour.b < 60; }

// The background is the wide regions that leave the frame, and others of their colour, as between branches or legs.
std::vector<CellRegion> backgroundRegions(const Cells& cells, const Image<uint8_t>& plain,
                                          const Image<kernels::CellPlane>& planes) {
  // Even small regions count, since the background also shows through narrow gaps in the subject.
  constexpr size_t kMinCells = 4;
  // This is an L1 distance in RGB. If it is higher, plain parts of the subject pass for background.
  constexpr int kSameColour = 12;
  std::vector<CellRegion> regions = regionsOf(cells, plain, kMinCells);
  const auto shareOnPlanes = [&](const CellRegion& region, bool isEnclosed) {
    const auto count = std::ranges::count_if(region.cells, [&](const Vec2<int>& at) {
      return planes.view()(at.x, at.y).deviation > 0 && planes.view()(at.x, at.y).isEnclosed == isEnclosed;
    });
    return static_cast<double>(count) / static_cast<double>(region.cells.size());
  };
  // A region is a real surface if over 2% of it has reliable depths, or over 10% of it lies on its own planes.
  std::erase_if(regions, [&](const CellRegion& region) {
    return 50 * region.witnesses.size() > region.cells.size() || shareOnPlanes(region, false) > 0.1;
  });
  std::vector<Rgba> colours;
  for (const CellRegion& region : regions) {
    // The inner cells must cover 1% of the image, since a narrow region is more likely a margin or a gap in a pattern.
    // Up to 40% of a region may have depths, which spill over from the subject's outline.
    const bool isWide = 100 * region.innerCount > cells.pixels.size();
    if (!isWide || 5 * region.agreedCount >= 2 * region.cells.size() || !leavesFrame(cells, region)) continue;
    // A backdrop surrounds the subject, whereas its own edges enclose much of a wall.
    const Rgba colour = meanColourOf(cells, region);
    if (isBackdropColour(colour) && shareOnPlanes(region, true) < 0.2) colours.push_back(colour);
  }
  std::erase_if(regions, [&](const CellRegion& region) {
    return std::ranges::none_of(colours, [own = meanColourOf(cells, region)](Rgba colour) {
      return kernels::colourDistance(own, colour) < kSameColour;
    });
  });
  return regions;
}

// Returns the index of the nearest background cell for each cell, or -1 if none is near, by breadth-first search.
Image<int32_t> nearestCellsOf(const Cells& cells, std::span<const CellRegion> regions) {
  Image<int32_t> nearest(Device::Cpu, cells.width, cells.height);
  nearest.pixels.fillBytes(-1);
  std::vector<Vec2<int>> frontier;
  for (const CellRegion& region : regions) frontier.insert(frontier.end(), region.cells.begin(), region.cells.end());
  for (const auto& [x, y] : frontier) nearest.view()(x, y) = y * cells.width + x;
  for (int step = 0; step < kernels::ClearBackground::kReach; ++step) {
    for (const Vec2<int>& from : std::exchange(frontier, {})) {
      for (int k = 0; k < 9; ++k) {
        const Vec2<int> to{clampTo(from.x + k % 3 - 1, 0, cells.width - 1),
                           clampTo(from.y + k / 3 - 1, 0, cells.height - 1)};
        if (nearest.view()(to.x, to.y) >= 0) continue;
        nearest.view()(to.x, to.y) = nearest.view()(from.x, from.y);
        frontier.push_back(to);
      }
    }
  }
  return nearest;
}

}  // namespace

void clearBackground(const CoarseView& own, const Image<uint8_t>& plain, const Image<kernels::CellPlane>& planes,
                     const Image<Rgba>& colour, Image<DepthPixel>& map) {
  const std::vector<CellRegion> regions = backgroundRegions(own.cells, plain, planes);
  if (regions.empty()) return;
  const Device device = map.device();
  const Image<int32_t> nearest = movedTo(device, nearestCellsOf(own.cells, regions));
  const Cells cells = own.cells.copyTo(device);
  gpu::forEachPixel(
      device, map.width, map.height,
      kernels::ClearBackground{colour.view(), cellSideOf(own.camera), cells.view(), nearest.view(), map.view()});
}

}  // namespace resurface
