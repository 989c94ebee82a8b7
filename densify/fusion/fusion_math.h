// The kernels of depth map fusion: the geometric consistency check, and the choice of the pixels that become points.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface::kernels {

// The spread is the scale, in pixels, at which noisy depths form a smooth surface; a point's footprint is widened by
// it. Its square root is packed in place of a cost, and this is the largest value that fits.
inline constexpr float kMaxSpread = 32;

// A neighbouring view. AgreeOnDepths reads its `estimates`, and FlagFinestPixels its `agreedDepths`.
struct FusionView {
  Pinhole camera;
  const DepthPixel* estimates;
  const float* agreedDepths;
  bool isEarlier;  // its index is below that of the view being fused
};

template <class Float, class Int>
struct AgreedPixels {
  Pinhole camera;
  Float* depths;
  Int* normals;   // in the world's frame, packed with the spread in place of a cost
  Int* agreeing;  // a bit per neighbour
};
using AgreedView = AgreedPixels<const float, const int32_t>;

// Pixels of a depth map, one per lane.
template <class L>
struct DepthLanes {
  using Float = typename L::Float;
  static constexpr int kWords = sizeof(DepthPixel) / 4;

  Float depth;
  Vec3<Float> normal;
  Float cost;
  Float uncertainty;  // as a share of the depth
  Float patchRadius;
  typename L::Int state;

  [[nodiscard]] RS_SHARED typename L::Mask isUsable(float maxCost) const {
    return (cost < maxCost) & (state != static_cast<int>(DepthState::Fattened));
  }

  static RS_SHARED DepthLanes at(const DepthPixel* map, typename L::Int pixel) {
    const typename L::Int packed = L::gatherInt(map, pixel * kWords + 1);
    const typename L::Int rest = L::gatherInt(map, pixel * kWords + 2);
    return {L::gatherFloat(map, pixel * kWords),          unpackNormal<L>(packed),        unpackCost<L>(packed),
            L::toFloat(rest & 0xffff) * kUncertaintyUnit, L::toFloat((rest >> 16) & 255), rest >> 24};
  }
};

// The points of the pixels after a thread's own. A row's points land in another map where the CPU cannot foresee, so it
// would mostly wait for memory.
template <class L>
class NextPoints {
 public:
  RS_SHARED NextPoints(const Pinhole& camera, const DepthPixel* map, int firstX, int y) {
    if constexpr (L::kCount > 1) {
      const auto x = lesser(L::laneIndex() + (firstX + L::kCount), typename L::Int{} + (camera.width - 1));
      const auto depth = L::gatherFloat(map, (x + y * camera.width) * DepthLanes<L>::kWords);
      const auto ray = camera.localRay(L::toFloat(x), L::all(static_cast<float>(y)));
      points_ = gpu::broadcast<L>(camera.centre) + camera.rotation.transposed() * ray * depth;
    }
  }

  RS_SHARED void prefetchFrom(const FusionView& other) const {
    const auto seen = other.camera.nearestPixel<L>(other.camera.toCamera(points_));
    L::prefetch(other.estimates, seen.index * DepthLanes<L>::kWords + 1);
  }

 private:
  Vec3<typename L::Float> points_{};
};

// Averages each pixel's depth and normal with those of the neighbours that agree, by inverse variance, or clears it.
struct AgreeOnDepths {
  static constexpr float kMinDeviation = 0.1F;  // footprints; keeps any one view from taking all the weight
  static constexpr float kMaxChange = 0.03F;  // of the depth; however uncertain, depths farther apart are not averaged
  // Small errors of pose part the views by a few tolerances. Such views are averaged too, or they would give two
  // sheets.
  static constexpr float kSquaredTolerancesAveraged = 4;
  // A depth that only two views agree on is less safe, so it must stay under this share of `maxUncertainty`.
  static constexpr float kPairUncertainty = 0.7F;
  static constexpr float kMaxPairDissenters = 4;
  static constexpr float kMinFacing = 0.3F;  // the least share of an error of depth that counts as across the surface

  AgreedPixels<float, int32_t> own;
  const DepthPixel* estimates;
  const FusionView* neighbours;
  int neighbourCount;
  int minViews;
  float maxCost, maxDisparity, minCosine, maxUncertainty;
  float middleDepth;  // of the view's range

  // `tolerance` is squared. Its disparity term is capped at 1% of the depth, or a short baseline would confirm
  // anything, and the neighbour's variance so that a vague depth does not agree with everything. `deviation` is the
  // mean's error, from its predicted variance and the views' scatter, in footprints along the normal. Cells much finer
  // than the noise would mesh the noise, so a footprint spans 3 of them. `across` is the variance across the surface,
  // which is less at a glancing angle, as on a street. Far off, such normals are too often noise.
  template <class L>
  RS_SHARED void run(int firstX, int y) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    using Mask = typename L::Mask;
    const Int lane = L::laneIndex() + firstX;
    const Int x = lesser(lane, Int{} + (own.camera.width - 1));
    const Int pixel = x + y * own.camera.width;
    const auto estimate = DepthLanes<L>::at(estimates, pixel);
    const Float depth = estimate.depth;
    const Mat3f toWorld = own.camera.rotation.transposed();
    const Vec3<Float> ray = toWorld * own.camera.localRay(L::toFloat(x), L::toFloat(Int{} + y));
    const Vec3<Float> normal = toWorld * estimate.normal;
    const Mask usable = estimate.isUsable(maxCost);
    const float varianceFloor = square(kMinDeviation / own.camera.fx);  // from here, lengths are shares of the depth
    const Float variance = square(estimate.uncertainty) + varianceFloor;
    const Float perDepth = 1.0F / depth;
    Float weightSum = 1.0F / variance;
    Float changeSum{};
    Float sumOfSquares{};
    Vec3<Float> normalSum = normal * weightSum;
    Float views = Float{} + 1.0F;
    Float dissenters{};
    Int agreeing{};
    const NextPoints<L> next(own.camera, estimates, firstX, y);
    for (int n = 0; n < neighbourCount && L::any(usable); ++n) {
      const FusionView& other = neighbours[n];
      const Vec3f ownCentre = other.camera.toCamera(own.camera.centre);
      const Vec3<Float> direction = other.camera.rotation * ray;
      const Vec3<Float> point = gpu::broadcast<L>(ownCentre) + direction * depth;
      const auto seen = other.camera.nearestPixel<L>(point);
      if constexpr (L::kCount > 1) next.prefetchFrom(other);
      if (!L::any(seen.inside)) continue;
      const auto found = DepthLanes<L>::at(other.estimates, seen.index);
      const Vec3<Float> otherPoint = other.camera.localRay(seen.x, seen.y) * found.depth;

      // Where this pixel's ray meets the neighbour's plane, and how far that moves the point in the neighbour.
      const Float change = dot(found.normal, otherPoint - point) / dot(found.normal, direction) * perDepth;
      const Float perZ = 1.0F / point.z;
      const Vec2<Float> disparityJacobian =
          Vec2<Float>{direction.x - point.x * perZ * direction.z, direction.y - point.y * perZ * direction.z} *
          (perZ * other.camera.fx * depth);
      const Float otherVariance = square(found.uncertainty * point.z * perDepth) + varianceFloor;
      const Float tolerance =
          lesser(square(maxDisparity) / dot(disparityJacobian, disparityJacobian), Float{} + square(0.01F)) +
          2.0F * (variance + lesser(otherVariance, 4.0F * variance));
      const Vec3<Float> worldNormal = other.camera.rotation.transposed() * found.normal;
      const Mask compared = usable & seen.inside & found.isUsable(maxCost);
      const Mask isAlike =
          compared & (square(change) < lesser(tolerance * kSquaredTolerancesAveraged, Float{} + square(kMaxChange))) &
          (dot(worldNormal, normal) > minCosine);
      const Mask agrees = isAlike & (square(change) < tolerance);
      const Float weight = isAlike ? 1.0F / otherVariance : Float{};
      const Float accepted = isAlike ? change : Float{};
      weightSum += weight;
      changeSum += weight * accepted;
      sumOfSquares += weight * square(accepted);
      normalSum += worldNormal * weight;
      views += agrees ? Float{} + 1.0F : Float{};
      agreeing |= agrees ? Int{} + (1 << n) : Int{};
      // A view dissents if it faces the point, and has it neither confirmed nor occluded by a depth over 2% nearer.
      const Mask faces = dot(other.camera.rotation * normal, point) < -0.3F * point.z;
      const Mask isOccluded = (found.depth > 0.0F) & (found.depth < 0.98F * point.z) & found.isUsable(maxCost);
      dissenters += (seen.inside & faces & !agrees & !isOccluded) ? Float{} + 1.0F : Float{};
    }
    const Float meanVariance = 1.0F / weightSum;
    const Vec3<Float> meanNormal = normalSum / L::sqrt(dot(normalSum, normalSum));
    const Float facing = clampTo(magnitude(dot(meanNormal, ray)) * 1.3F, kMinFacing, 1.0F);
    const Float across = depth < middleDepth ? meanVariance * square(facing) : meanVariance;
    const Mask isPair =
        (views >= 2.0F) & (dissenters <= kMaxPairDissenters) & (across < square(kPairUncertainty * maxUncertainty));
    const Mask kept = isPair | ((views >= static_cast<float>(minViews)) & (across < square(maxUncertainty)));
    const Float mean = changeSum * meanVariance;
    L::scatter(own.depths, pixel, kept ? depth + depth * mean : Float{}, lane == x);
    const Float scatter =
        greater(sumOfSquares * meanVariance - square(mean), Float{}) / greater(views - 1.0F, Float{} + 1.0F);
    const Float deviation =
        L::sqrt(meanVariance + scatter) * own.camera.fx * greater(magnitude(dot(meanNormal, ray)), Float{} + 0.5F);
    const Float spread = greater(deviation * 3.0F, estimate.patchRadius * (1.0F / 16));
    L::scatter(own.normals, pixel, packNormalAndCost<L>(meanNormal, L::sqrt(spread * (1 / kMaxSpread))), lane == x);
    L::scatter(own.agreeing, pixel, agreeing, lane == x);
  }
};

// Rounds a sight map's depths, and marks the pixels that are masked, background or coloured like sky.
struct MarkMaskedSights {
  const Rgba* colours;
  const DepthPixel* estimates;
  float* depths;

  RS_SHARED void operator()(uint32_t pixel) const {
    depths[pixel] = withPrecision<kDepthBits>(depths[pixel]);
    if (depths[pixel] == 0 && mayBeSky(colours[pixel])) depths[pixel] = kSkyColouredSight;
    if (estimates[pixel].state == DepthState::Background) depths[pixel] = kBackgroundSight;
    if (colours[pixel].a == kMaskedOut) depths[pixel] = kMaskedSight;
  }
};

// Returns the area that one pixel of `camera` covers on the surface at a point. The foreshortening is capped at five,
// since at grazing angles a small error of the normal would blow it up.
RS_SHARED float pixelArea(const Pinhole& camera, const Vec3f& position, const Vec3f& normal) {
  const Vec3f toCamera = camera.centre - position;
  const float depth = -dot(camera.rotation.z, toCamera);
  return square(depth / camera.fx) * depth / greater(dot(normal, toCamera), 0.2F * depth);
}

RS_SHARED Point agreedPoint(const AgreedView& view, uint32_t pixel) {
  const Pinhole& camera = view.camera;
  const float depth = view.depths[pixel];
  const Vec2f at = Vec2<uint32_t>{pixel % camera.width, pixel / camera.width}.as<float>();
  const Vec3f position = camera.centre + camera.rotation.transposed() * camera.localRay(at.x, at.y) * depth;
  const Vec3f normal = unpackNormal<gpu::OneLane>(view.normals[pixel]);
  return {position, normal, depth / camera.fx, pixelArea(camera, position, normal), {}};
}

// Returns the mean spread of the agreed pixels around, and at least 1.
RS_SHARED float spreadAround(const AgreedView& view, int x, int y) {
  constexpr int kStep = 3;
  float sum = 0;
  float count = 0;
  for (int k = 0; k < 9; ++k) {
    const int pixel = clampTo(y + (k / 3 - 1) * kStep, 0, view.camera.height - 1) * view.camera.width +
                      clampTo(x + (k % 3 - 1) * kStep, 0, view.camera.width - 1);
    if (!(view.depths[pixel] > 0)) continue;
    sum += unpackCost<gpu::OneLane>(view.normals[pixel]);
    ++count;
  }
  return greater(kMaxSpread * square(sum / count), 1.0F);
}

// Noisy depths give one point for a square of pixels this wide. It is a power of two, so that the grids of all strides
// nest.
RS_SHARED int strideFor(float spread) { return 1 << highestBit(static_cast<uint64_t>(greater(0.8F * spread, 1.0F))); }

// A pixel gives a point unless an agreeing neighbour has one there that is finer.
struct FlagFinestPixels {
  AgreedView own;
  const FusionView* neighbours;
  int neighbourCount;
  Region region;
  const SightView* outlines;
  int outlineCount;
  int outlineViews;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t pixel) const {
    flags[pixel] = 0;
    if (own.depths[pixel] <= 0) return;
    const auto [x, y] = Vec2<uint32_t>{pixel % own.camera.width, pixel / own.camera.width}.as<int>();
    const Point point = agreedPoint(own, pixel);
    if (!region.holds(point.position)) return;
    for (int k = 0; k < neighbourCount; ++k) {
      if ((own.agreeing[pixel] >> k & 1) == 0) continue;
      const FusionView& other = neighbours[k];
      // Near a tie the earlier view wins. The two margins overlap, so that two views never both drop the point.
      const float margin = other.isEarlier ? 1.05F : 0.92F;
      if (pixelArea(other.camera, point.position, point.normal) > margin * point.area) continue;
      const auto seen = other.camera.nearestPixel<gpu::OneLane>(other.camera.toCamera(point.position));
      if (other.agreedDepths[seen.index] > 0) return;
    }
    if (((x | y) & (strideFor(spreadAround(own, x, y)) - 1)) != 0) return;
    flags[pixel] = countMasks(outlines, outlineCount, point.position).masked < outlineViews ? 1 : 0;
  }
};

struct EmitPoints {
  AgreedView view;
  const Rgba* colours;
  const DepthPixel* estimates;
  const uint32_t* pixels;
  Point* points;

  RS_SHARED void operator()(uint32_t i) const {
    Point point = agreedPoint(view, pixels[i]);
    const Pinhole& camera = view.camera;
    const auto [x, y] = Vec2<uint32_t>{pixels[i] % camera.width, pixels[i] / camera.width}.as<int>();
    const float spread = spreadAround(view, x, y);
    const int stride = strideFor(spread);
    point.footprint *= spread;
    if (stride > 1) {
      // The point stands for a square of pixels, so it averages up to 5x5 of them that lie on the same surface.
      const int step = (stride + 3) / 4;
      const int radius = stride / 2 / step;
      Vec3f offset{};
      Vec3f normal{};
      float count = 0;
      for (int k = 0; k < square(2 * radius + 1); ++k) {
        const int pixel = clampTo(y + (k / (2 * radius + 1) - radius) * step, 0, camera.height - 1) * camera.width +
                          clampTo(x + (k % (2 * radius + 1) - radius) * step, 0, camera.width - 1);
        if (!(view.depths[pixel] > 0)) continue;
        const Point other = agreedPoint(view, pixel);
        if (magnitude(dot(other.position - point.position, point.normal)) > 2 * point.footprint) continue;
        offset += other.position - point.position;
        normal += other.normal;
        ++count;
      }
      point.position += offset / count;
      point.normal = normal;
      point.area *= static_cast<float>(square(stride));
    }
    const Vec3f unit = normalized(point.normal);
    point.normal = {withPrecision<10>(unit.x), withPrecision<10>(unit.y), withPrecision<10>(unit.z)};
    point.footprint = withPrecision<7>(point.footprint);
    point.area = withPrecision<7>(point.area);
    point.colour = colours[pixels[i]];
    if (estimates[pixels[i]].state == DepthState::Inferred) point.colour.a = 0;
    points[i] = point;
  }
};

}  // namespace resurface::kernels
