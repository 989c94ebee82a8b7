#include "geometry/solvers/focal_length.h"

#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// Candidates run from 0.3 to 6 times the longer side, 3% apart.
constexpr double kShortest = 0.3;
constexpr double kRatio = 1.03;
constexpr int kCandidates = 102;
constexpr double kUsual = 1.1;
constexpr double kContradiction = 0.15;

// (s1^2 - s2^2) / (s1^2 + s2^2) for a matrix of rank 2.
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
    cost += weight * gap / (gap + 0.05);
    totalWeight += weight;
  }
  return cost / totalWeight;
}

// Whether a homography explains most matches. A fundamental matrix is then arbitrary, and says nothing of the lens.
bool isFlat(const SparseModel& model, const ViewGraph& graph, const ViewPair& pair) {
  std::vector<Match> matches = evenSample(pair.matches, 200);
  const auto raysOf = [&](const Match& match) {
    const auto [first, second] = graph.pixelsOf(pair, match);
    return std::pair(homogeneous(model.intrinsicsOf(pair.first).toPlane(first)),
                     homogeneous(model.intrinsicsOf(pair.second).toPlane(second)));
  };
  Mat3d homography{};
  const auto errorOf = [&](const Match& match) {
    const auto [from, to] = raysOf(match);
    const Vec3d moved = homography * from;
    return lesser(norm(moved / moved.z - to), 1.0) * model.intrinsicsOf(pair.second).focal() /
           graph.features[pair.second][match.second].uncertainty;
  };
  // The second fit leaves out the worst.
  for (int round = 0; round < 2; ++round) {
    std::vector<Mat3d> rows;
    for (const Match& match : matches) {
      const auto [from, to] = raysOf(match);
      rows.insert(rows.end(), {{from, {}, from * -to.x}, {{}, from, from * -to.y}});
    }
    homography = nullSpace(rows, 1)[0];
    std::ranges::stable_sort(matches, {}, errorOf);
    matches.resize(matches.size() - matches.size() / 10);
  }
  return matches.empty() || errorOf(matches.back()) < 2;
}

}  // namespace

void estimateFocalLengths(SparseModel& model, const ViewGraph& graph) {
  std::vector<std::vector<const ViewPair*>> pairsOfLens(model.lenses.size());
  for (const ViewPair& pair : graph.pairs) {
    const uint32_t first = model.shots[pair.first].lens;
    const uint32_t second = model.shots[pair.second].lens;
    pairsOfLens[first].push_back(&pair);
    if (second != first) pairsOfLens[second].push_back(&pair);
  }
  // Lenses depend on one another through mixed pairs, hence the rounds.
  for (int round = 0; round < (model.lenses.size() > 1 ? 4 : 1); ++round) {
    for (size_t lens = 0; lens < model.lenses.size(); ++lens) {
      if (model.lenses[lens].source == Lens::Source::Given || pairsOfLens[lens].empty()) continue;
      Intrinsics& intrinsics = model.lenses[lens].intrinsics;
      // A turntable or a straight walk fits any focal length; the usual one then wins.
      const auto costNow = [&] {
        return costOf(model, pairsOfLens[lens]) +
               0.1 * square(logarithm(intrinsics.fx / intrinsics.longerSide() / kUsual));
      };
      const double startFocal = intrinsics.fx;
      const double startCost = costNow();
      double bestCost = std::numeric_limits<double>::infinity();
      double bestFocal = intrinsics.fx;
      double relative = kShortest;
      for (int candidate = 0; candidate < kCandidates; ++candidate, relative *= kRatio) {
        intrinsics.fx = intrinsics.fy = relative * intrinsics.longerSide();
        const double cost = costNow();
        if (cost < bestCost) {
          bestCost = cost;
          bestFocal = intrinsics.fx;
        }
      }
      intrinsics.fx = intrinsics.fy = startFocal;
      // EXIF goes stale when a photo is cropped or resized, so it yields to matches that plainly contradict it.
      const bool isContradicted = startCost > bestCost + kContradiction &&
                                  magnitude(logarithm(bestFocal / startFocal)) > 0.3 &&
                                  2 * std::ranges::count_if(pairsOfLens[lens], [&](const ViewPair* pair) {
                                    return isFlat(model, graph, *pair);
                                  }) < std::ssize(pairsOfLens[lens]);
      if (model.lenses[lens].source == Lens::Source::Exif && !isContradicted) continue;
      model.lenses[lens].source = Lens::Source::Guess;
      intrinsics.fx = intrinsics.fy = model.lenses[lens].nominalFocal = bestFocal;
    }
  }
}

}  // namespace resurface
