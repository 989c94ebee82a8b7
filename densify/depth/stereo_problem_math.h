// The state that the kernels of one PatchMatch pass share.
#pragma once

#include "densify/depth/patch_cost_math.h"

namespace resurface::kernels {

inline constexpr int kChosenSources = 4;  // per pixel; each costs one more NCC for every hypothesis
inline constexpr int kSpacingShift = 4 * kChosenSources;
// The least cosine between normal and line of sight, about 87 degrees. Nearer to edge-on, the homography degenerates.
inline constexpr float kMinFacing = 0.06F;

inline constexpr float kSkippedCost = 3 * kWorstCost;  // of the pixels that need no depth
inline constexpr int32_t kNoSources = -1;              // marks the pixels that a pass leaves alone
inline constexpr int32_t kSettled = 1 << 30;           // is added for those that need no further sweep

// The plane of each pixel and what is known of it, as a structure of arrays.
struct PlaneField {
  float* inverseDepths;
  float* gradientsX;
  float* gradientsY;
  float* costs;
  float* variances;        // of the inverse depths
  int32_t* chosenSources;  // four bits each, then the spacing of the patch's samples

  template <class L>
  [[nodiscard]] RS_SHARED Plane<typename L::Float> planeAt(typename L::Int pixel) const {
    return {L::gatherFloat(inverseDepths, pixel), L::gatherFloat(gradientsX, pixel), L::gatherFloat(gradientsY, pixel)};
  }

  template <class L>
  RS_SHARED void store(typename L::Int pixel, const Plane<typename L::Float>& plane, typename L::Mask mask) const {
    L::scatter(inverseDepths, pixel, plane.inverseDepth, mask);
    L::scatter(gradientsX, pixel, plane.gradientX, mask);
    L::scatter(gradientsY, pixel, plane.gradientY, mask);
  }
};

// The pixels that a pass matches: all, or a quincunx, which is a checkerboard itself, turned by 45 degrees. Its even
// rows have one colour, and its odd rows the other.
struct MatchedPixels {
  bool isQuincunx;

  // In pixels, for so many squares along the board's two axes.
  template <class T>
  [[nodiscard]] RS_SHARED Vec2<T> offsetOf(T first, T second) const {
    return isQuincunx ? Vec2<T>{first - second, first + second} : Vec2<T>{first, second};
  }

  [[nodiscard]] RS_SHARED bool holds(int x, int y) const { return !isQuincunx || (x + y) % 2 == 0; }

  // The first column of a colour in a row, or -1 if the row has none. Every other column from there has that colour.
  [[nodiscard]] RS_SHARED int firstColumn(int y, int colour) const {
    if (!isQuincunx) return (y + colour) % 2;
    return y % 2 == colour ? colour : -1;
  }

  // Of the rows that have a colour, returns the one with this number. It may lie just past the image.
  [[nodiscard]] RS_SHARED int rowOf(int number, int colour) const { return isQuincunx ? 2 * number + colour : number; }
};

// Lists the pixels to work on, so that they fill the SIMD lanes however few they are. A row lists those of colour 0
// first.
struct PendingPixels {
  int32_t* columns;  // a row's width for each row
  int32_t* ends;     // per row: of colour 0, and of all
};

template <class L>
struct PixelLanes {
  typename L::Int x;
  typename L::Mask wanted;
};

struct StereoProblem {
  Pinhole camera;
  Atlas atlas;
  int32_t referenceOrigin;
  const ScalarSourceWarp* sources;
  int sourceCount;
  CostSettings settings;
  float minInverseDepth, maxInverseDepth;
  PlaneField field;
  MatchedPixels matched;
  PendingPixels pending;

  // Assigns a row's pixels of the colours from `firstColour` to `lastColour` to the lanes, from the `first` on.
  template <class L>
  [[nodiscard]] RS_SHARED PixelLanes<L> lanesAt(int first, int y, int firstColour, int lastColour) const {
    using Int = typename L::Int;
    if (y >= camera.height) return {Int{}, Int{} < 0};
    const int end = pending.ends[2 * y + lastColour];
    const int start = first + (firstColour == 0 ? 0 : pending.ends[size_t{2} * y]);
    if (start >= end) return {Int{}, Int{} < 0};
    const Int entry = L::laneIndex() + start;
    return {L::gatherInt(pending.columns, lesser(entry, Int{} + (end - 1)) + y * camera.width), entry < end};
  }

  template <class L>
  [[nodiscard]] RS_SHARED ReferencePatch<L> patchAt(typename L::Int x, int y) const {
    const typename L::Int spacing = L::gatherInt(field.chosenSources, x + y * camera.width) >> kSpacingShift;
    return {atlas, x + (referenceOrigin + y * atlas.stride), spacing, settings.greyScale};
  }
};

}  // namespace resurface::kernels
