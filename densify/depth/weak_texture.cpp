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
// The Potts weight. A lower one lets labels speckle; a higher one carries planes over contradictions.
constexpr int32_t kPottsWeight = 10;

Vec3f pointAt(const Pinhole& camera, Vec2<int> cell, float inverseDepth) {
  const Vec2f pixel = kernels::centreOfCell(cell, cellSideOf(camera));
  return camera.centre + camera.rotation.transposed() * camera.localRay(pixel.x, pixel.y) / inverseDepth;
}

// Returns whether the point violates the view's free space: an agreed depth lies behind it by two standard deviations
// and 3%, which allows for the depths' spread within a cell.
bool seesThrough(const CoarseView& view, const Vec3f& point) {
  const int side = cellSideOf(view.camera);
  const Vec3f local = view.camera.toCamera(point);
  const auto seen = view.camera.nearestPixel<gpu::OneLane>(local);
  const kernels::CoarseCell& cell =
      view.cells.view().clamped(static_cast<int>(seen.x) / side, static_cast<int>(seen.y) / side);
  return seen.inside && cell.inverseDepth > 0 && (cell.inverseDepth + 2 * cell.deviation) * local.z < 0.97F;
}

class PlaneChoice {
 public:
  PlaneChoice(const CoarseView& own, std::span<const Held<CoarseView>> neighbours, float tolerance)
      : own_(own),
        neighbours_(neighbours),
        grid_(gridFor(own.cells)),
        dataCosts_(grid_.nodeCount(), kNoPlaneCost),
        tolerance_(tolerance) {
    std::vector<CellRegion> regions = findWeakRegions(own.cells);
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
    for (size_t node = 0; node < grid_.nodeCount(); ++node) {
      uint16_t& label = labelling.labels.data()[node];
      label = label == 0 ? 0 : planeNumbers_[label * grid_.nodeCount() + node];
    }
    const Image<uint16_t> numbers = labelsAsImage(grid_, labelling.labels);
    for (size_t i = 0; i < numbers.pixels.size(); ++i) {
      if (const uint16_t number = numbers.pixels.data()[i])
        chosen.pixels.data()[i] = {planes_[number - 1], kDeviation * tolerance_, false};
    }
    return chosen;
  }

 private:
  // Only the cells of its region may take a plane. Regions lie apart, so they share labels, and so graph cuts.
  void addPlane(const PlaneProposal& proposal, const CellRegion& region, size_t label) {
    const size_t first = label * grid_.nodeCount();
    dataCosts_.resize(greater(dataCosts_.size(), first + grid_.nodeCount()), kForbiddenCost);
    planeNumbers_.resize(dataCosts_.size());
    std::vector<bool> isWitness(grid_.nodeCount());
    for (const auto& [x, y] : region.witnesses) isWitness[grid_.view<4>().nodeAt({x, y, 0})] = true;
    for (const Vec2<int>& cell : region.cells) {
      const float inverseDepth = proposal.inverseDepthAt(cell);
      const double extrapolation = proposal.reachAt(cell) / kMaxExtrapolation;
      if (!(inverseDepth > 0) || extrapolation > 1) continue;
      const uint32_t node = grid_.view<4>().nodeAt({cell.x, cell.y, 0});
      const kernels::CoarseCell& matched = own_.cells.view()(cell.x, cell.y);
      // A patch that reaches the boundary may have taken its depth from beyond.
      const float agreed = isWitness[node] ? matched.inverseDepth : 0;
      const Vec3f point = pointAt(own_.camera, cell, inverseDepth);
      const bool isContradicted =
          agreed > 0 ? magnitude(agreed - inverseDepth) > 2 * (tolerance_ + matched.deviation)
                     : std::ranges::any_of(neighbours_, [&](const auto& other) { return seesThrough(*other, point); });
      planeNumbers_[first + node] = planes_.size() + 1;
      dataCosts_[first + node] =
          isContradicted ? kContradictionCost : (agreed > 0 ? 0 : 1 + static_cast<int>(3 * extrapolation));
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
        weights[arc.edge] = hasCandidate[node] && hasCandidate[arc.head] ? kPottsWeight : 0;
      });
    }
    return weights;
  }

  const CoarseView& own_;
  std::span<const Held<CoarseView>> neighbours_;
  Lattice grid_;
  std::vector<uint16_t> dataCosts_;     // per label and cell
  std::vector<uint16_t> planeNumbers_;  // likewise: from 1, or 0 for none
  float tolerance_;                     // a pixel of disparity, in inverse depth
  std::vector<kernels::Plane<float>> planes_;
};

// Returns a pixel of disparity, in inverse depth.
float toleranceOf(const CoarseView& own, std::span<const Held<CoarseView>> neighbours) {
  std::vector<float> baselines;
  for (const Held<CoarseView>& other : neighbours) baselines.push_back(norm(other->camera.centre - own.camera.centre));
  return 1 / (median(baselines) * own.camera.fx);
}

// One line of sight through an enclosed plane may be a stray depth; two are believed.
void dropPlanesSeenThrough(const Pinhole& camera, std::span<const Held<CoarseView>> neighbours,
                           ImageView<kernels::CellPlane> planes) {
  for (int i = 0; i < planes.width * planes.height; ++i) {
    if (!planes.pixels[i].isEnclosed) continue;
    const Vec2<int> cell{i % planes.width, i / planes.width};
    const Vec2f pixel = kernels::centreOfCell(cell, cellSideOf(camera));
    const Vec3f point = pointAt(camera, cell, planes.pixels[i].plane.movedBy(pixel.x, pixel.y).inverseDepth);
    if (std::ranges::count_if(neighbours, [&](const auto& other) { return seesThrough(*other, point); }) > 1)
      planes.pixels[i] = {};
  }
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
  for (const CellRegion& region : findWeakRegions(coarse.cells)) {
    for (const auto& [x, y] : region.cells) map.cells.view()(x, y) = TextureClass::Weak;
  }
  return map;
}

void fillWeakTexture(const CoarseView& own, std::span<const Held<CoarseView>> neighbours, const Image<Rgba>& colour,
                     const SightMap& agreed, Image<DepthPixel>& map) {
  const Device device = map.device();
  const float tolerance = toleranceOf(own, neighbours);
  Image<kernels::CellPlane> planes = PlaneChoice(own, neighbours, tolerance).choose();
  addEnclosedPlanes(own, tolerance, planes);
  dropPlanesSeenThrough(own.camera, neighbours, planes.view());
  const Image<kernels::CoarseCell> cells = own.cells.copyTo(device);
  const Image<kernels::CellPlane> planesOnDevice = planes.copyTo(device);
  gpu::forEachPixel(device, map.width, map.height,
                    kernels::ApplyPlanes{own.camera, colour.view(), agreed.depth.view(), cellSideOf(own.camera),
                                         cells.view(), planesOnDevice.view(), 2 * tolerance, map.view()});
  clearBackground(own, planes, colour, map);
}

}  // namespace resurface
