// The kernels before and after a PatchMatch pass: they fill the atlas, initialise the planes and write the depth map.
#pragma once

#include "densify/depth/patch_match_math.h"

namespace resurface::kernels {

// A depth map of the same scale as a pass, or of half that scale.
struct EarlierMap {
  ImageView<const DepthPixel> map;
  int halvings;

  [[nodiscard]] RS_SHARED const DepthPixel& pixelAt(int x, int y) const {
    return map.clamped(x >> halvings, y >> halvings);
  }

  // Returns the map's plane at a pixel of `camera`, or zeros where it has none.
  [[nodiscard]] RS_SHARED Plane<float> planeAt(const Pinhole& camera, int x, int y) const {
    const Vec2<int> from{lesser(x >> halvings, map.width - 1), lesser(y >> halvings, map.height - 1)};
    const DepthPixel pixel = map(from.x, from.y);
    if (pixel.depth == 0) return {};
    const float half = 0.5F * static_cast<float>(halvings);
    const Vec2f at = from.as<float>() * static_cast<float>(1 << halvings) + Vec2f{half, half};
    const Vec3f normal = unpackNormal<gpu::OneLane>(pixel.normalAndCost);
    return Plane<float>::through(camera, camera.localRay(at.x, at.y), 1 / pixel.depth, normal)
        .movedBy(static_cast<float>(x) - at.x, static_cast<float>(y) - at.y);
  }
};

// Copies one image into the atlas with a clamped border. Each word holds a 2x2 block, so a bilinear sample is one load.
struct FillQuads {
  ImageView<const uint16_t> grey;
  int32_t* corner;
  int stride;

  RS_SHARED void operator()(int column, int row) const {
    const auto byteAt = [&](int dx, int dy) {
      return (grey.clamped(column - kAtlasBorder + dx, row - kAtlasBorder + dy) + 128U) >> 8U;
    };
    const uint32_t quad = byteAt(0, 0) | byteAt(1, 0) << 8U | byteAt(0, 1) << 16U | byteAt(1, 1) << 24U;
    corner[row * stride + column] = static_cast<int32_t>(quad ^ 0x80808080U);
  }
};

struct FillInverseDepths {
  Pinhole camera;
  EarlierMap earlier;
  float* origin;
  int stride;

  RS_SHARED void operator()(int x, int y) const { origin[y * stride + x] = earlier.planeAt(camera, x, y).inverseDepth; }
};

// Starts each pixel at its earlier plane, or else at a random fronto-parallel one, and chooses its patch size.
struct StartPlanes {
  // Under this contrast of two grey levels, a small patch would see mostly noise.
  static constexpr int kMinContrast = 2 * 256;

  StereoProblem problem;
  ImageView<const uint16_t> grey;
  EarlierMap earlier;
  ImageView<const float> agreed;  // may be empty
  uint32_t seed;
  int minSpacing;

  // Returns the mean absolute difference from eight pixels around, in 256ths of a grey level.
  [[nodiscard]] RS_SHARED int contrastAt(int x, int y) const {
    int sum = 0;
    RS_UNROLL
    for (int k = 0; k < 9; ++k) sum += magnitude(grey.clamped(x + (k % 3 - 1) * 2, y + (k / 3 - 1) * 2) - grey(x, y));
    return sum / 8;
  }

  RS_SHARED void operator()(int x, int y) const {
    const int pixel = y * problem.camera.width + x;
    Plane<float> plane = earlier.planeAt(problem.camera, x, y);
    if (!(plane.inverseDepth > problem.minInverseDepth && plane.inverseDepth < problem.maxInverseDepth)) {
      const auto share = static_cast<float>(square(Random(seed, pixel).uniform()));
      plane = {problem.minInverseDepth + share * (problem.maxInverseDepth - problem.minInverseDepth), 0, 0};
    }
    problem.field.store<gpu::OneLane>(pixel, plane, true);
    const bool isPlain = contrastAt(x, y) < kMinContrast;
    // A small patch follows curves and thin parts; a larger one finds texture where there is little.
    const int spacing = isPlain ? 2 : minSpacing;
    const bool isUsable = (grey(x, y) & 1) != 0;
    const bool isSettled = agreed.width > 0 && (agreed(x, y) > 0 || isPlain);
    const float cost = isSettled ? unpackCost<gpu::OneLane>(earlier.map(x, y).normalAndCost) : kWorstCost;
    problem.field.costs[pixel] = isUsable ? cost : kSkippedCost;
    problem.field.chosenSources[pixel] = isUsable && !isSettled ? spacing << kSpacingShift : kNoSources;
  }
};

// Fills one row of PendingPixels. Each parity's columns are split into runs, which are counted and then written.
struct ListPendingPixels {
  static constexpr int kRuns = 32;
  using Scratch = std::array<int, size_t{2} * kRuns>;

  StereoProblem problem;

  template <class Team>
  RS_SHARED void operator()(const Team& team, uint32_t y, Scratch& starts) const {
    const int width = problem.camera.width;
    const size_t row = size_t{y} * width;
    const int length = 2 * (width / (2 * kRuns) + 1);
    const auto forEachPending = [&](int run, const auto& visit) {
      for (int x = run % kRuns * length + run / kRuns; x < lesser((run % kRuns + 1) * length, width); x += 2) {
        if ((problem.field.chosenSources[row + x] & kSettled) == 0) visit(x);  // kNoSources has that bit too
      }
    };
    team.share(2 * kRuns, [&](int run) {
      starts[run] = 0;
      forEachPending(run, [&](int /*x*/) { ++starts[run]; });
    });
    team.share(1, [&](int /*only*/) {
      int count = 0;
      for (int run = 0; run < 2 * kRuns; ++run) {
        const int own = starts[run];
        starts[run] = count;
        problem.pending.ends[2 * y + run / kRuns] = count += own;
      }
    });
    team.share(2 * kRuns,
               [&](int run) { forEachPending(run, [&](int x) { problem.pending.columns[row + starts[run]++] = x; }); });
  }
};

// Merges each pixel's new plane with its earlier one by inverse-variance weighting, so that a finer scale decides only
// where it is the more certain.
struct FinishMap {
  // A coarser scale's standard deviation grows by this, since a wide patch fits a curved surface less well.
  static constexpr float kGrowthPerScale = 1.2F;
  // A coarser scale's variance is multiplied by this in the weights, since it does not include that scale's bias.
  static constexpr float kFinerScaleFavour = 8;
  // A match under this cost may overrule the prior. If the limit is higher, noise replaces good coarse depths.
  static constexpr float kGoodCost = 0.4F;

  StereoProblem problem;
  EarlierMap earlier;
  ImageView<DepthPixel> map;

  struct Estimate {
    Plane<float> plane;
    float variance;  // of the inverse depth
    float cost;
    int reach;  // the patch's radius, in pixels
  };

  [[nodiscard]] RS_SHARED Estimate earlierAt(int x, int y) const {
    const DepthPixel& pixel = earlier.pixelAt(x, y);
    const Plane<float> plane = earlier.planeAt(problem.camera, x, y);
    const float growth = earlier.halvings > 0 ? kGrowthPerScale : 1;
    return {plane, square(plane.inverseDepth * unpackUncertainty(pixel.uncertainty) * growth),
            unpackCost<gpu::OneLane>(pixel.normalAndCost), pixel.reach << earlier.halvings};
  }

  [[nodiscard]] RS_SHARED Estimate merged(const Estimate& own, const Estimate& prior) const {
    if (prior.reach == 0 || !(prior.plane.inverseDepth > 0)) return own;
    const float squaredResidual = square(own.plane.inverseDepth - prior.plane.inverseDepth);
    // A good match far from the prior shows detail that the prior missed.
    const float unmodelledVariance = 0.5F * clampTo((kGoodCost - own.cost) * 10, 0.0F, 1.0F) * squaredResidual;
    const float priorVariance = prior.variance * (earlier.halvings > 0 ? kFinerScaleFavour : 1) + unmodelledVariance;
    // Estimates three standard deviations apart are two surfaces, and their mean would be neither.
    if (squaredResidual > 9 * (own.variance + prior.variance))
      return own.variance < priorVariance || own.cost < prior.cost ? own : prior;
    const float gain = priorVariance / (priorVariance + own.variance);
    // The narrower patch measures the plane's gradient less well, so its variance counts double there.
    const float gradientGain = priorVariance / (priorVariance + 2 * own.variance);
    const auto mix = [](float from, float to, float part) { return from + (to - from) * part; };
    return {{mix(prior.plane.inverseDepth, own.plane.inverseDepth, gain),
             mix(prior.plane.gradientX, own.plane.gradientX, gradientGain),
             mix(prior.plane.gradientY, own.plane.gradientY, gradientGain)},
            lesser(own.variance, prior.variance + unmodelledVariance),
            mix(prior.cost, own.cost, gain),
            gain > 0.5F ? own.reach : prior.reach};
  }

  RS_SHARED void operator()(int x, int y) const {
    const PlaneField& field = problem.field;
    const int pixel = y * map.width + x;
    if (field.costs[pixel] >= kSkippedCost) {
      map(x, y) = {0, packNormalAndCost<gpu::OneLane>({0, 0, -1}, kWorstCost)};
      return;
    }
    const int32_t chosen = field.chosenSources[pixel];
    if (chosen == kNoSources) {
      map(x, y) = earlier.map(x, y);
      return;
    }
    const Estimate best = merged({field.planeAt<gpu::OneLane>(pixel), field.variances[pixel], field.costs[pixel],
                                  kPatchRadius * ((chosen & ~kSettled) >> kSpacingShift)},
                                 earlierAt(x, y));
    const Vec3f ray = problem.camera.localRay(static_cast<float>(x), static_cast<float>(y));
    const float depth = withPrecision<kDepthBits>(1 / best.plane.inverseDepth);
    map(x, y) = {depth,
                 packNormalAndCost<gpu::OneLane>(-normalized(best.plane.scaledNormal(problem.camera, ray)), best.cost),
                 packUncertainty(sqrtf(best.variance) * depth), static_cast<uint8_t>(lesser(best.reach, 255))};
  }
};

}  // namespace resurface::kernels
