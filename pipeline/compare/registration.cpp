#include "pipeline/compare/registration.h"

#include "geometry/frame/mean_over.h"
#include "geometry/registration/point_to_plane.h"
#include "geometry/registration/sampling.h"
#include "geometry/registration/similarity_ransac.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kCoarseCells = 2000;
constexpr double kDescribedCells = 5;  // the radius of a descriptor
// The larger surface may have up to 2^kDoublings times the area of the smaller.
constexpr int kDoublings = 4;
// The factor by which the scale may differ from the one that a pair of thinned clouds stands for.
constexpr double kScaleRange = 1.3;

// A surface as the means of its points in the cells of a grid.
struct ThinnedCloud {
  double cell;
  std::vector<OrientedPoint> points;
  std::unique_ptr<PointSearch> search;

  ThinnedCloud(const std::vector<Vec3f>& sample, double side) : cell(side) {
    const std::vector<Vec3f> means = meansOfCells(sample, cell);
    search = libPcl().searchAmong(means);
    // A scan's normals have no sign, and the descriptors need the same in both clouds. So each points away from the
    // surface round it.
    const std::vector<Vec3f> masses = meansOfCells(means, 3 * cell);
    const auto softening = static_cast<float>(square(kDescribedCells * cell));
    for (const Vec3f& mean : means) {
      const Vec3f normal = search->normalAt(mean);
      float pull = 0;
      for (const Vec3f& mass : masses) {
        const Vec3f way = mass - mean;
        pull += dot(way, normal) / square(1 + dot(way, way) / softening);
      }
      points.push_back({mean, pull > 0 ? -normal : normal});
    }
  }

  [[nodiscard]] std::vector<ShapeDescriptor> descriptors() const {
    return libPcl().describe(points, kDescribedCells * cell);
  }
};

// The share of the points that lie on the target would be high wherever two floors meet. The determinant of the
// normals' scatter is high only if surfaces of all directions do.
double overlapOf(const ThinnedCloud& source, const ThinnedCloud& target, const Similarity& similarity) {
  Mat3d all = Mat3d::identity();
  Mat3d matched = all;
  for (const auto& [position, normal] : source.points) {
    const Vec3f moved = similarity(position.as<double>()).as<float>();
    const Vec3d turned = similarity.rotation * normal.as<double>();
    const OrientedPoint& nearest = target.points[target.search->nearest(moved)];
    const Vec3d offset = (nearest.position - moved).as<double>() / (source.cell * similarity.scale);
    all = all + outer(turned, turned);
    if (norm(offset) > 1.5 || magnitude(dot(turned, nearest.normal.as<double>())) < 0.8) continue;
    matched = matched + outer(turned, turned) * (1 / (1 + square(dot(offset, turned) / 0.25)));
  }
  return std::cbrt(matched.determinant() / all.determinant());
}

// Refines each start, and returns the best. The cells of the two clouds are taken to be about equally large.
Registration bestOf(std::span<const Similarity> starts, const ThinnedCloud& source, const ThinnedCloud& target,
                    bool withScale) {
  constexpr int kIterations = 25;
  constexpr size_t kPoints = 700;
  Registration best{{}, 0};
  if (source.points.size() < 3) return best;
  const auto step = [&](std::span<const PointMatch> pairs) {
    return pointToPlaneStep(pairs, 3 * target.cell, withScale);
  };
  for (const Similarity& found :
       libPcl().icp(evenSample(source.points, kPoints), target.points, starts, kIterations, step)) {
    const double drift = found.scale * source.cell / target.cell;
    if (withScale && !(drift < square(kScaleRange) && drift > 1 / square(kScaleRange))) continue;
    if (const double overlap = overlapOf(source, target, found); overlap > best.overlap) best = {found, overlap};
  }
  return best;
}

Registration searchGlobally(const ThinnedCloud& source, const ThinnedCloud& target, bool withScale) {
  std::vector<PointMatch> matches;
  for (const size_t nearest : libPcl().match(source.descriptors(), target.descriptors()))
    matches.push_back({source.points[matches.size()], target.points[nearest]});
  return bestOf(likelySimilarities(matches, {3 * target.cell, target.cell / source.cell, withScale ? kScaleRange : 1}),
                source, target, withScale);
}

// The sides of the cells for the model and the scan. Their ratio is the scale that the pair stands for.
struct CellPair {
  double model, scan;
  bool isModelSmaller;
};

std::vector<CellPair> cellPairsOf(double modelCell, double scanCell, double placedScale, bool withScale) {
  const double asPlaced = lesser(modelCell * placedScale, scanCell);
  // Smaller cells would hold too few of the larger surface's sample.
  const double cell = greater(asPlaced, greater(modelCell * placedScale, scanCell) / 6);
  std::vector<CellPair> pairs{{cell / placedScale, cell, asPlaced < scanCell}};
  for (int doubling = 0; doubling <= kDoublings && withScale; ++doubling) {
    const double finer = std::sqrt(std::ldexp(1.0, doubling));
    pairs.push_back({modelCell, scanCell / finer, true});
    if (doubling > 0) pairs.push_back({modelCell / finer, scanCell, false});
  }
  return pairs;
}

// ICP against the full scan.
struct FineRegistration {
  const ComparedSurface& scan;
  double reach;
  bool withScale;

  struct Fit {
    Similarity toScan;
    double cost;
  };

  [[nodiscard]] Fit refined(const std::vector<Vec3f>& sample, Similarity toScan, int maxIterations) const {
    constexpr size_t kBatches = 20;
    std::vector<PointMatch> pairs(sample.size());
    for (int iteration = 0; iteration < maxIterations; ++iteration) {
      gpu::forEachTask(kBatches, [&](size_t batch) {
        for (size_t i = batch; i < sample.size(); i += kBatches) {
          const Vec3f moved = toScan(sample[i].as<double>()).as<float>();
          pairs[i] = {{moved, {}}, scan.nearestTo(moved)};
        }
      });
      const Similarity step = pointToPlaneStep(pairs, reach, withScale);
      toScan = step * toScan;
      const auto stays = [&](const PointMatch& pair) {
        return norm(step(pair.source.position.as<double>()) - pair.source.position.as<double>()) < 1e-3 * reach;
      };
      if (std::ranges::all_of(pairs, stays)) break;
    }
    return {toScan, meanOver(pairs, [&](const PointMatch& pair) {
              return lesser(norm(pair.target.position - pair.source.position) / reach, 0.25);
            })};
  }

  // Shifts along the axes and changes of scale, which move the points by about `length`.
  [[nodiscard]] std::vector<Similarity> nudgesOf(const std::vector<Vec3f>& points, double length) const {
    const Vec3d middle = meanOver(points, [](const Vec3f& point) { return point.as<double>(); });
    const double radius = meanOver(points, [&](const Vec3f& point) { return norm(point.as<double>() - middle); });
    std::vector<Similarity> nudges;
    for (const double step : {-length, length}) {
      for (const Vec3d axis : {Vec3d{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) nudges.push_back({.shift = axis * step});
      if (withScale) nudges.push_back({.scale = 1 + step / radius, .shift = middle * (-step / radius)});
    }
    return nudges;
  }

  // Thinning merges the two sides of a wall or a slab, and ICP may then settle on the wrong one. So it starts again
  // from either side.
  [[nodiscard]] Similarity bestNear(const Similarity& start, const std::vector<Vec3f>& sample) const {
    constexpr int kIterations = 15;
    constexpr double kMinGain = 0.95;
    const std::vector<Vec3f> few = evenSample(sample, 1500);
    Fit best = refined(few, start, kIterations);
    for (double before = INFINITY; best.cost < kMinGain * before;) {
      before = best.cost;
      for (const Similarity& nudge : nudgesOf(few, reach / 2 / best.toScan.scale)) {
        if (const Fit fit = refined(few, best.toScan * nudge, kIterations); fit.cost < best.cost) best = fit;
      }
    }
    return refined(evenSample(sample, 20000), best.toScan, kIterations).toScan;
  }
};

struct CoarseRegistration {
  Registration found{};
  double merit = 0;
  double scanCell = 0;
};

// With `asPlaced`, that is tried too. A search at its scale is of use only if the scale is known.
CoarseRegistration registerThinned(const ThinnedCloud& model, const ThinnedCloud& scan, bool isModelSmaller,
                                   const std::optional<Similarity>& asPlaced, bool withScale) {
  constexpr double kPreference = 1.05;
  const auto fromSmaller = [&](const Similarity& similarity) {
    return isModelSmaller ? similarity : similarity.inverse();
  };
  const ThinnedCloud& smaller = isModelSmaller ? model : scan;
  const ThinnedCloud& larger = isModelSmaller ? scan : model;
  Registration found = asPlaced && withScale ? Registration{} : searchGlobally(smaller, larger, withScale);
  double merit = found.overlap;
  if (asPlaced) {
    const Registration placed = bestOf(std::array{fromSmaller(*asPlaced)}, smaller, larger, withScale);
    if (kPreference * placed.overlap > merit) found = placed;
    merit = greater(merit, kPreference * placed.overlap);
  }
  return {{fromSmaller(found.toScan), found.overlap}, merit, scan.cell};
}

}  // namespace

Registration registerSurfaces(const ComparedSurface& model, const ComparedSurface& scan, const Similarity& asPlaced,
                              bool withScale) {
  // The pairs for very unequal areas take most of the time, and are left out if one of the others is convincing.
  constexpr size_t kQuickPairs = 6;
  constexpr double kConvincing = 0.6;
  const std::vector<Vec3f> modelSample = model.sample();
  const std::vector<Vec3f> scanSample = scan.sample();
  const std::vector<CellPair> cells = cellPairsOf(cellSideFor(modelSample, kCoarseCells),
                                                  cellSideFor(scanSample, kCoarseCells), asPlaced.scale, withScale);
  std::vector<CoarseRegistration> tried(cells.size());
  CoarseRegistration best;
  for (size_t first = 0; first < cells.size() && best.merit < kConvincing; first += kQuickPairs) {
    gpu::forEachTask(lesser(kQuickPairs, cells.size() - first), [&](size_t k) {
      const CellPair& pair = cells[first + k];
      tried[first + k] = registerThinned({modelSample, pair.model}, {scanSample, pair.scan}, pair.isModelSmaller,
                                         first + k == 0 ? std::optional(asPlaced) : std::nullopt, withScale);
    });
    best = std::ranges::max(tried, {}, &CoarseRegistration::merit);
  }
  Registration& found = best.found;
  if (!withScale) found.toScan.scale = asPlaced.scale;  // which ICP's floats have rounded
  return {FineRegistration{scan, best.scanCell, withScale}.bestNear(found.toScan, modelSample), found.overlap};
}

}  // namespace resurface
