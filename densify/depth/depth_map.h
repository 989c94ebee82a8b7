// Depth and normal maps, and the sight maps that keep only their geometrically consistent depths, for visibility tests.
#pragma once

#include <vector>

#include "densify/depth/pinhole.h"
#include "gpu/cache/item_source.h"
#include "gpu/memory/image.h"

namespace resurface {

enum class DepthState : uint8_t {
  Matched,     // the cost says how well
  Background,  // sky or the like, which has no depth
  Fattened,    // the patch took its depth from an edge nearby, which may be another surface's
  Inferred,    // from a plane through other pixels' depths
};

struct DepthPixel {
  float depth;  // along the camera's axis; 0 where there is none
  // The normal in the camera's frame as three signed bytes, then the matching cost as seven bits.
  int32_t normalAndCost;
  uint16_t uncertainty = 0;  // the depth's standard deviation, in kUncertaintyUnit of the depth
  uint8_t reach = 0;         // the radius of the patch that measured it, in pixels; 0 if none did
  DepthState state = DepthState::Matched;
};

// A step of the last is a hundredth of a pixel's footprint, at a focal length of 2600 pixels.
inline constexpr int kDepthBits = 18;

// With this unit, 16 bits hold standard deviations of up to a quarter of the depth.
inline constexpr float kUncertaintyUnit = 0x1p-18F;

RS_SHARED float unpackUncertainty(uint16_t packed) { return static_cast<float>(packed) * kUncertaintyUnit; }

RS_SHARED uint16_t packUncertainty(float relativeDeviation) {
  return static_cast<uint16_t>(clampTo(relativeDeviation / kUncertaintyUnit + 0.5F, 1.0F, 65535.0F));
}

template <class L>
RS_SHARED typename L::Int packNormalAndCost(const Vec3<typename L::Float>& normal, typename L::Float cost) {
  const auto byte = [](typename L::Float value) {
    return L::toInt(clampTo(value, -1.0F, 1.0F) * 127.0F + 256.5F) & 255;
  };
  return byte(normal.x) | byte(normal.y) << 8 | byte(normal.z) << 16 |
         L::toInt(clampTo(cost, 0.0F, 1.0F) * 127.0F + 0.5F) << 24;
}

template <class L>
RS_SHARED Vec3<typename L::Float> unpackNormal(typename L::Int packed) {
  const auto part = [&](int shift) { return L::toFloat((((packed >> shift) & 255) ^ 128) - 128) * (1.0F / 127); };
  return {part(0), part(8), part(16)};
}

template <class L>
RS_SHARED typename L::Float unpackCost(typename L::Int packed) {
  return L::toFloat(packed >> 24) * (1.0F / 127);
}

// Blue, overcast or burnt out. Rooflines enclose the sky just as walls do a ceiling, so only its colour tells the two
// apart. White indoors is mostly warmer.
RS_SHARED bool mayBeSky(Rgba colour) {
  return (colour.b > 130 && colour.b > colour.r + 20) || (colour.b > 210 && colour.b >= colour.r) ||
         lesser(colour.g, colour.b) > 235;
}

// The alpha of a DepthView's colours.
inline constexpr uint8_t kUsable = 255;
inline constexpr uint8_t kMaskedOut = 1;
inline constexpr uint8_t kNotNeeded = 0;  // undistortion left no pixel, or its ray misses the region

// One photo as the dense stages see it: undistorted, and no larger than the quality allows.
struct DepthView {
  uint32_t photo = 0;
  Camera camera;
  std::vector<uint32_t> neighbours;  // other views that see the same surface, the most useful first
  Image<Rgba> colour;
  Image<DepthPixel> depth;
};

// A SightMap holds these in place of a depth where the photo is masked out, shows the background, or has no depth and
// the colour of sky.
inline constexpr float kMaskedSight = -1;
inline constexpr float kBackgroundSight = -2;
inline constexpr float kSkyColouredSight = -3;

// The depths of one view that other views agree on. The line of sight up to each is free space. Other pixels hold 0
// or one of the values above.
struct SightMap {
  Pinhole camera{};
  Image<float> depth;
};

inline size_t weightOf(const SightMap& sight) { return sight.depth.pixels.bytes(); }

// A SightMap as a kernel sees it.
struct SightView {
  Pinhole camera;
  const float* depths;
};

// Keeps the sight maps of some views in memory while kernels read them.
class HeldSights {
 public:
  HeldSights(Device device, std::vector<Held<SightMap>> maps) : maps_(std::move(maps)) {
    std::vector<SightView> views;
    for (const Held<SightMap>& sight : maps_) views.push_back({sight->camera, sight->depth.pixels.data()});
    views_ = upload(device, views);
  }
  HeldSights(Device device, std::span<const SightMap> sights) : HeldSights(device, allBorrowed(sights)) {}

  [[nodiscard]] const SightView* views() const { return views_.data(); }
  [[nodiscard]] int count() const { return static_cast<int>(maps_.size()); }

 private:
  static std::vector<Held<SightMap>> allBorrowed(std::span<const SightMap> sights) {
    std::vector<Held<SightMap>> maps;
    for (const SightMap& sight : sights) maps.push_back(borrowed(sight));
    return maps;
  }

  std::vector<Held<SightMap>> maps_;
  Buffer<SightView> views_;
};

struct MaskCount {
  int framed;  // views whose frame a point lies in
  int masked;  // those of the framing views that mask the point
};

RS_SHARED MaskCount countMasks(const SightView* views, int viewCount, const Vec3f& point) {
  MaskCount count{};
  for (int i = 0; i < viewCount; ++i) {
    const auto seen = views[i].camera.nearestPixel<gpu::OneLane>(views[i].camera.toCamera(point));
    count.framed += seen.inside ? 1 : 0;
    count.masked += seen.inside && views[i].depths[seen.index] == kMaskedSight ? 1 : 0;
  }
  return count;
}

}  // namespace resurface
