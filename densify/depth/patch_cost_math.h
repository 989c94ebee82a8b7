// The photo-consistency of a slanted plane at one pixel: one minus the bilaterally weighted normalised
// cross-correlation (NCC) between the reference patch and its warp into a source view, plus a geometric consistency
// term.
#pragma once

#include <array>

#include "densify/depth/depth_map.h"

namespace resurface::kernels {

inline constexpr int kPatchRadius = 2;  // in samples; a wider patch is slower and rounds off detail
inline constexpr int kPatchSide = 2 * kPatchRadius + 1;
inline constexpr int kPatchSamples = kPatchSide * kPatchSide;
inline constexpr int kAtlasBorder = 16;  // the farthest that a warped patch may reach, in pixels
inline constexpr float kWorstCost = 1;   // that of an NCC of 0; negative correlations cost no more

// A plane's inverse depth is linear in the pixel coordinates.
template <class Float>
struct Plane {
  Float inverseDepth;
  Float gradientX, gradientY;

  [[nodiscard]] RS_SHARED Plane movedBy(Float dx, Float dy) const {
    return {inverseDepth + gradientX * dx + gradientY * dy, gradientX, gradientY};
  }

  // In the camera's frame, away from the camera, and of such a length that dot(result, ray) = inverseDepth.
  [[nodiscard]] RS_SHARED Vec3<Float> scaledNormal(const Pinhole& camera, const Vec3<Float>& ray) const {
    const Float x = gradientX * camera.fx;
    const Float y = gradientY * camera.fy;
    return {x, y, inverseDepth - x * ray.x - y * ray.y};
  }

  static RS_SHARED Plane through(const Pinhole& camera, const Vec3<Float>& ray, Float inverseDepth,
                                 const Vec3<Float>& normal) {
    const Float scale = inverseDepth / dot(normal, ray);
    return {inverseDepth, normal.x * scale * (1 / camera.fx), normal.y * scale * (1 / camera.fy)};
  }
};

// The reference photo and its sources at one scale, stacked in one array so that each lane can read its own source.
struct Atlas {
  const int32_t* quads;        // see OneLane::sampleQuads
  const float* inverseDepths;  // from the pass before, laid out as `quads`; null without geometric consistency
  int stride;
};

// The terms of the plane-induced homography from the reference view to one source. A reference pixel (x, y) at inverse
// depth w lies at byX x + byY y + base + byInverseDepth w in the source, in homogeneous coordinates.
template <class Float, class Int>
struct SourceWarp {
  Vec3<Float> byX, byY, base, byInverseDepth;
  Float lastX, lastY;
  Float parallax;  // pixels of disparity per unit of inverse depth
  Int origin;      // the atlas index of pixel (0, 0)
};

using ScalarSourceWarp = SourceWarp<float, int32_t>;

template <class L>
using LaneSourceWarp = SourceWarp<typename L::Float, typename L::Int>;

// The reference patch with bilateral weights. They favour samples near the centre and near its grey, which likely share
// its surface.
template <class L>
struct ReferencePatch {
  using Float = typename L::Float;

  std::array<Float, kPatchSamples> weights;     // they sum to 1
  std::array<Float, kPatchSamples> deviations;  // from the weighted mean, times the weight
  Float variance;
  Float spacing;  // pixels between samples

  RS_SHARED ReferencePatch(const Atlas& atlas, typename L::Int centre, typename L::Int step, float greyScale)
      : spacing(L::toFloat(step)) {
    const auto greyAt = [&](typename L::Int offset) {
      return L::toFloat(L::gatherInt(atlas.quads, centre + offset) >> 24);
    };
    const auto toOwnByte =
        typename L::Int{} - (atlas.stride + 1);  // a pixel is the top byte of the quad up and to the left of it
    const Float centreGrey = greyAt(toOwnByte);
    Float total{};
    Float mean{};
    RS_UNROLL
    for (int k = 0; k < kPatchSamples; ++k) {
      const int i = k % kPatchSide - kPatchRadius;
      const int j = k / kPatchSide - kPatchRadius;
      deviations[k] = greyAt(toOwnByte + (j * atlas.stride + i) * step) - centreGrey;
      weights[k] = 1.0F / (square(deviations[k] * greyScale) + (1 + 0.1F * static_cast<float>(i * i + j * j)));
      total += weights[k];
      mean += weights[k] * deviations[k];
    }
    const Float perTotal = 1.0F / total;
    mean *= perTotal;
    variance = Float{};
    RS_UNROLL
    for (int k = 0; k < kPatchSamples; ++k) {
      const Float deviation = deviations[k] - mean;
      weights[k] *= perTotal;
      deviations[k] = weights[k] * deviation;
      variance += deviations[k] * deviation;
    }
  }
};

struct CostSettings {
  float greyScale;          // one over the grey difference that halves a sample's weight
  float noiseVariance;      // is added to both variances in the NCC, so that textureless patches do not correlate
  float consistencyWeight;  // the most that disagreeing with a source's depth map costs
};

// Returns 1 - NCC, plus the geometric consistency term. `source.base` must already include the pixel's own x and y.
// Across the patch, the homography is replaced by its Jacobian at the centre, which is an affine warp.
template <class L>
RS_SHARED typename L::Float nccCost(const Atlas& atlas, const CostSettings& settings, const ReferencePatch<L>& patch,
                                    const LaneSourceWarp<L>& source, const Plane<typename L::Float>& plane) {
  using Float = typename L::Float;
  using Int = typename L::Int;
  const Vec3<Float> centre = source.base + source.byInverseDepth * plane.inverseDepth;
  const Float perZ = 1.0F / centre.z;
  const Vec2<Float> at{centre.x * perZ, centre.y * perZ};
  const Float perStep = perZ * patch.spacing;
  const auto stepAlong = [&](const Vec3<Float>& by, Float gradient) {
    const Vec3<Float> change = by + source.byInverseDepth * gradient;
    return Vec2<Float>{change.x - at.x * change.z, change.y - at.y * change.z} * perStep;
  };
  const Vec2<Float> right = stepAlong(source.byX, plane.gradientX);
  const Vec2<Float> down = stepAlong(source.byY, plane.gradientY);
  constexpr float kLongestSteps = (kAtlasBorder - 1.0F) / kPatchRadius;
  // The warped patch must stay within the atlas's border. One that is mirrored, or shrunk to under a tenth of its area,
  // has too few distinct pixels to compare.
  const typename L::Mask usable = (centre.z > 0.0F) & (at.x >= 0.0F) & (at.y >= 0.0F) & (at.x <= source.lastX) &
                                  (at.y <= source.lastY) & (magnitude(right.x) + magnitude(down.x) < kLongestSteps) &
                                  (magnitude(right.y) + magnitude(down.y) < kLongestSteps) &
                                  (right.x * down.y - right.y * down.x > 0.1F * square(patch.spacing));
  if (!L::any(usable)) return Float{} + kWorstCost;

  // Positions are in 8.8 fixed point, with x in the low half of a word and y in the high half.
  const auto fixed = [&](Float value) { return L::toInt((usable ? value : Float{}) * 256.0F + 4096.5F) - 4096; };
  const Int x = fixed(at.x);
  const Int y = fixed(at.y);
  const Int pixel = source.origin + (y >> 8) * atlas.stride + (x >> 8);
  const Int corner = pixel - kAtlasBorder * (atlas.stride + 1);
  const Int stepRight = fixed(right.x) + fixed(right.y) * 65536;
  const Int stepDown = fixed(down.x) + fixed(down.y) * 65536;
  Int rowStart = (x & 255) + (y & 255) * 65536 + kAtlasBorder * 256 * 65537 - (stepRight + stepDown) * kPatchRadius;
  Float sum{};
  Float sumOfSquares{};
  Float covariance{};
  RS_UNROLL
  for (int j = 0; j < kPatchSide; ++j) {
    Int position = rowStart;
    RS_UNROLL
    for (int i = 0; i < kPatchSide; ++i) {
      const Float grey = L::toFloat(L::sampleQuads(atlas.quads, atlas.stride, corner, position));
      const Float weighted = grey * patch.weights[j * kPatchSide + i];
      sum += weighted;
      sumOfSquares = L::fma(weighted, grey, sumOfSquares);
      covariance = L::fma(patch.deviations[j * kPatchSide + i], grey, covariance);
      position += stepRight;
    }
    rowStart += stepDown;
  }
  constexpr float kPerSampleUnit = 1.0F / (255 * 255);
  const Float variance = greater(sumOfSquares - sum * sum, Float{}) * square(kPerSampleUnit);
  Float cost = 1.0F - covariance * kPerSampleUnit /
                          L::sqrt((variance + settings.noiseVariance) * (patch.variance + settings.noiseVariance));

  if (atlas.inverseDepths != nullptr) {
    const Int nearest = pixel + ((y >> 7) & 1) * atlas.stride + ((x >> 7) & 1);
    const Float disparity =
        magnitude(L::gatherFloat(atlas.inverseDepths, nearest) - plane.inverseDepth * perZ) * source.parallax;
    // The first pixel of disparity is free, as the source's map is noisy too. The cost is capped from three pixels on,
    // since the point may be occluded there.
    cost += clampTo(disparity * 0.5F - 0.5F, 0.0F, 1.0F) * settings.consistencyWeight;
  }
  return usable ? lesser(cost, Float{} + kWorstCost) : Float{} + kWorstCost;
}

}  // namespace resurface::kernels
