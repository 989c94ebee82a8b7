// The kernels before a PatchMatch pass: they fill the atlas, initialise the planes and list the pixels to match.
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

// Fills one row of PendingPixels. Each colour's columns are split into runs, which are counted and then written.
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
      const int first = problem.matched.firstColumn(static_cast<int>(y), run / kRuns);
      if (first < 0) return;
      for (int x = run % kRuns * length + first; x < lesser((run % kRuns + 1) * length, width); x += 2) {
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

}  // namespace resurface::kernels
