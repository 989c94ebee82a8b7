#pragma once

#include "densify/depth_map.h"
#include "geometry/box.h"
#include "geometry/point_cloud.h"

namespace resurface::kernels {

// Looseness is the footprints of depth that make one pixel of disparity.
inline constexpr float kMostLooseness = 32;

// Agreeing needs a view's estimates, and emitting points its agreed depths.
struct FusionView {
  Pinhole camera;
  const DepthPixel* estimates;
  const float* agreedDepths;
  bool isEarlier;  // than the view whose neighbour it is
};

template <class Float, class Int>
struct AgreedPixels {
  Pinhole camera;
  Float* depths;
  Int* normals;   // in the world's frame, packed with the looseness in place of a cost
  Int* agreeing;  // a bit per neighbour
};
using AgreedView = AgreedPixels<const float, const int32_t>;

// Averages each pixel's depth and normal with those of the neighbours that agree, or clears it.
struct AgreeOnDepths {
  AgreedPixels<float, int32_t> own;
  const DepthPixel* estimates;
  const FusionView* neighbours;
  int neighbourCount;
  int leastViews;
  float mostCost, mostDisparity, leastCosine;

  template <class L>
  RS_SHARED void run(int firstX, int y) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    using Mask = typename L::Mask;
    const Int lane = L::laneIndex() + firstX;
    const Int x = lesser(lane, Int{} + (own.camera.width - 1));
    const Int pixel = x + y * own.camera.width;
    const Float depth = L::gatherFloat(estimates, pixel * 2);
    const Int packed = L::gatherInt(estimates, pixel * 2 + 1);
    const Mat3f toWorld = own.camera.rotation.transposed();
    const Vec3<Float> ray = toWorld * own.camera.localRay(L::toFloat(x), L::toFloat(Int{} + y));
    const Vec3<Float> normal = toWorld * unpackNormal<L>(packed);
    const Mask usable = unpackCost<L>(packed) < mostCost;

    Float depthSum = depth;
    Vec3<Float> normalSum = normal;
    Int views = Int{} + 1;
    Int agreeing{};
    Float widest{};  // the square of the most pixels that a unit of depth moves it by in a view that agrees
    for (int k = 0; k < neighbourCount && L::any(usable); ++k) {
      const FusionView& other = neighbours[k];
      const Vec3f ownCentre = other.camera.toCamera(own.camera.centre);
      const Vec3<Float> direction = other.camera.rotation * ray;
      const Vec3<Float> point = gpu::broadcast<L>(ownCentre) + direction * depth;
      const auto seen = other.camera.nearestPixel<L>(point);
      if (!L::any(seen.inside)) continue;
      const Int otherPacked = L::gatherInt(other.estimates, seen.index * 2 + 1);
      const Vec3<Float> otherNormal = unpackNormal<L>(otherPacked);
      const Vec3<Float> otherPoint =
          other.camera.localRay(seen.x, seen.y) * L::gatherFloat(other.estimates, seen.index * 2);

      // Where this pixel's ray meets the neighbour's plane, and how far that moves the point in the neighbour.
      const Float change = dot(otherNormal, otherPoint - point) / dot(otherNormal, direction);
      const Float perZ = 1.0F / point.z;
      const Vec2<Float> rate =
          Vec2<Float>{direction.x - point.x * perZ * direction.z, direction.y - point.y * perZ * direction.z} *
          (perZ * other.camera.fx);
      const Vec3<Float> worldNormal = other.camera.rotation.transposed() * otherNormal;
      const Mask agrees = usable & seen.inside & (unpackCost<L>(otherPacked) < mostCost) &
                          (dot(rate, rate) * square(change) < square(mostDisparity)) &
                          (magnitude(change) < 0.01F * depth) & (dot(worldNormal, normal) > leastCosine);
      widest = agrees ? greater(dot(rate, rate), widest) : widest;
      depthSum += agrees ? depth + change : Float{};
      normalSum += worldNormal * (agrees ? Float{} + 1.0F : Float{});
      views += agrees ? Int{} + 1 : Int{};
      agreeing |= agrees ? Int{} + (1 << k) : Int{};
    }
    const Mask kept = views >= leastViews;
    L::scatter(own.depths, pixel, kept ? depthSum / L::toFloat(views) : Float{}, lane == x);
    const Float looseness = (own.camera.fx / kMostLooseness) / (depth * L::sqrt(widest));
    L::scatter(own.normals, pixel, packNormalAndCost<L>(normalSum / L::sqrt(dot(normalSum, normalSum)), looseness),
               lane == x);
    L::scatter(own.agreeing, pixel, agreeing, lane == x);
  }
};

struct MarkMaskedSights {
  const Rgba* colours;
  float* depths;

  RS_SHARED void operator()(uint32_t pixel) const {
    if (colours[pixel].a == kMaskedOut) depths[pixel] = kMaskedSight;
  }
};

// The area that one pixel of `camera` covers on the surface at a point.
RS_SHARED float pixelArea(const Pinhole& camera, const Vec3f& position, const Vec3f& normal) {
  const Vec3f sight = camera.centre - position;
  const float depth = -dot(camera.rotation.z, sight);
  return square(depth / camera.fx) * depth / greater(dot(normal, sight), 0.2F * depth);
}

RS_SHARED Point agreedPoint(const AgreedView& view, uint32_t pixel) {
  const Pinhole& camera = view.camera;
  const float depth = view.depths[pixel];
  const Vec2f at = Vec2<uint32_t>{pixel % camera.width, pixel / camera.width}.as<float>();
  const Vec3f position = camera.centre + camera.rotation.transposed() * camera.localRay(at.x, at.y) * depth;
  const Vec3f normal = unpackNormal<gpu::OneLane>(view.normals[pixel]);
  return {position, normal, depth / camera.fx, pixelArea(camera, position, normal), {}};
}

// A pixel gives a point unless an agreeing neighbour has one there that is finer.
struct FlagFinestPixels {
  AgreedView own;
  const FusionView* neighbours;
  int neighbourCount;
  Box region;
  const SightView* outlines;
  int outlineCount;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t pixel) const {
    flags[pixel] = 0;
    if (own.depths[pixel] <= 0) return;
    const Point point = agreedPoint(own, pixel);
    if (!region.holds(point.position)) return;
    for (int k = 0; k < neighbourCount; ++k) {
      if ((own.agreeing[pixel] >> k & 1) == 0) continue;
      const FusionView& other = neighbours[k];
      // Near a tie the earlier view wins. The two margins overlap, so that two views never both give way.
      const float margin = other.isEarlier ? 1.05F : 0.92F;
      if (pixelArea(other.camera, point.position, point.normal) > margin * point.area) continue;
      const auto seen = other.camera.nearestPixel<gpu::OneLane>(other.camera.toCamera(point.position));
      if (other.agreedDepths[seen.index] > 0) return;
    }
    flags[pixel] = countMasks(outlines, outlineCount, point.position).masked == 0 ? 1 : 0;
  }
};

struct EmitPoints {
  AgreedView view;
  const Rgba* colours;
  const uint32_t* pixels;
  float mostCoarsening;
  Point* points;

  RS_SHARED void operator()(uint32_t i) const {
    Point point = agreedPoint(view, pixels[i]);
    // A depth is good to about a third of a pixel of disparity.
    const float looseness = kMostLooseness * unpackCost<gpu::OneLane>(view.normals[pixels[i]]);
    point.footprint *= greater(lesser(mostCoarsening, 0.35F * looseness), 1.0F);
    point.normal = normalized(point.normal);
    point.colour = colours[pixels[i]];
    points[i] = point;
  }
};

}  // namespace resurface::kernels
