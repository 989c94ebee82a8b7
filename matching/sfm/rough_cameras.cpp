#include "matching/sfm/rough_cameras.h"

#include "geometry/averaging/global_poses.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/bundle/point_choice.h"
#include "geometry/model/pair_agreement.h"
#include "geometry/solvers/focal_length.h"
#include "geometry/solvers/triangulation.h"
#include "gpu/launch/tasks.h"
#include "matching/pairs/still_matches.h"
#include "matching/sfm/lens_groups.h"
#include "matching/sfm/registration.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// Several times the tracks that a rough adjustment takes, since many will not triangulate. A weak photo keeps them all.
std::vector<Track> sampleOfTracks(const SparseModel& model, std::span<const Track> tracks) {
  constexpr int kObservationsPerPhoto = 800;
  const auto trackOf = [&](size_t i) -> const Track& { return tracks[i]; };
  const std::vector<uint32_t> chosen = chooseTracks(model, tracks.size(), trackOf, kObservationsPerPhoto);
  return gpu::collect<Track>(chosen.size(), [&](size_t i, auto& sample) { sample.push_back(tracks[chosen[i]]); });
}

// Averaged poses can be tens of pixels off, so the tolerance closes in step by step.
void refineRoughPoses(SparseModel& model, std::span<const Track> tracks) {
  const std::vector<Track> sample = sampleOfTracks(model, tracks);
  for (const double widening : {8, 3, 1}) {
    model.points = triangulate(model, sample, widening * kObservationTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 100, .solver = {.lossScale = widening}});
  }
  model.points = triangulate(model, tracks, kObservationTolerance);
}

bool focalLengthsMoved(const SparseModel& before, const SparseModel& after) {
  return !std::ranges::equal(before.lenses, after.lenses, [](const Lens& a, const Lens& b) {
    return magnitude(a.intrinsics.focal() / b.intrinsics.focal() - 1) < 0.05;
  });
}

struct Solution {
  SparseModel model;
  std::vector<PairAgreement> pairs;

  Solution(SparseModel solved, const ViewGraph& graph) : model(std::move(solved)), pairs(agreementOf(model, graph)) {}

  [[nodiscard]] double explained() const {
    double sum = 0;
    for (const PairAgreement& pair : pairs) sum += pair.explained;
    return sum;
  }

  [[nodiscard]] double explainedInSequence() const {
    double sum = 0;
    for (const PairAgreement& pair : pairs) sum += pair.second == pair.first + 1 ? pair.explained : 0;
    return sum;
  }

  [[nodiscard]] double usualError() const {
    // Weighted by the matches, since many weak pairs may be false, and capped for the strong ones that are.
    constexpr double kLargestError = 0.002;
    double sum = 0;
    for (const PairAgreement& pair : pairs) sum += pair.explained * lesser(pair.error, kLargestError);
    return sum / explained();
  }

  [[nodiscard]] bool isContradicted() const {
    return usualShareExplained(pairs) < kMinShareExplained || !contradictionsIn(pairs).empty();
  }

  // By a margin, so that the simpler way stands unless it is wrong.
  [[nodiscard]] bool beats(const Solution& other) const {
    return explained() > 1.02 * other.explained() ||
           (explained() > 0.99 * other.explained() && usualError() < 0.85 * other.usualError());
  }
};

void keepBetter(Solution& best, Solution other) {
  if (other.explainedInSequence() < 0.99 * best.explainedInSequence()) return;
  if (other.beats(best) || (best.isContradicted() && !other.isContradicted() && !best.beats(other)))
    best = std::move(other);
}

Solution solveGlobally(SparseModel start, const ViewGraph& graph, TrustIn trust = TrustIn::Loops) {
  // Relative poses rest on the focal lengths, so they are found again if the adjustment moves those.
  SparseModel model = start;
  for (int attempt = 0; attempt < 5; ++attempt) {
    refineRoughPoses(model, buildTracks(graph.features, estimateGlobalPoses(model, graph, trust)));
    if (!focalLengthsMoved(start, model)) break;
    start.lenses = model.lenses;
  }
  dropWeakPhotos(model);
  // Matches from the epipolar band are often wrong, so resection turns to them only when the others run out.
  for (const bool withBand : {false, true}) registerMissing(model, graph, withBand);
  return {std::move(model), graph};
}

Solution solveWithSharedLenses(const SparseModel& tagged, const ViewGraph& graph) {
  SparseModel start = tagged;
  estimateFocalLengths(start, graph);
  Solution solution = solveGlobally(start, graph);
  if (std::ranges::equal(start.lenses, tagged.lenses, {}, &Lens::source, &Lens::source)) return solution;
  // Pairs over flat ground seem to contradict any focal length, so EXIF yields only to a better solution.
  for (size_t i = 0; i < start.lenses.size(); ++i) {
    if (tagged.lenses[i].source == Lens::Source::Exif) start.lenses[i] = tagged.lenses[i];
  }
  Solution byExif = solveGlobally(start, graph);
  return solution.beats(byExif) ? solution : byExif;
}

// Tracks from all verified matches pull in what the averaged poses had cast out.
Solution retriangulated(SparseModel model, const ViewGraph& graph) {
  const std::vector<Track> tracks = buildTracks(graph.features, graph.pairs, false);
  for (int round = 0; round < 2; ++round) refineRoughPoses(model, tracks);
  return {std::move(model), graph};
}

// False pairs are weak, but many of them can agree with each other and break a true loop.
Solution solveWithStrongPairs(const SparseModel& start, const ViewGraph& graph) {
  std::vector<size_t> best(start.shots.size());
  for (const ViewPair& pair : graph.pairs) {
    for (const uint32_t photo : {pair.first, pair.second}) best[photo] = greater(best[photo], pair.matches.size());
  }
  ViewGraph strong{graph.features, {}};
  std::ranges::copy_if(graph.pairs, std::back_inserter(strong.pairs), [&](const ViewPair& pair) {
    return 5 * pair.matches.size() >= lesser(best[pair.first], best[pair.second]);
  });
  SparseModel model = solveGlobally({start.lenses, start.shots, {}}, strong).model;
  registerMissing(model, graph, false);
  return {std::move(model), graph};
}

Solution solveWithZoom(const SparseModel& tagged, const SparseModel& shared, const ViewGraph& graph) {
  SparseModel start = tagged;
  splitLenses(start);
  estimateFocalLengths(start, graph);
  SparseModel model = solveGlobally(start, graph).model;
  // The poses may be all that was better, so the shared lenses get another try.
  SparseModel unzoomed{shared.lenses, model.shots, {}};
  for (size_t photo = 0; photo < model.shots.size(); ++photo) unzoomed.shots[photo].lens = shared.shots[photo].lens;
  mergeLenses(model, shared);
  Solution best = retriangulated(std::move(unzoomed), graph);
  keepBetter(best, retriangulated(std::move(model), graph));
  return best;
}

// A wide lens with strong barrel distortion may be a fisheye, and so may one that leaves pairs unexplained.
bool mayBeFisheye(const Solution& solution) {
  constexpr double kSuspectShare = 0.93;
  return std::ranges::any_of(solution.model.lenses, [&](const Lens& lens) {
    const Intrinsics& found = lens.intrinsics;
    const bool isWide = found.focal() < 0.6 * found.longerSide() && found.distortion.k1 < -0.05;
    return lens.source != Lens::Source::Given && (isWide || usualShareExplained(solution.pairs) < kSuspectShare);
  });
}

SparseModel withFisheyes(SparseModel start) {
  for (Lens& lens : start.lenses) {
    if (lens.source != Lens::Source::Given) lens = guessedFisheye(lens.intrinsics.width, lens.intrinsics.height);
  }
  return start;
}

// Poses the suspect photos anew, and leaves out those that then fit no better.
void mendSuspects(Solution& best, const ViewGraph& graph) {
  for (const bool posesAnew : {true, false}) {
    const std::vector<uint32_t> suspects = suspectsIn(best.pairs);
    // Many suspects are a fault of the whole, which leaving them out would only hide.
    if (suspects.empty() || 8 * suspects.size() > best.model.shots.size()) return;
    SparseModel model{best.model.lenses, best.model.shots, {}};
    for (const uint32_t photo : suspects) model.shots[photo].pose.reset();
    if (posesAnew) registerMissing(model, graph, false);
    model.points = triangulate(model, buildTracks(graph.features, graph.pairs, false), kObservationTolerance);
    Solution mended(std::move(model), graph);
    if (posesAnew ? mended.explained() > best.explained() : !mended.isContradicted()) best = std::move(mended);
  }
}

Solution repaired(Solution best, const ViewGraph& graph) {
  if (!best.isContradicted()) return best;
  // A folded model explains more matches than the true one, so here only those along the sequence count.
  Solution unfolded = solveGlobally({best.model.lenses, best.model.shots, {}}, graph, TrustIn::Sequence);
  if (unfolded.explainedInSequence() > 1.01 * best.explainedInSequence()) best = std::move(unfolded);
  mendSuspects(best, graph);
  if (best.isContradicted()) keepBetter(best, retriangulated(best.model, graph));
  if (best.isContradicted()) keepBetter(best, solveWithStrongPairs(best.model, graph));
  return best;
}

Solution solveInSeveralWays(const SparseModel& tagged, const ViewGraph& graph, bool triesFisheye) {
  const auto isWide = [](const Lens& lens) { return lens.intrinsics.isWide(); };
  if (std::ranges::all_of(tagged.lenses, isWide)) return repaired(solveGlobally(tagged, graph), graph);
  Solution best = solveWithSharedLenses(tagged, graph);
  std::optional<Solution> fisheye;
  if (triesFisheye && mayBeFisheye(best)) fisheye = solveGlobally(withFisheyes(tagged), graph);
  if (fisheye && !fisheye->isContradicted() && fisheye->beats(best)) return *fisheye;
  best = repaired(std::move(best), graph);
  const auto isGiven = [](const Lens& lens) { return lens.source == Lens::Source::Given; };
  if (!std::ranges::all_of(tagged.lenses, isGiven) && (best.isContradicted() || seemsZoomed(best.model)))
    keepBetter(best, solveWithZoom(tagged, best.model, graph));
  return fisheye && fisheye->beats(best) ? repaired(*fisheye, graph) : best;
}

}  // namespace

SparseModel estimateRoughCameras(const SparseModel& start, ViewGraph& graph, bool triesFisheye) {
  std::vector<ViewPair> stillPairs = takeStillPairs(graph);
  Solution best = solveInSeveralWays(start, graph, triesFisheye);

  // A photo that repeats another may have no other link.
  if (stillPairs.empty()) return std::move(best.model);
  std::ranges::move(stillPairs, std::back_inserter(graph.pairs));
  std::ranges::sort(graph.pairs, {}, [](const ViewPair& pair) { return std::pair(pair.first, pair.second); });
  registerMissing(best.model, graph, false);
  return std::move(best.model);
}

}  // namespace resurface
