#include "geometry/solvers/focal_length.h"

#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"
#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

// Candidates run from 0.3 to 6 times the longer side, 3% apart. Bundle adjustment refines the winner.
constexpr double kShortestFocal = 0.3;
constexpr double kFocalStep = 1.03;
constexpr int kCandidates = 102;
// A weak prior on the log of the focal length. It decides under critical motions, such as a turntable or a straight
// walk, which fit any focal length. A heavier one would bias wide and long lenses.
constexpr double kUsualFocal = 1.1;
constexpr double kFocalPriorWeight = 0.1;
// The singular value gap at which a pair's cost is half its limit of 1, so that a wrong matrix cannot dominate.
constexpr double kGapScale = 0.05;
// EXIF is dropped only if it costs this much more than the best candidate, and differs from it by this log ratio. Lower
// values would trade a sound EXIF value for a noisy estimate; higher ones would keep a stale one.
constexpr double kContradictingCost = 0.15;
constexpr double kContradictingLogRatio = 0.3;

// (s1^2 - s2^2) / (s1^2 + s2^2) for a matrix of rank 2 with singular values s1 and s2; 0 for an essential matrix.
double singularValueGap(const Mat3d& essential) {
  const Mat3d gram = essential * essential.transposed();
  return std::sqrt(greater(2 * (gram * gram).trace() / square(gram.trace()) - 1, 0.0));
}

// With `focal` in place of that of one lens.
double costOf(const SparseModel& model, std::span<const ViewPair* const> pairs, uint32_t lens, double focal) {
  const auto matrixOf = [&](uint32_t photo) {
    Mat3d matrix = model.intrinsicsOf(photo).matrix();
    if (model.shots[photo].lens == lens) matrix.x.x = matrix.y.y = focal;
    return matrix;
  };
  double cost = 0;
  double totalWeight = 0;
  for (const ViewPair* pair : pairs) {
    const double gap =
        singularValueGap(matrixOf(pair->second).transposed() * pair->fundamental * matrixOf(pair->first));
    const auto weight = static_cast<double>(pair->matches.size());
    cost += weight * gap / (gap + kGapScale);
    totalWeight += weight;
  }
  return cost / totalWeight;
}

// Whether a homography explains most matches. The fundamental matrix is then degenerate, and says nothing of the lens.
bool isPlanar(const SparseModel& model, const ViewGraph& graph, const ViewPair& pair) {
  std::vector<Match> matches = evenSample(pair.matches, 200);
  const auto raysOf = [&](const Match& match) {
    const auto [first, second] = graph.pixelsOf(pair, match);
    return std::pair(homogeneous(model.intrinsicsOf(pair.first).toPlane(first)),
                     homogeneous(model.intrinsicsOf(pair.second).toPlane(second)));
  };
  Mat3d homography{};
  const auto transferErrorOf = [&](const Match& match) {
    const auto [from, to] = raysOf(match);
    const Vec3d mapped = homography * from;
    return lesser(norm(mapped / mapped.z - to), 1.0) * model.intrinsicsOf(pair.second).focal() /
           graph.features[pair.second][match.second].uncertainty;
  };
  // Two DLT fits, each of which drops the worst tenth. The rest must lie within twice their keypoints' uncertainty.
  for (int round = 0; round < 2; ++round) {
    std::vector<Mat3d> rows;
    for (const Match& match : matches) {
      const auto [from, to] = raysOf(match);
      rows.insert(rows.end(), {{from, {}, from * -to.x}, {{}, from, from * -to.y}});
    }
    homography = nullSpace(rows, 1)[0];
    std::ranges::stable_sort(matches, {}, transferErrorOf);
    matches.resize(matches.size() - matches.size() / 10);
  }
  return matches.empty() || transferErrorOf(matches.back()) < 2;
}

}  // namespace

void estimateFocalLengths(SparseModel& model, const ViewGraph& graph) {
  std::vector<std::vector<const ViewPair*>> pairsOfLens(model.lenses.size());
  for (const ViewPair& pair : graph.pairs) {
    const uint32_t first = model.shots[pair.first].lens;
    const uint32_t second = model.shots[pair.second].lens;
    if (model.lenses[first].intrinsics.isWide() || model.lenses[second].intrinsics.isWide()) continue;
    pairsOfLens[first].push_back(&pair);
    if (second != first) pairsOfLens[second].push_back(&pair);
  }
  // Coordinate descent, since pairs of photos with different lenses couple their focal lengths.
  for (int round = 0; round < (model.lenses.size() > 1 ? 4 : 1); ++round) {
    for (size_t lens = 0; lens < model.lenses.size(); ++lens) {
      if (model.lenses[lens].source == Lens::Source::Given || pairsOfLens[lens].empty()) continue;
      Intrinsics& intrinsics = model.lenses[lens].intrinsics;
      const auto costAt = [&](double focal) {
        return costOf(model, pairsOfLens[lens], lens, focal) +
               kFocalPriorWeight * square(logarithm(focal / intrinsics.longerSide() / kUsualFocal));
      };
      const double startFocal = intrinsics.fx;
      const double startCost = costAt(startFocal);
      std::vector<std::pair<double, double>> candidates(kCandidates);  // a cost and its focal length
      double relative = kShortestFocal;
      for (auto& [cost, focal] : candidates)
        focal = std::exchange(relative, relative * kFocalStep) * intrinsics.longerSide();
      gpu::forEachOnHost(candidates.size(), 8, [&](size_t i) { candidates[i].first = costAt(candidates[i].second); });
      const auto [bestCost, bestFocal] = std::ranges::min(candidates);
      // EXIF goes stale when a photo is cropped or resized, so it yields to matches that plainly contradict it.
      const bool isContradicted = model.lenses[lens].source == Lens::Source::Exif &&
                                  startCost > bestCost + kContradictingCost &&
                                  magnitude(logarithm(bestFocal / startFocal)) > kContradictingLogRatio &&
                                  2 * std::ranges::count_if(pairsOfLens[lens], [&](const ViewPair* pair) {
                                    return isPlanar(model, graph, *pair);
                                  }) < std::ssize(pairsOfLens[lens]);
      if (model.lenses[lens].source == Lens::Source::Exif && !isContradicted) continue;
      model.lenses[lens].source = Lens::Source::Guess;
      intrinsics.fx = intrinsics.fy = model.lenses[lens].nominalFocal = bestFocal;
    }
  }
}

}  // namespace resurface
