#include "geometry/model/pair_agreement.h"

#include <map>
#include <set>

#include "geometry/camera/rotation.h"
#include "geometry/disjoint_sets.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kSample = 200;
// Errors as shares of a photo's side. Cropped or stabilised photos reach the first, and a shift by one period of a
// pattern, which may run nearly along the epipolar lines, the second.
constexpr double kBent = 0.002;
constexpr double kPatternOff = 0.005;
constexpr double kTolerance = 4;     // uncertainties
constexpr double kMinEvidence = 80;  // matches; a third as many can pass verification by chance

// Per photo, the largest `count` of any of its pairs. Returns the lesser of a pair's two.
auto lesserBest(std::span<const PairAgreement> pairs, double PairAgreement::*count) {
  std::map<uint32_t, double> best;
  for (const PairAgreement& pair : pairs) {
    for (const uint32_t photo : {pair.first, pair.second}) best[photo] = greater(best[photo], pair.*count);
  }
  return [best = std::move(best)](const PairAgreement& pair) {
    return greater(lesser(best.at(pair.first), best.at(pair.second)), kMinEvidence);
  };
}

// The maximum spanning tree: each of its pairs is the best link between two groups of photos.
std::set<std::pair<uint32_t, uint32_t>> bestLinksOf(std::span<const PairAgreement> pairs) {
  std::vector<PairAgreement> strongestFirst(pairs.begin(), pairs.end());
  std::ranges::stable_sort(strongestFirst, std::greater{}, &PairAgreement::matches);
  DisjointSets groups(pairs.empty() ? 0 : std::ranges::max(pairs, {}, &PairAgreement::second).second + 1);
  std::set<std::pair<uint32_t, uint32_t>> links;
  for (const PairAgreement& pair : strongestFirst) {
    if (groups.join(pair.first, pair.second)) links.emplace(pair.first, pair.second);
  }
  return links;
}

// Two sides of a symmetric thing can match nearly as well as true neighbours do. Such a pair is far off, and either its
// cameras face different ways, or true matches join them in a few steps; across a loop that has failed to close,
// neither holds. Photos that follow one another are trusted, since a model that has folded on a symmetry breaks between
// such.
class Symmetries {
 public:
  explicit Symmetries(std::span<const PairAgreement> pairs) {
    for (const PairAgreement& pair : pairs) {
      if (pair.explained < greater(pair.matches, kMinEvidence) / 3) continue;
      links_[pair.first].insert(pair.second);
      links_[pair.second].insert(pair.first);
    }
  }

  // `weight` is the pair's unexplained matches over those of a true neighbour.
  [[nodiscard]] bool explain(const PairAgreement& pair, double weight) const {
    if ((pair.error < kPatternOff && pair.matches > kMinEvidence) || !links_.contains(pair.first)) return false;
    if (pair.second == pair.first + 1 && weight > 0.7) return false;
    if (pair.error > kFarOff && pair.turn > radians(60) && weight < 0.9) return true;
    // Over so few steps, drift cannot reach the pair's error.
    return joins(pair, pair.error > kFarOff ? 6 : 3);
  }

  // Whether so many explained pairs lead from one photo to the other.
  [[nodiscard]] bool joins(const PairAgreement& pair, int maxSteps) const {
    std::set<uint32_t> reached{pair.first};
    for (int step = 0; step < maxSteps && links_.contains(pair.first); ++step) {
      for (const uint32_t photo : std::set(reached)) reached.insert(links_.at(photo).begin(), links_.at(photo).end());
    }
    return reached.contains(pair.second);
  }

 private:
  std::map<uint32_t, std::set<uint32_t>> links_;
};

}  // namespace

PairAgreement agreementOf(const Camera& first, const Camera& second, const ViewGraph& graph, const ViewPair& pair,
                          double slack) {
  const RelativePose pose{second.pose.rotation * first.pose.rotation.transposed(),
                          normalized(second.pose.toCamera(first.pose.centre))};
  const Mat3d essential = pose.essential();
  const double focal = (first.intrinsics.focal() + second.intrinsics.focal()) / 2;
  const std::vector<Match> sample = evenSample(pair.matches, kSample);
  std::vector<double> errors;
  PairAgreement found{pair.first, pair.second, 0, 0, 0, norm(toRotationVector(pose.rotation))};
  const double each = static_cast<double>(pair.matches.size()) / static_cast<double>(sample.size());
  for (const Match& match : sample) {
    const auto [from, to] = graph.pixelsOf(pair, match);
    const double tolerance = kTolerance * greater(graph.features[pair.first][match.first].uncertainty,
                                                  graph.features[pair.second][match.second].uncertainty);
    if (norm(to - from) < tolerance) continue;  // the room behind a turntable, or dirt on the lens
    const BearingPair bearings{first.intrinsics.bearing(from), second.intrinsics.bearing(to)};
    const PairDepths depths = triangulateDepths(pose, bearings.first.direction, bearings.second.direction);
    double error = focal * std::sqrt(essentialResidual(essential, bearings).sampsonSquared());
    // Rays that cross behind a camera are as wrong as they are far from parallel.
    if (!(depths.first > 0 && depths.second > 0)) error = greater(error, focal * std::sqrt(depths.sineSquared) / 2);
    errors.push_back(error < focal ? error : focal);
    found.matches += each;
    found.explained += error < slack * tolerance ? each : 0;
  }
  if (!errors.empty()) found.error = median(errors) / first.intrinsics.longerSide();
  return found;
}

std::vector<PairAgreement> agreementOf(const SparseModel& model, const ViewGraph& graph, double slack) {
  return gpu::collect<PairAgreement>(graph.pairs.size(), [&](size_t i, std::vector<PairAgreement>& all) {
    const ViewPair& pair = graph.pairs[i];
    if (!model.isRegistered(pair.first) || !model.isRegistered(pair.second)) return;
    const PairAgreement found = agreementOf(model.camera(pair.first), model.camera(pair.second), graph, pair, slack);
    if (found.matches > 0) all.push_back(found);
  });
}

double ModelFit::explained() const {
  double sum = 0;
  for (const PairAgreement& pair : pairs) sum += pair.explained;
  return sum;
}

double ModelFit::usualError() const {
  // Weighted by the matches, since many weak pairs may be false, and capped for the strong ones that are.
  constexpr double kLargestError = 0.002;
  double sum = 0;
  for (const PairAgreement& pair : pairs) sum += pair.explained * lesser(pair.error, kLargestError);
  return sum / explained();
}

bool ModelFit::beats(const ModelFit& other) const {
  return explained() > 1.02 * other.explained() ||
         (explained() > 0.99 * other.explained() && usualError() < 0.85 * other.usualError());
}

double usualShareExplained(std::span<const PairAgreement> pairs) {
  const auto bestOf = lesserBest(pairs, &PairAgreement::matches);
  std::vector<double> shares;
  for (const PairAgreement& pair : pairs) {
    if (pair.matches > bestOf(pair) / 2) shares.push_back(pair.explained / pair.matches);
  }
  return shares.empty() ? 1 : median(shares);
}

std::vector<PairAgreement> contradictionsIn(std::span<const PairAgreement> pairs) {
  // Twice what the repeated windows of a real courtyard reach.
  constexpr double kMinWeight = 0.35;
  // On a bare wall, most matches may have slid along its edges.
  constexpr double kMaxShare = 0.25;
  const auto bestOf = lesserBest(pairs, &PairAgreement::explained);
  const auto links = bestLinksOf(pairs);
  const auto weightOf = [&](const PairAgreement& pair) {
    // However weak, the best link between two groups is all that says how they lie.
    const bool isLink = links.contains({pair.first, pair.second}) && pair.error < kFarOff;
    return (pair.matches - pair.explained) /
           (isLink ? clampTo(pair.matches, kMinEvidence, bestOf(pair)) : bestOf(pair));
  };
  const Symmetries symmetries(pairs);
  std::vector<PairAgreement> contradictions;
  std::ranges::copy_if(pairs, std::back_inserter(contradictions), [&](const PairAgreement& pair) {
    return pair.explained < kMaxShare * pair.matches && pair.error > kBent && weightOf(pair) > kMinWeight &&
           !symmetries.explain(pair, weightOf(pair));
  });
  std::ranges::stable_sort(contradictions, std::greater{}, weightOf);
  return contradictions;
}

std::vector<PairAgreement> openLoopsIn(std::span<const PairAgreement> pairs) {
  constexpr int kMinSteps = 6;
  const Symmetries symmetries(pairs);
  std::vector<PairAgreement> loops = contradictionsIn(pairs);
  std::erase_if(loops, [&](const PairAgreement& pair) {
    return symmetries.joins(pair, kMinSteps) || !symmetries.joins(pair, 20 * kMinSteps);
  });
  return loops;
}

std::vector<uint32_t> suspectsIn(std::span<const PairAgreement> pairs) {
  std::map<uint32_t, double> explained;
  for (const PairAgreement& pair : pairs) {
    for (const uint32_t photo : {pair.first, pair.second}) explained[photo] += pair.explained;
  }
  std::set<uint32_t> suspects;
  for (const PairAgreement& pair : contradictionsIn(pairs)) {
    const uint32_t weaker = explained[pair.first] < explained[pair.second] ? pair.first : pair.second;
    if (explained[weaker] < pair.matches - pair.explained) suspects.insert(weaker);
  }
  return {suspects.begin(), suspects.end()};
}

}  // namespace resurface
