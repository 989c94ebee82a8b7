// Judges a model by matches that were found without it. Reprojection error cannot: it counts only the matches that
// the model has kept.
#pragma once

#include <span>

#include "geometry/model/view_graph.h"

namespace resurface {

struct PairAgreement {
  uint32_t first, second;
  double matches;    // verified ones that moved between the photos
  double explained;  // those that lie near their epipolar lines, in front of both cameras
  double error;      // their median distance from those lines, as a share of the photos' longer side
  double turn = 0;   // the angle between the two cameras
};

// An error beyond which a pair is not just bent, but has matched another part of the scene.
inline constexpr double kFarOff = 0.03;

// `slack` widens the tolerance.
PairAgreement agreementOf(const Camera& first, const Camera& second, const ViewGraph& graph, const ViewPair& pair,
                          double slack = 1);

// For each pair of registered photos that has such matches.
std::vector<PairAgreement> agreementOf(const SparseModel& model, const ViewGraph& graph, double slack = 1);

// How well cameras explain all matches, for choosing between two models of the same photos.
struct ModelFit {
  std::vector<PairAgreement> pairs;

  ModelFit(const SparseModel& model, const ViewGraph& graph) : pairs(agreementOf(model, graph)) {}

  [[nodiscard]] double explained() const;
  [[nodiscard]] double usualError() const;
  // By a margin, so that a simpler model stands unless it is wrong.
  [[nodiscard]] bool beats(const ModelFit& other) const;
};

// The median over the pairs of close neighbours. Real sets with right cameras reach over 0.94, and those with the wrong
// lens under 0.9.
double usualShareExplained(std::span<const PairAgreement> pairs);
inline constexpr double kMinShareExplained = 0.85;

// The pairs that the model leaves unexplained although they matched well, the worst first. A repeated pattern matches
// too, but seldom nearly as well as a photo's true neighbour.
std::vector<PairAgreement> contradictionsIn(std::span<const PairAgreement> pairs);

// The contradictions that join photos far apart along the explained pairs, as the two ends of a loop do that has
// drifted.
std::vector<PairAgreement> openLoopsIn(std::span<const PairAgreement> pairs);

// Of each contradiction's two photos, the one with fewer explained matches, if those are too few to outweigh it.
std::vector<uint32_t> suspectsIn(std::span<const PairAgreement> pairs);

}  // namespace resurface
