#include "geometry/voting/curves.h"

#include "geometry/voting/ridges.h"

namespace resurface {
namespace {

// Lengths are in sigmas.
// The radius of non-maximum suppression among junctions. Smaller reports one junction twice; larger merges two.
constexpr float kJunctionGap = 2;
// Ridge points this near a junction are not traced, since the tangents of its curves mix there.
constexpr float kJunctionRadius = 1;
// A shorter step has no reliable direction. The longest step is the widest gap that a curve can bridge.
constexpr float kShortestStep = 0.5F;
constexpr float kLongestStep = 2.5F;
// Ridge points this near a traced curve belong to it. Smaller traces a curve twice; larger swallows its neighbours.
constexpr float kCurveRadius = 0.8F;
// Shorter curves are dropped, since a few stray ridge points can form one.
constexpr float kShortestCurve = 2;
// Of a step or a tangent with the heading: 37 degrees. Lower jumps onto crossing curves; higher breaks tight bends.
constexpr float kMinCosine = 0.8F;
// A sideways offset costs this many times its length, which keeps the trace on the crest of the ridge.
constexpr float kSidewaysCost = 3;
// A junction or the curve's own start wins over a ridge point that is up to this much cheaper, so that curves meet.
constexpr float kEndPreference = 0.5F;

// Ridge points with a radius search.
class RidgeSet {
 public:
  RidgeSet(std::vector<RidgePoint> points, int dimensions, float sigma) : points_(std::move(points)), sigma_(sigma) {
    std::vector<VecN> positions;
    for (const RidgePoint& point : points_) positions.push_back(point.place);
    if (!positions.empty()) ordered_ = sortInMortonOrder(sitesAt(Device::Cpu, dimensions, positions));
  }

  [[nodiscard]] size_t size() const { return points_.size(); }
  const RidgePoint& operator[](size_t i) const { return points_[i]; }

  [[nodiscard]] std::vector<uint32_t> within(float sigmas, const VecN& centre) const {
    std::vector<uint32_t> found;
    if (points_.empty()) return found;
    ordered_.tree.view().forEachWithin(centre.values.data(), square(sigmas * sigma_),
                                       [&](uint32_t i, float) { found.push_back(ordered_.origins.data()[i]); });
    return found;
  }

 private:
  std::vector<RidgePoint> points_;
  float sigma_;
  OrderedSites ordered_;
};

// The candidates must be sorted by falling saliency.
std::vector<RidgePoint> suppressNonMaxima(const RidgeSet& candidates) {
  std::vector<bool> suppressed(candidates.size());
  std::vector<RidgePoint> peaks;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (suppressed[i]) continue;
    peaks.push_back(candidates[i]);
    for (const uint32_t other : candidates.within(kJunctionGap, candidates[i].place)) suppressed[other] = true;
  }
  return peaks;
}

class CurveTracer {
 public:
  CurveTracer(const RidgeSet& ridge, const RidgeSet& junctions, float sigma)
      : ridge_(ridge), junctions_(junctions), sigma_(sigma), used_(ridge.size()) {
    for (size_t i = 0; i < junctions.size(); ++i) markUsed(kJunctionRadius, junctions[i].place);
  }

  std::vector<Polyline> traceAll() {
    std::vector<Polyline> curves;
    for (uint32_t seed = 0; seed < ridge_.size(); ++seed) {
      if (used_[seed]) continue;
      Polyline curve{ridge_[seed].place};
      if (!extend(curve, ridge_[seed].tangent)) {
        std::ranges::reverse(curve);
        extend(curve, ridge_[seed].tangent * -1);
      }
      float length = 0;
      for (size_t i = 0; i < curve.size(); ++i) {
        markUsed(kCurveRadius, curve[i]);
        if (i > 0) length += norm(curve[i] - curve[i - 1]);
      }
      if (length > kShortestCurve * sigma_) curves.push_back(std::move(curve));
    }
    return curves;
  }

 private:
  void markUsed(float sigmas, const VecN& centre) {
    for (const uint32_t i : ridge_.within(sigmas, centre)) used_[i] = true;
  }

  // A step's cost in sigmas: its length ahead, plus a penalty for its sideways part. Infinite unless it leads ahead.
  [[nodiscard]] float costOf(const VecN& step, const VecN& heading) const {
    const float ahead = dot(step, heading);
    if (!(ahead > kMinCosine * norm(step))) return INFINITY;
    return (ahead + kSidewaysCost * norm(step - heading * ahead)) / sigma_;
  }

  // Traces on from the curve's last vertex. Returns whether the curve closed on its first.
  bool extend(Polyline& curve, VecN heading) {
    while (true) {
      const VecN here = curve.back();
      float minCost = INFINITY;
      const RidgePoint* next = nullptr;
      for (const uint32_t i : ridge_.within(kLongestStep, here)) {
        const VecN step = ridge_[i].place - here;
        if (used_[i] || norm(step) < kShortestStep * sigma_) continue;
        if (magnitude(dot(ridge_[i].tangent, heading)) < kMinCosine || costOf(step, heading) >= minCost) continue;
        minCost = costOf(step, heading);
        next = &ridge_[i];
      }
      const auto endsAt = [&](const VecN& end) {
        if (norm(end - here) > kLongestStep * sigma_ || !(costOf(end - here, heading) < minCost + kEndPreference))
          return false;
        curve.push_back(end);
        return true;
      };
      for (const uint32_t i : junctions_.within(kLongestStep, here)) {
        if (endsAt(junctions_[i].place)) return false;
      }
      if (curve.size() > 3 && endsAt(VecN(curve.front()))) return true;
      if (next == nullptr) return false;
      markUsed(kShortestStep, here);
      curve.push_back(next->place);
      heading = next->tangent * (dot(next->tangent, heading) < 0 ? -1 : 1);
    }
  }

  const RidgeSet& ridge_;
  const RidgeSet& junctions_;
  float sigma_;
  std::vector<bool> used_;
};

}  // namespace

CurveNetwork extractCurves(const Voters& voters, const DenseVotes& grid) {
  const int dimensions = grid.sites.dimensions;
  const auto setOf = [&](std::vector<RidgePoint> points) {
    return RidgeSet(std::move(points), dimensions, voters.sigma);
  };
  const RidgeSet junctions = setOf(suppressNonMaxima(setOf(findRidgePoints(voters, grid, dimensions))));
  const RidgeSet ridge = setOf(findRidgePoints(voters, grid, dimensions - 1));
  CurveNetwork network{CurveTracer(ridge, junctions, voters.sigma).traceAll(), {}};
  for (size_t i = 0; i < junctions.size(); ++i) network.junctions.push_back(junctions[i].place);
  return network;
}

}  // namespace resurface
