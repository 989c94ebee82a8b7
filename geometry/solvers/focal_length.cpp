#include "geometry/solvers/focal_length.h"

#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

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

double costOf(const SparseModel& model, std::span<const ViewPair* const> pairs) {
  double cost = 0;
  double totalWeight = 0;
  for (const ViewPair* pair : pairs) {
    const double gap = singularValueGap(model.intrinsicsOf(pair->second).matrix().transposed() * pair->fundamental *
                                        model.intrinsicsOf(pair->first).matrix());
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
      const auto costNow = [&] {
        return costOf(model, pairsOfLens[lens]) +
               kFocalPriorWeight * square(logarithm(intrinsics.fx / intrinsics.longerSide() / kUsualFocal));
      };
      const double startFocal = intrinsics.fx;
      const double startCost = costNow();
      double bestCost = std::numeric_limits<double>::infinity();
      double bestFocal = intrinsics.fx;
      double relative = kShortestFocal;
      for (int candidate = 0; candidate < kCandidates; ++candidate, relative *= kFocalStep) {
        intrinsics.fx = intrinsics.fy = relative * intrinsics.longerSide();
        const double cost = costNow();
        if (cost < bestCost) {
          bestCost = cost;
          bestFocal = intrinsics.fx;
        }
      }
      intrinsics.fx = intrinsics.fy = startFocal;
      // EXIF goes stale when a photo is cropped or resized, so it yields to matches that plainly contradict it.
      const bool isContradicted = startCost > bestCost + kContradictingCost &&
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
