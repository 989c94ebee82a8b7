#include "densify/depth/plane_proposals.h"

#include "features/filters/canny.h"
#include "features/filters/corners.h"
#include "features/filters/grey.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/solvers/ransac.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// A cell is textureless if the structure tensor's trace is under this, in squared grey levels per cell. A higher limit
// puts planes on surfaces that match well; a lower one lets noise break regions up.
constexpr float kMaxGradientSquared = 6;
constexpr size_t kMinRegionCells = 100;  // a smaller region has few cells away from its boundary
constexpr size_t kMinSupport = 12;       // inliers; fewer may be coplanar by chance
constexpr int kBoundary = 3;             // cells; nearer to the boundary, a depth may have spilled over from an outline
constexpr int kInnerDistance = 8;        // cells; the widest patch reaches no farther

// Weighted least squares for a plane. A model is the inverse depth's gradient over cells, and its value at the origin.
struct PlaneProblem {
  struct Datum {
    Vec3d position;  // a cell's x and y, and 1
    double inverseDepth;
    double variance;
  };
  using Model = Vec3d;
  static constexpr size_t kSampleSize = 3;

  static std::vector<Model> solve(std::span<const Datum> sample) { return {refine({}, sample)}; }

  static Model refine(const Model& /*model*/, std::span<const Datum> inliers) {
    NormalEquations<3> equations;
    for (const Datum& cell : inliers)
      equations.add({cell.position.x, cell.position.y, 1}, cell.inverseDepth, 1 / cell.variance);
    const auto [x, y, z] = equations.solve();
    return {x, y, z};
  }

  // The residual is measured in standard deviations.
  static double squaredError(const Model& model, const Datum& cell) {
    return square(dot(model, cell.position) - cell.inverseDepth) / cell.variance;
  }
};

Image<uint8_t> greyOf(const Image<kernels::CoarseCell>& cells) {
  Image<uint8_t> grey(Device::Cpu, cells.width, cells.height);
  for (size_t i = 0; i < cells.pixels.size(); ++i)
    grey.pixels.data()[i] = (scaledLuma(cells.pixels.data()[i].colour) + 128) / 256;
  return grey;
}

}  // namespace

Image<uint8_t> plainAmong(const Image<kernels::CoarseCell>& cells) {
  const Image<uint8_t> grey = greyOf(cells);
  const Image<float> values = toFloats(grey);
  const StructureTensor tensor = structureTensor(std::span(&values, 1), 0.5);
  Image<uint8_t> weak = edgesAmong(cells);
  for (size_t i = 0; i < cells.pixels.size(); ++i) {
    const bool isPlain = tensor.xx.pixels.data()[i] + tensor.yy.pixels.data()[i] < kMaxGradientSquared;
    weak.pixels.data()[i] = isPlain && weak.pixels.data()[i] == 0 && cells.pixels.data()[i].colour.a == kUsable ? 1 : 0;
  }
  return weak;
}

std::vector<CellRegion> regionsOf(const Image<kernels::CoarseCell>& cells, const Image<uint8_t>& plain,
                                  size_t minCells) {
  const Image<uint8_t> distances = distancesFromBoundary(plain);
  Image<uint8_t> unvisited = plain.copyTo(Device::Cpu);
  std::vector<CellRegion> regions;
  for (int i = 0; i < cells.width * cells.height; ++i) {
    if (unvisited.pixels.data()[i] == 0) continue;
    CellRegion region;
    const auto visit = [&](int x, int y) {
      if (x < 0 || y < 0 || x >= cells.width || y >= cells.height || std::exchange(unvisited.view()(x, y), 0) == 0)
        return;
      region.cells.push_back({x, y});
      region.innerCount += distances.view()(x, y) > kInnerDistance ? 1 : 0;
      if (cells.view()(x, y).inverseDepth == 0) return;
      ++region.agreedCount;
      if (distances.view()(x, y) > greater(kBoundary, cells.view()(x, y).reach)) region.witnesses.push_back({x, y});
    };
    visit(i % cells.width, i / cells.width);
    for (size_t next = 0; next < region.cells.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
      const auto [x, y] = region.cells[next];
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) visit(x + dx, y + dy);
    }
    if (region.cells.size() >= minCells) regions.push_back(std::move(region));
  }
  return regions;
}

Image<uint8_t> distancesFromBoundary(const Image<uint8_t>& region) {
  Image<uint8_t> distances(Device::Cpu, region.width, region.height);
  const ImageView<uint8_t> at = distances.view();
  const int count = region.width * region.height;
  for (int i = 0; i < count; ++i) at.pixels[i] = region.pixels.data()[i] == 0 ? 0 : UINT8_MAX;
  for (const int step : {1, -1}) {
    for (int y = step > 0 ? 0 : region.height - 1; y >= 0 && y < region.height; y += step) {
      uint8_t* row = &at(0, y);
      const uint8_t* before = &at.clamped(0, y - step);
      int last = UINT8_MAX;
      for (int x = step > 0 ? 0 : region.width - 1; x >= 0 && x < region.width; x += step) {
        const int above = std::min({before[greater(x - 1, 0)], before[x], before[lesser(x + 1, region.width - 1)]});
        row[x] = last = lesser<int>(row[x], lesser(above, last) + 1);
      }
    }
  }
  return distances;
}

Image<uint8_t> edgesAmong(const Image<kernels::CoarseCell>& cells) { return cannyEdges(greyOf(cells), {6, 12, 0.8}); }

std::vector<CellRegion> findWeakRegions(const Image<kernels::CoarseCell>& cells, const Image<uint8_t>& plain) {
  Image<uint8_t> weak = greyOf(cells);
  for (size_t i = 0; i < weak.pixels.size(); ++i) {
    uint8_t& value = weak.pixels.data()[i];
    value = value > kernels::kBlackLevel && value < kernels::kWhiteLevel ? plain.pixels.data()[i] : 0;
  }
  return regionsOf(cells, weak, kMinRegionCells);
}

std::vector<PlaneProposal> proposePlanes(const Image<kernels::CoarseCell>& cells, const CellRegion& region,
                                         double tolerance) {
  const size_t preciseCount = std::ranges::count_if(region.cells, [&](const Vec2<int>& at) {
    return cells.view()(at.x, at.y).inverseDepth > 0 && cells.view()(at.x, at.y).deviation < tolerance;
  });
  if (10 * preciseCount > 9 * region.cells.size()) return {};  // stereo has matched nine tenths of it well
  std::vector<PlaneProblem::Datum> agreed;
  for (const auto& [x, y] : region.witnesses) {
    const kernels::CoarseCell& cell = cells.view()(x, y);
    agreed.push_back(
        {{1.0 * x, 1.0 * y, 1}, cell.inverseDepth, kernels::anchorVariance(tolerance, 1.0 * cell.deviation)});
  }
  // A sample bounds RANSAC's time. A plane must explain 15% of it, so that stray depths propose none.
  agreed = evenSample(agreed, 2000);
  const size_t minSupport = std::max(kMinSupport, agreed.size() * 15 / 100);
  std::vector<PlaneProposal> proposals;
  while (agreed.size() >= minSupport) {
    const auto found = Ransac<PlaneProblem>(agreed, {2, 30, 200}).run();
    if (!found || found->inliers.size() < minSupport) break;
    Mat3d moments{};
    for (const uint32_t i : found->inliers) {
      const Vec3d& at = agreed[i].position;
      moments = moments + outer(at, at) * (1.0 / static_cast<double>(found->inliers.size()));
    }
    // Inliers lie within 2 standard deviations, but all within 4 are removed, so that the tails of the noise do not
    // make a second plane.
    std::erase_if(agreed, [&](const auto& cell) { return PlaneProblem::squaredError(found->model, cell) < square(4); });
    // The small diagonal keeps the covariance invertible.
    const Mat3d covariance = moments - outer(moments.z, moments.z) + Mat3d::identity() * 0.01;
    const Vec3f model = found->model.as<float>();
    proposals.push_back({{model.z, model.x, model.y}, {moments.z.x, moments.z.y}, covariance.inverse()});
  }
  return proposals;
}

}  // namespace resurface
