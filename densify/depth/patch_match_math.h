// PatchMatch stereo on a red-black checkerboard (Galliani et al. 2015; Xu and Tao 2019): a pixel reads only
// neighbours of the other colour, so the order of pixels cannot matter.
#pragma once

#include "densify/depth/stereo_problem_math.h"

namespace resurface::kernels {

// Sorts its two arguments, as one step of a sorting network.
template <class T>
RS_SHARED void compareExchange(T& low, T& high) {
  const T minimum = lesser(low, high);
  high = greater(low, high);
  low = minimum;
}

// The second best source, and the third and fourth, count as occluded above these costs. Higher caps let an occluded
// view pull the plane away; lower ones let a chance match in a single view win.
inline constexpr float kOccludedSecondCost = 0.7F;
inline constexpr float kOccludedCost = 0.5F;

template <class Float>
struct CombinedCost {
  Float total;
  Float occludedShare;  // the share of the total weight whose sources are capped
};

// A weighted mean of the sorted costs. The best source must agree with a plane. The others may be occluded, so they
// count less and are capped.
template <class Float>
RS_SHARED CombinedCost<Float> combineCosts(std::array<Float, kChosenSources> costs, int sourceCount) {
  if (sourceCount == 1) return {costs[0], Float{}};
  compareExchange(costs[0], costs[1]);
  compareExchange(costs[2], costs[3]);
  compareExchange(costs[0], costs[2]);
  compareExchange(costs[1], costs[3]);
  compareExchange(costs[1], costs[2]);
  const Float cap = Float{} + kOccludedCost;
  const auto ifOccluded = [&](Float cost, float limit, float weight) {
    return cost > limit ? Float{} + weight / 3 : Float{};
  };
  return {(costs[0] + lesser(costs[1], Float{} + kOccludedSecondCost) + 0.6F * lesser(costs[2], cap) +
           0.4F * lesser(costs[3], cap)) *
              (1.0F / 3),
          ifOccluded(costs[1], kOccludedSecondCost, 1) + ifOccluded(costs[2], kOccludedCost, 0.6F) +
              ifOccluded(costs[3], kOccludedCost, 0.4F)};
}

// Pixelwise view selection: tries each pixel's plane on all sources, and keeps the four that it fits best.
struct ChooseSources {
  StereoProblem problem;

  template <class L>
  RS_SHARED void run(int firstX, int y) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    const auto [x, wanted] = problem.lanesAt<L>(firstX, y, 0, 1);
    if (!L::any(wanted)) return;
    const Int pixel = x + y * problem.camera.width;
    const ReferencePatch<L> patch = problem.patchAt<L>(x, y);
    const Plane<Float> plane = problem.field.planeAt<L>(pixel);

    // A positive float sorts as its bits do; the last four are given over to the source's number.
    std::array<Int, kChosenSources> best;
    RS_UNROLL
    for (Int& key : best) key = Int{} + bitCast<int32_t>(2 * kWorstCost);
    RS_NO_UNROLL
    for (int index = 0; index < problem.sourceCount; ++index) {
      const ScalarSourceWarp& from = problem.sources[index];
      LaneSourceWarp<L> source{gpu::broadcast<L>(from.byX),  gpu::broadcast<L>(from.byY),
                               gpu::broadcast<L>(from.base), gpu::broadcast<L>(from.byInverseDepth),
                               Float{} + from.lastX,         Float{} + from.lastY,
                               Float{} + from.parallax,      Int{} + from.origin};
      source.base += source.byX * L::toFloat(x) + source.byY * L::toFloat(Int{} + y);
      const Float cost = nccCost<L>(problem.atlas, problem.settings, patch, source, plane);
      Int key = (bitCast<Int>(greater(cost, Float{})) & ~15) | index;
      RS_UNROLL
      for (Int& kept : best) compareExchange(kept, key);
    }
    Int chosen = L::toInt(patch.spacing) << kSpacingShift;
    std::array<Float, kChosenSources> costs;
    RS_UNROLL
    for (int slot = 0; slot < kChosenSources; ++slot) {
      chosen |= (best[slot] & 15) << (4 * slot);
      costs[slot] = bitCast<Float>(best[slot]);
    }
    L::scatter(problem.field.chosenSources, pixel, chosen, wanted);
    L::scatter(problem.field.costs, pixel, combineCosts(costs, problem.sourceCount).total, wanted);
  }
};

// The kinds of plane that a sweep tries at each pixel: spatial propagation first, and then refinement.
enum class Hypothesis : uint8_t {
  NearLeft,
  NearRight,
  NearUp,
  NearDown,  // the plane of the best neighbour close by in that direction
  FarLeft,
  FarRight,
  FarUp,
  FarDown,        // the plane of the best neighbour farther off
  FitNeighbours,  // the plane through the depths around
  RandomPlane,    // a random plane, where the present one is poor
  PerturbPlane,   // a random change of depth and normal
  PerturbNormal,  // a small random change of normal
  Nearer,
  Farther,
  Parabola,  // a step each way, then the lowest point of the parabola through the costs
};

// Tries hypotheses at one pixel per lane, and keeps the best plane of each.
template <class L>
class PixelSearch {
 public:
  using Float = typename L::Float;
  using Int = typename L::Int;
  using Mask = typename L::Mask;

  RS_SHARED PixelSearch(const StereoProblem& problem, Int x, int y, uint32_t seed)
      : problem_(problem),
        x_(x),
        y_(y),
        pixel_(x + y * problem.camera.width),
        patch_(problem.patchAt<L>(x, y)),
        ray_(problem.camera.localRay(L::toFloat(x), L::toFloat(Int{} + y))),
        best_(problem.field.planeAt<L>(pixel_)),
        cost_(L::gatherFloat(problem.field.costs, pixel_)),
        random_(mixBits(bitCast<typename L::Bits>(pixel_) + seed)) {
    const Int chosen = greater(L::gatherInt(problem.field.chosenSources, pixel_), Int{});
    Float parallax{};
    RS_UNROLL
    for (int slot = 0; slot < kChosenSources; ++slot) {
      const ScalarSourceWarp* from = problem.sources;
      const Int word = ((chosen >> (4 * slot)) & 15) * static_cast<int>(sizeof(ScalarSourceWarp) / 4);
      LaneSourceWarp<L>& source = sources_[slot];
      source = {gpu::gatherVec3<L>(&from->byX, word),  gpu::gatherVec3<L>(&from->byY, word),
                gpu::gatherVec3<L>(&from->base, word), gpu::gatherVec3<L>(&from->byInverseDepth, word),
                L::gatherFloat(&from->lastX, word),    L::gatherFloat(&from->lastY, word),
                L::gatherFloat(&from->parallax, word), L::gatherInt(&from->origin, word)};
      source.base += source.byX * L::toFloat(x) + source.byY * L::toFloat(Int{} + y);
      parallax += source.parallax;
    }
    pixelOfDisparity_ = static_cast<float>(kChosenSources) / parallax;
  }

  RS_SHARED void attempt(Hypothesis hypothesis) {
    Mask wanted = x_ >= 0;
    const Plane<Float> plane = propose(hypothesis, wanted);
    const Vec3<Float> normal = plane.scaledNormal(problem_.camera, ray_);
    wanted &= (plane.inverseDepth > problem_.minInverseDepth) & (plane.inverseDepth < problem_.maxInverseDepth) &
              (square(plane.inverseDepth) > square(kMinFacing) * dot(normal, normal) * dot(ray_, ray_));
    Float cost = Float{} + 2 * kWorstCost;
    CombinedCost<Float> combined{cost, Float{}};
    if (L::any(wanted)) combined = costOf(plane);
    cost = wanted ? combined.total : cost;
    if (hypothesis == Hypothesis::Nearer) {
      nearerCost_ = cost;
      occludedShare_ = combined.occludedShare;
    }
    if (hypothesis == Hypothesis::Farther) fartherCost_ = cost;
    const Mask better = cost < cost_;
    best_ = {better ? plane.inverseDepth : best_.inverseDepth, better ? plane.gradientX : best_.gradientX,
             better ? plane.gradientY : best_.gradientY};
    cost_ = lesser(cost, cost_);
  }

  RS_SHARED void store(Mask mask, float settledCost, float settledGain) const {
    const Mask isSettled = (cost_ < settledCost) & (L::gatherFloat(problem_.field.costs, pixel_) - cost_ < settledGain);
    L::scatter(problem_.field.chosenSources, pixel_, L::gatherInt(problem_.field.chosenSources, pixel_) | kSettled,
               mask & isSettled);
    problem_.field.store<L>(pixel_, best_, mask);
    L::scatter(problem_.field.costs, pixel_, cost_, mask);
    L::scatter(problem_.field.variances, pixel_, disparityVariance() * square(pixelOfDisparity_), mask);
  }

 private:
  // The step of Nearer and Farther, in pixels of disparity. A longer one leaves the range in which the cost is a
  // parabola; with a shorter one, rounding swamps the curvature.
  static constexpr float kStep = 0.3F;

  // As in least squares, the variance is the residual over the cost's curvature. Blur and weak texture flatten the
  // cost, while noise and pose error raise its minimum. A poor NCC also has curvature by chance, so there it counts for
  // less.
  [[nodiscard]] RS_SHARED Float disparityVariance() const {
    constexpr float kPerResidual = 0.1F;     // about two over the independent samples; checked against rendered depths
    constexpr float kMinResidual = 0.01F;    // keeps a perfect match from having a variance of 0
    const Float unknown = Float{} + 100.0F;  // so large that any measured depth outweighs it
    const Float curvature = (nearerCost_ + fartherCost_ - 2.0F * middleCost_) * (1 / square(kStep));
    const Float residual = greater(cost_ - kOccludedCost * occludedShare_, Float{}) / (1.01F - occludedShare_);
    const Float signalShare = greater(1.0F - residual * 1.2F, Float{} + 0.1F);
    const Float variance = (residual + kMinResidual) * kPerResidual / (curvature * square(square(signalShare)));
    const Mask isMeasured = (curvature > 1e-4F) & (greater(nearerCost_, fartherCost_) < 2 * kWorstCost);
    return isMeasured ? lesser(variance, unknown) : unknown;
  }

  [[nodiscard]] RS_SHARED CombinedCost<Float> costOf(const Plane<Float>& plane) const {
    std::array<Float, kChosenSources> costs;
    RS_UNROLL
    for (Float& cost : costs) cost = Float{} + kWorstCost;
    const int slots = lesser(+kChosenSources, problem_.sourceCount);
    RS_NO_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      costs[slot] = nccCost<L>(problem_.atlas, problem_.settings, patch_, sources_[slot], plane);
    }
    return combineCosts(costs, problem_.sourceCount);
  }

  RS_SHARED Plane<Float> propose(Hypothesis hypothesis, Mask& wanted) {
    switch (hypothesis) {
      case Hypothesis::FitNeighbours:
        return fitNeighbours(wanted);
      case Hypothesis::RandomPlane: {
        // A random plane seldom beats an NCC of 0.7, so it is not worth evaluating there.
        wanted = cost_ > 0.3F;
        const float range = problem_.maxInverseDepth - problem_.minInverseDepth;
        return withPerturbedNormal(
            {problem_.minInverseDepth + square(uniform() * 0.5F + 0.5F) * range, Float{}, Float{}}, 1.2F);
      }
      case Hypothesis::PerturbPlane:
        return withPerturbedNormal(
            {best_.inverseDepth + uniform() * 2.0F * pixelOfDisparity_, best_.gradientX, best_.gradientY}, 0.6F);
      case Hypothesis::PerturbNormal:
        return withPerturbedNormal(best_, 0.2F);
      case Hypothesis::Nearer:
        middle_ = best_.inverseDepth;
        middleCost_ = cost_;
        return atDisparity(Float{} + kStep);
      case Hypothesis::Farther:
        return atDisparity(Float{} - kStep);
      case Hypothesis::Parabola: {
        const Float secondDifference = greater(nearerCost_ + fartherCost_ - 2.0F * middleCost_, Float{} + 1e-6F);
        // This is a Newton step, limited to three times kStep because a flat parabola's minimum may lie anywhere.
        return atDisparity(clampTo(0.5F * (fartherCost_ - nearerCost_) / secondDifference, -3.0F, 3.0F) * kStep);
      }
      default:
        return bestNeighbour(static_cast<int>(hypothesis), wanted);
    }
  }

  // Returns the pixel at an offset, or this pixel where the offset leaves the image.
  [[nodiscard]] RS_SHARED Int pixelAt(int dx, int dy) const {
    if (y_ + dy < 0 || y_ + dy >= problem_.camera.height) return pixel_;
    return ((x_ + dx >= 0) & (x_ + dx < problem_.camera.width)) ? pixel_ + (dy * problem_.camera.width + dx) : pixel_;
  }

  // Adaptive checkerboard sampling: of four neighbours in one direction, takes the plane with the lowest cost.
  RS_SHARED Plane<Float> bestNeighbour(int hypothesis, Mask& wanted) const {
    const int sign = hypothesis % 2 * 2 - 1;
    const bool vertical = hypothesis / 2 % 2 == 1;
    const bool far = hypothesis >= 4;
    Float lowest = Float{} + kSkippedCost;
    Int from = pixel_;
    Vec2<Float> offset{};
    RS_UNROLL
    for (int k = 0; k < 4; ++k) {
      // Offsets with an odd sum reach the other colour. Near neighbours fan out; far ones lie on a line.
      const int along = sign * (far ? 7 + 6 * k : (k == 0 ? 1 : (k == 3 ? 5 : 2)));
      const int aside = far || k % 3 == 0 ? 0 : 2 * k - 3;
      const auto [dx, dy] = problem_.matched.offsetOf(vertical ? aside : along, vertical ? along : aside);
      const Int other = pixelAt(dx, dy);
      const Float cost = L::gatherFloat(problem_.field.costs, other);
      const Mask better = (cost < lowest) & (other != pixel_);
      lowest = better ? cost : lowest;
      from = better ? other : from;
      offset = {better ? Float{} - static_cast<float>(dx) : offset.x,
                better ? Float{} - static_cast<float>(dy) : offset.y};
    }
    const Plane<Float> plane = problem_.field.planeAt<L>(from).movedBy(offset.x, offset.y);
    const Float change =
        magnitude(plane.inverseDepth - best_.inverseDepth) +
        3.0F * (magnitude(plane.gradientX - best_.gradientX) + magnitude(plane.gradientY - best_.gradientY));
    // A plane within 0.3 pixels of disparity of the present one is not worth evaluating; refinement covers that range.
    wanted = (from != pixel_) & (change > 0.3F * pixelOfDisparity_);
    return plane;
  }

  RS_SHARED Plane<Float> fitNeighbours(Mask& wanted) const {
    const MatchedPixels& matched = problem_.matched;
    // Odd, to reach the other colour. A shorter baseline gives a noisier gradient.
    const int baseline = matched.isQuincunx ? 3 : 5;
    const auto at = [&](int first, int second) {
      const auto [dx, dy] = matched.offsetOf(first, second);
      const Int other = pixelAt(dx, dy);
      wanted &= other != pixel_;
      return L::gatherFloat(problem_.field.inverseDepths, other);
    };
    const Vec2<Float> gradient =
        matched.offsetOf(at(baseline, 0) - at(-baseline, 0), at(0, baseline) - at(0, -baseline)) *
        L::all(0.5F / static_cast<float>(matched.isQuincunx ? 2 * baseline : baseline));
    return {(at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) * 0.25F, gradient.x, gradient.y};
  }

  [[nodiscard]] RS_SHARED Plane<Float> atDisparity(Float pixels) const {
    return {middle_ + pixels * pixelOfDisparity_, best_.gradientX, best_.gradientY};
  }

  // Perturbs the normal at random. `amount` is about the tangent of the largest rotation.
  RS_SHARED Plane<Float> withPerturbedNormal(Plane<Float> plane, float amount) {
    const Float scale = plane.inverseDepth * (amount / problem_.camera.fx);
    plane.gradientX += uniform() * scale;
    plane.gradientY += uniform() * scale;
    return plane;
  }

  // Returns a uniform random number in [-1, 1).
  RS_SHARED Float uniform() {
    random_ = mixBits(random_ + 0x9e3779b9U);
    return L::toFloat(bitCast<Int>(random_) >> 8) * 0x1p-23F;
  }

  const StereoProblem& problem_;
  Int x_;
  int y_;
  Int pixel_;
  ReferencePatch<L> patch_;
  Vec3<Float> ray_;
  Plane<Float> best_;
  Float cost_;
  typename L::Bits random_;
  std::array<LaneSourceWarp<L>, kChosenSources> sources_;
  Float pixelOfDisparity_{};  // the inverse depth that one pixel of disparity stands for
  Float middle_{}, middleCost_{}, nearerCost_{}, fartherCost_{}, occludedShare_{};
};

// One half of a PatchMatch iteration: updates the pixels of one colour of the checkerboard.
struct SweepPlanes {
  StereoProblem problem;
  std::array<Hypothesis, 16> hypotheses;
  int hypothesisCount;
  int colour;
  uint32_t seed;
  float settledCost, settledGain;

  template <class L>
  RS_SHARED void run(int first, int row) const {
    const int y = problem.matched.rowOf(row, colour);
    const auto [x, wanted] = problem.lanesAt<L>(first, y, colour, colour);
    if (!L::any(wanted)) return;
    PixelSearch<L> search(problem, x, y, seed);
    RS_NO_UNROLL
    for (int i = 0; i < hypothesisCount; ++i) search.attempt(hypotheses[i]);
    search.store(wanted, settledCost, settledGain);
  }
};

}  // namespace resurface::kernels
