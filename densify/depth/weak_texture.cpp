#include "densify/depth/weak_texture.h"

#include "densify/depth/backdrop.h"
#include "densify/depth/enclosed_planes.h"
#include "densify/depth/plane_proposals.h"
#include "densify/labelling/pixel_labelling.h"
#include "geometry/statistics.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr size_t kMaxPlanes = 48;        // each is tested against the neighbours
constexpr double kMaxExtrapolation = 8;  // Mahalanobis distance; farther out, a plane's error of tilt grows too large

// The MRF's data costs. A plane that nothing contradicts costs at most kNoPlaneCost, so it spreads. A contradiction
// costs several times what a cell can gain, so a few of them stop it. Outside its region, a plane is forbidden.
constexpr uint16_t kNoPlaneCost = 4;
constexpr uint16_t kContradictionCost = 30;
constexpr uint16_t kForbiddenCost = 1000;
// The Potts weight between two cells. A lower one lets labels speckle; a higher one carries planes over contradictions.
constexpr int32_t kPottsWeight = 10;

// A node of the MRF is a square of 2x2 cells, which makes its cuts four times as quick.
class PlaneChoice {
 public:
  PlaneChoice(const CoarseView& own, const Image<uint8_t>& plain, std::span<const Held<CoarseView>> neighbours,
              float tolerance)
      : own_(own),
        neighbours_(neighbours),
        grid_(gridFor(Image<uint8_t>(Device::Cpu, (plain.width + 1) / 2, (plain.height + 1) / 2))),
        dataCosts_(grid_.nodeCount(), 4 * kNoPlaneCost),
        tolerance_(tolerance) {
    std::vector<CellRegion> regions = findWeakRegions(own.cells, plain);
    std::ranges::stable_sort(regions, std::greater{}, [](const CellRegion& region) { return region.cells.size(); });
    for (const CellRegion& region : regions) {
      if (planes_.size() == kMaxPlanes) break;
      size_t label = 0;
      for (const PlaneProposal& proposal : proposePlanes(own.cells, region, tolerance_)) {
        if (planes_.size() < kMaxPlanes) addPlane(proposal, region, ++label);
      }
    }
  }

  // The result is on the host.
  [[nodiscard]] Image<kernels::CellPlane> choose() const {
    constexpr float kDeviation = 0.2F;  // pixels of disparity; small, so that fusion keeps these depths
    Image<kernels::CellPlane> chosen(own_.cells.width, own_.cells.height,
                                     Buffer<kernels::CellPlane>::zeros(Device::Cpu, own_.cells.pixels.size()));
    if (planes_.empty()) return chosen;
    const auto labelCount = static_cast<int>(dataCosts_.size() / grid_.nodeCount());
    Labelling labelling;
    minimiseEnergy(grid_,
                   {labelCount,
                    upload(Device::Cpu, dataCosts_),
                    upload(Device::Cpu, smoothnessWeights()),
                    truncatedDistances(labelCount, 1, 1),
                    {}},
                   {.incremental = false, .mostCycles = 1}, labelling);
    for (const auto& [cell, label, plane] : offers_) {
      if (labelling.labels.data()[nodeOf(cell)] == label)
        chosen.view()(cell.x, cell.y) = {planes_[plane], kDeviation * tolerance_, false};
    }
    return chosen;
  }

 private:
  // A plane that a cell may take.
  struct Offer {
    Vec2<int> cell;
    uint16_t label, plane;
  };

  [[nodiscard]] uint32_t nodeOf(Vec2<int> cell) const { return grid_.view<4>().nodeAt({cell.x / 2, cell.y / 2, 0}); }

  // Only the cells of its region may take a plane. Regions lie apart, so they share labels, and so graph cuts.
  void addPlane(const PlaneProposal& proposal, const CellRegion& region, size_t label) {
    const size_t first = label * grid_.nodeCount();
    dataCosts_.resize(greater(dataCosts_.size(), first + grid_.nodeCount()), kForbiddenCost);
    std::vector<bool> isWitness(own_.cells.pixels.size());
    for (const auto& [x, y] : region.witnesses) isWitness[y * own_.cells.width + x] = true;
    for (const Vec2<int>& cell : region.cells) {
      const float inverseDepth = proposal.inverseDepthAt(cell);
      const double extrapolation = proposal.reachAt(cell) / kMaxExtrapolation;
      if (!(inverseDepth > 0) || extrapolation > 1) continue;
      const kernels::CoarseCell& matched = own_.cells.view()(cell.x, cell.y);
      // A patch that reaches the boundary may have taken its depth from beyond.
      const float agreed = isWitness[cell.y * own_.cells.width + cell.x] ? matched.inverseDepth : 0;
      const Vec3f point = own_.pointAt(cell, inverseDepth);
      const bool isContradicted =
          agreed > 0 ? magnitude(agreed - inverseDepth) > 2 * (tolerance_ + matched.deviation)
                     : std::ranges::any_of(neighbours_, [&](const auto& other) { return other->seesThrough(point); });
      offers_.push_back({cell, static_cast<uint16_t>(label), static_cast<uint16_t>(planes_.size())});
      // The square's other cells go without a plane, until they are offered this label too.
      uint16_t& cost = dataCosts_[first + nodeOf(cell)];
      cost = (cost == kForbiddenCost ? 4 * kNoPlaneCost : cost) - kNoPlaneCost +
             (isContradicted ? kContradictionCost : (agreed > 0 ? 0 : 1 + static_cast<int>(3 * extrapolation)));
    }
    const auto side = static_cast<float>(cellSideOf(own_.camera));
    const kernels::Plane<float> overPixels{proposal.plane.inverseDepth, proposal.plane.gradientX / side,
                                           proposal.plane.gradientY / side};
    planes_.push_back(overPixels.movedBy((1 - side) / 2, (1 - side) / 2));
  }

  // Label changes cost only within regions, so that a plane may run right up to a region's edge.
  [[nodiscard]] std::vector<int32_t> smoothnessWeights() const {
    std::vector<bool> hasCandidate(grid_.nodeCount());
    for (size_t i = grid_.nodeCount(); i < dataCosts_.size(); ++i) {
      if (dataCosts_[i] != kForbiddenCost) hasCandidate[i % grid_.nodeCount()] = true;
    }
    std::vector<int32_t> weights(grid_.edgeCount());
    for (uint32_t node = 0; node < grid_.nodeCount(); ++node) {
      grid_.view<4>().forEachArc(node, [&](const kernels::Arc& arc) {
        weights[arc.edge] = hasCandidate[node] && hasCandidate[arc.head] ? 2 * kPottsWeight : 0;
      });
    }
    return weights;
  }

  const CoarseView& own_;
  std::span<const Held<CoarseView>> neighbours_;
  Lattice grid_;
  std::vector<uint16_t> dataCosts_;  // per label and node
  std::vector<Offer> offers_;
  float tolerance_;  // a pixel of disparity, in inverse depth
  std::vector<kernels::Plane<float>> planes_;
};

// Returns a pixel of disparity, in inverse depth.
float toleranceOf(const CoarseView& own, std::span<const Held<CoarseView>> neighbours) {
  std::vector<float> baselines;
  for (const Held<CoarseView>& other : neighbours) baselines.push_back(norm(other->camera.centre - own.camera.centre));
  return 1 / (median(baselines) * own.camera.fx);
}

}  // namespace

CoarseView coarseViewOf(const Image<Rgba>& colour, const SightMap& agreed, const Image<DepthPixel>& map) {
  const int side = cellSideOf(agreed.camera);
  Image<kernels::CoarseCell> cells(colour.device(), colour.width / side, colour.height / side);
  gpu::forEachPixel(cells.device(), cells.width, cells.height,
                    kernels::SummariseCells{colour.view(), agreed.depth.view(), map.view(), side, cells.view()});
  return {agreed.camera, movedTo(Device::Cpu, std::move(cells))};
}

TextureMap classifyTexture(const Image<Rgba>& colour) {
  SightMap nothingAgreed{{},
                         {colour.width, colour.height, Buffer<float>::zeros(colour.device(), colour.pixels.size())}};
  nothingAgreed.camera.width = colour.width;
  nothingAgreed.camera.height = colour.height;
  const CoarseView coarse = coarseViewOf(colour, nothingAgreed);
  TextureMap map{cellSideOf(coarse.camera), {Device::Cpu, coarse.cells.width, coarse.cells.height}};
  std::ranges::transform(edgesAmong(coarse.cells).pixels.download(), map.cells.pixels.data(),
                         [](uint8_t edge) { return edge != 0 ? TextureClass::Edge : TextureClass::Other; });
  for (const CellRegion& region : findWeakRegions(coarse.cells, plainAmong(coarse.cells))) {
    for (const auto& [x, y] : region.cells) map.cells.view()(x, y) = TextureClass::Weak;
  }
  return map;
}

void fillWeakTexture(const CoarseView& own, std::span<const Held<CoarseView>> neighbours, const Image<Rgba>& colour,
                     const SightMap& agreed, Image<DepthPixel>& map) {
  const Device device = map.device();
  const float tolerance = toleranceOf(own, neighbours);
  const Image<uint8_t> plain = plainAmong(own.cells);
  Image<kernels::CellPlane> planes = PlaneChoice(own, plain, neighbours, tolerance).choose();
  const Image<kernels::CoarseCell> cells = own.cells.copyTo(device);
  addEnclosedPlanes(own, cells, neighbours, tolerance, planes);
  const Image<kernels::CellPlane> planesOnDevice = planes.copyTo(device);
  gpu::forEachPixel(device, map.width, map.height,
                    kernels::ApplyPlanes{own.camera, colour.view(), agreed.depth.view(), cellSideOf(own.camera),
                                         cells.view(), planesOnDevice.view(), 2 * tolerance, map.view()});
  clearBackground(own, plain, planes, colour, map);
}

}  // namespace resurface
