#include "densify/depth/enclosed_planes.h"

#include "densify/depth/enclosed_planes_math.h"
#include "densify/depth/plane_proposals.h"
#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

using kernels::CellPlane;
using kernels::CoarseCell;

// A square of 2x2 cells shares one fit, at the first of them that needs a plane.
Vec2<int> cellOfSquare(Vec2<int> member, int k) { return {(member.x & ~1) + k % 2, (member.y & ~1) + k / 2}; }

// The cells that have neither a sure depth nor a plane, and might be part of a bare wall.
class BareCells {
 public:
  BareCells(const Image<CoarseCell>& cells, const Image<CellPlane>& planes)
      : cells_(cells.view()), planes_(planes.view()), distances_(distancesFromBoundary(unmatchedAmong(cells))) {}

  [[nodiscard]] bool holds(Vec2<int> at) const {
    constexpr int kMaxContrast = 60;  // L1 in RGB; a cell with more would have matched, if the plane were right
    const auto [x, y] = at;
    if (x >= cells_.width || y >= cells_.height || distances_.view()(x, y) == 0) return false;
    const Rgba colour = cells_(x, y).colour;
    if (planes_(x, y).deviation > 0 || colour.a != kUsable) return false;
    const int contrast = kernels::colourDistance(cells_.clamped(x - 1, y).colour, cells_.clamped(x + 1, y).colour) +
                         kernels::colourDistance(cells_.clamped(x, y - 1).colour, cells_.clamped(x, y + 1).colour);
    return contrast <= kMaxContrast && !mayBeSky(colour) && scaledLuma(colour) >= 256 * kernels::kBlackLevel;
  }

  [[nodiscard]] std::vector<Vec2<int>> onePerSquare() const {
    std::vector<Vec2<int>> firsts;
    for (int y = 0; y < cells_.height; y += 2) {
      for (int x = 0; x < cells_.width; x += 2) {
        int k = 0;
        while (k < 4 && !holds(cellOfSquare({x, y}, k))) ++k;
        if (k < 4) firsts.push_back(cellOfSquare({x, y}, k));
      }
    }
    return firsts;
  }

  [[nodiscard]] std::vector<int32_t> distancesToAnchors() const {
    return {distances_.pixels.data(), distances_.pixels.data() + distances_.pixels.size()};
  }

 private:
  static Image<uint8_t> unmatchedAmong(const Image<CoarseCell>& cells) {
    constexpr float kMaxAnchorUncertainty = 0.007F;  // of the depth; looser matches are mostly noise on plain surfaces
    Image<uint8_t> isUnmatched(Device::Cpu, cells.width, cells.height);
    std::ranges::transform(std::span(cells.pixels.data(), cells.pixels.size()), isUnmatched.pixels.data(),
                           [](const CoarseCell& cell) -> uint8_t {
                             return cell.deviation < kMaxAnchorUncertainty * cell.inverseDepth ? 0 : 1;
                           });
    return isUnmatched;
  }

  ImageView<const CoarseCell> cells_;
  ImageView<const CellPlane> planes_;
  Image<uint8_t> distances_;
};

// One line of sight through an enclosed plane may be a stray depth; two are believed.
bool isSeenThrough(std::span<const Held<CoarseView>> neighbours, const Vec3f& point) {
  int count = 0;
  return std::ranges::any_of(neighbours, [&](const auto& other) { return other->seesThrough(point) && ++count == 2; });
}

}  // namespace

void addEnclosedPlanes(const CoarseView& own, const Image<CoarseCell>& cells,
                       std::span<const Held<CoarseView>> neighbours, float tolerance, Image<CellPlane>& planes) {
  // The fit's standard deviation grows by this, since anchors on one edge share their errors.
  constexpr float kInflation = 2;
  const Device device = cells.device();
  const BareCells bare(own.cells, planes);
  const std::vector<Vec2<int>> starts = bare.onePerSquare();
  const Buffer<Vec2<int>> startsOnDevice = upload(device, starts);
  const Buffer<int32_t> distances = upload(device, bare.distancesToAnchors());
  Buffer<kernels::EnclosedFit> fits(device, starts.size());
  const auto count = static_cast<int>(starts.size());
  gpu::forEachLane(
      device, count, 1,
      kernels::FitEnclosedPlanes{cells.view(), distances.data(), startsOnDevice.data(), count, tolerance, fits.data()});
  fits = movedTo(Device::Cpu, std::move(fits));

  const int side = cellSideOf(own.camera);
  gpu::forEachOnHost(starts.size(), 1024, [&](size_t i) {
    const auto [fit, variance] = fits.data()[i];
    if (variance == 0 || isSeenThrough(neighbours, own.pointAt(starts[i], fit.z))) return;
    const Vec2f start = kernels::centreOfCell(starts[i], side);
    const kernels::Plane<float> plane =
        kernels::Plane<float>{fit.z, fit.x / static_cast<float>(side), fit.y / static_cast<float>(side)}.movedBy(
            -start.x, -start.y);
    for (int k = 0; k < 4; ++k) {
      const Vec2<int> at = cellOfSquare(starts[i], k);
      if (!bare.holds(at)) continue;
      const CoarseCell& cell = own.cells.view()(at.x, at.y);
      const Vec2f centre = kernels::centreOfCell(at, side);
      const float residual = cell.inverseDepth - plane.movedBy(centre.x, centre.y).inverseDepth;
      if (cell.inverseDepth == 0 || magnitude(residual) <= 2 * (tolerance + cell.deviation))
        planes.view()(at.x, at.y) = {plane, kInflation * tolerance * std::sqrt(variance), true};
    }
  });
}

}  // namespace resurface
