// Into and out of a PatchMatch pass: the atlas, the starting planes, the finished map.
#pragma once

#include "densify/depth/patch_match_math.h"

namespace resurface::kernels {

// A depth map of the same scale as a pass, or of half that scale.
struct EarlierMap {
  ImageView<const DepthPixel> map;
  int halvings;

  // Its plane at a pixel of `camera`; all 0 where it has none.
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

// Runs over one image and its border.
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

struct StartPlanes {
  static constexpr int kPlain = 2 * 256;  // contrast

  StereoProblem problem;
  ImageView<const uint16_t> grey;
  EarlierMap earlier;
  ImageView<const float> agreed;  // may be empty
  uint32_t seed;
  int leastSpacing;

  // The mean difference from eight pixels around, in 256ths of a grey level.
  [[nodiscard]] RS_SHARED int contrastAt(int x, int y) const {
    int sum = 0;
    RS_UNROLL
    for (int k = 0; k < 9; ++k) sum += magnitude(grey.clamped(x + (k % 3 - 1) * 2, y + (k / 3 - 1) * 2) - grey(x, y));
    return sum / 8;
  }

  RS_SHARED void operator()(int x, int y) const {
    const int pixel = y * problem.camera.width + x;
    Plane<float> plane = earlier.planeAt(problem.camera, x, y);
    if (!(plane.inverseDepth > problem.leastInverseDepth && plane.inverseDepth < problem.mostInverseDepth)) {
      const auto share = static_cast<float>(square(Random(seed, pixel).uniform()));
      plane = {problem.leastInverseDepth + share * (problem.mostInverseDepth - problem.leastInverseDepth), 0, 0};
    }
    problem.field.store<gpu::OneLane>(pixel, plane, true);
    const bool isPlain = contrastAt(x, y) < kPlain;
    // A small patch follows curves and thin parts; a larger one finds texture where there is little.
    const int spacing = isPlain ? 2 : leastSpacing;
    const bool isUsable = (grey(x, y) & 1) != 0;
    const bool isSettled = agreed.width > 0 && (agreed(x, y) > 0 || isPlain);
    const float cost = isSettled ? unpackCost<gpu::OneLane>(earlier.map(x, y).normalAndCost) : kWorstCost;
    problem.field.costs[pixel] = isUsable ? cost : kSkippedCost;
    problem.field.chosenSources[pixel] = isUsable && !isSettled ? spacing << kSpacingShift : kNoSources;
  }
};

struct ListPendingPixels {
  StereoProblem problem;

  RS_SHARED void operator()(uint32_t y) const {
    const size_t row = size_t{y} * problem.camera.width;
    int count = 0;
    for (int parity = 0; parity < 2; ++parity) {
      for (int x = parity; x < problem.camera.width; x += 2) {
        if (problem.field.chosenSources[row + x] != kNoSources) problem.pending.columns[row + count++] = x;
      }
      problem.pending.ends[2 * y + parity] = count;
    }
  }
};

struct FinishMap {
  StereoProblem problem;
  ImageView<DepthPixel> map;

  RS_SHARED void operator()(int x, int y) const {
    const int pixel = y * map.width + x;
    const Plane<float> plane = problem.field.planeAt<gpu::OneLane>(pixel);
    const Vec3f ray = problem.camera.localRay(static_cast<float>(x), static_cast<float>(y));
    const Vec3f normal = -normalized(plane.scaledNormal(problem.camera, ray));
    const float cost = problem.field.costs[pixel];
    map(x, y) = {cost < kSkippedCost ? 1 / plane.inverseDepth : 0, packNormalAndCost<gpu::OneLane>(normal, cost)};
  }
};

}  // namespace resurface::kernels
