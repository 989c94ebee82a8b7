#include "densify/depth/plane_proposals.h"

#include "features/canny.h"
#include "features/corners.h"
#include "features/grey.h"
#include "geometry/linear_solvers.h"
#include "geometry/ransac.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr float kMostGradientSquared = 6;  // grey levels per cell
constexpr size_t kLeastRegionCells = 100;
constexpr size_t kLeastSupport = 12;
constexpr int kRim = 3;  // cells
constexpr int kBlack = 20;
constexpr int kWhite = 245;

// A datum is a cell's x, y and inverse depth, and a model the inverse depth's slopes and its value at the origin.
struct PlaneProblem {
  using Datum = Vec3d;
  using Model = Vec3d;
  static constexpr size_t kSampleSize = 3;

  static std::vector<Model> solve(std::span<const Datum> sample) { return {refine({}, sample)}; }

  static Model refine(const Model& /*model*/, std::span<const Datum> inliers) {
    NormalEquations<3> equations;
    for (const Datum& cell : inliers) equations.add({cell.x, cell.y, 1}, cell.z);
    const auto [x, y, z] = equations.solve();
    return {x, y, z};
  }

  static double squaredError(const Model& model, const Datum& cell) {
    return square(dot(model, Vec3d{cell.x, cell.y, 1}) - cell.z);
  }
};

Image<uint8_t> greyOf(const Image<kernels::CoarseCell>& cells) {
  Image<uint8_t> grey(Device::Cpu, cells.width, cells.height);
  for (size_t i = 0; i < cells.pixels.size(); ++i)
    grey.pixels.data()[i] = (scaledLuma(cells.pixels.data()[i].colour) + 128) / 256;
  return grey;
}

Image<uint8_t> weakCells(const Image<kernels::CoarseCell>& cells) {
  const Image<uint8_t> grey = greyOf(cells);
  const Image<float> values = toFloats(grey);
  const StructureTensor tensor = structureTensor(std::span(&values, 1), 0.5);
  Image<uint8_t> weak = edgesAmong(cells);
  for (size_t i = 0; i < cells.pixels.size(); ++i) {
    const bool isPlain = tensor.xx.pixels.data()[i] + tensor.yy.pixels.data()[i] < kMostGradientSquared &&
                         grey.pixels.data()[i] > kBlack && grey.pixels.data()[i] < kWhite;
    weak.pixels.data()[i] = isPlain && weak.pixels.data()[i] == 0 && cells.pixels.data()[i].colour.a == kUsable ? 1 : 0;
  }
  return weak;
}

bool isAwayFromRim(const Image<uint8_t>& weak, int x, int y) {
  for (int k = 0; k < square(2 * kRim + 1); ++k) {
    if (weak.view().clamped(x + k % (2 * kRim + 1) - kRim, y + k / (2 * kRim + 1) - kRim) == 0) return false;
  }
  return true;
}

}  // namespace

Image<uint8_t> edgesAmong(const Image<kernels::CoarseCell>& cells) { return cannyEdges(greyOf(cells), {6, 12, 0.8}); }

std::vector<CellRegion> findWeakRegions(const Image<kernels::CoarseCell>& cells) {
  const Image<uint8_t> weak = weakCells(cells);
  Image<uint8_t> unvisited = weak.copyTo(Device::Cpu);
  std::vector<CellRegion> regions;
  for (int i = 0; i < cells.width * cells.height; ++i) {
    CellRegion region;
    const auto visit = [&](int x, int y) {
      if (x < 0 || y < 0 || x >= cells.width || y >= cells.height || std::exchange(unvisited.view()(x, y), 0) == 0)
        return;
      region.cells.push_back({x, y});
      if (cells.view()(x, y).inverseDepth == 0) return;
      ++region.agreedCount;
      if (isAwayFromRim(weak, x, y)) region.witnesses.push_back({x, y});
    };
    visit(i % cells.width, i / cells.width);
    for (size_t next = 0; next < region.cells.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
      const auto [x, y] = region.cells[next];
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) visit(x + dx, y + dy);
    }
    if (region.cells.size() >= kLeastRegionCells) regions.push_back(std::move(region));
  }
  return regions;
}

std::vector<PlaneProposal> proposePlanes(const Image<kernels::CoarseCell>& cells, const CellRegion& region,
                                         double tolerance) {
  if (10 * region.agreedCount > 9 * region.cells.size()) return {};  // it was matched well enough
  std::vector<Vec3d> agreed;
  for (const auto& [x, y] : region.witnesses) agreed.push_back({1.0 * x, 1.0 * y, cells.view()(x, y).inverseDepth});

  agreed = evenSample(agreed, 2000);
  const size_t leastSupport = std::max(kLeastSupport, agreed.size() * 15 / 100);
  std::vector<PlaneProposal> proposals;
  while (agreed.size() >= leastSupport) {
    const auto found = Ransac<PlaneProblem>(agreed, {tolerance, 30, 200}).run();
    if (!found || found->inliers.size() < leastSupport) break;
    Mat3d moments{};
    for (const uint32_t i : found->inliers) {
      const Vec3d at{agreed[i].x, agreed[i].y, 1};
      moments = moments + outer(at, at) * (1.0 / static_cast<double>(found->inliers.size()));
      agreed[i].z = 0;
    }
    std::erase_if(agreed, [](const Vec3d& cell) { return cell.z == 0; });
    const Mat3d covariance = moments - outer(moments.z, moments.z) + Mat3d::identity() * 0.01;
    const Vec3f model = found->model.as<float>();
    proposals.push_back({{model.z, model.x, model.y}, {moments.z.x, moments.z.y}, covariance.inverse()});
  }
  return proposals;
}

}  // namespace resurface
