// What a camera model leaves over in one photo, such as rolling shutter, focus breathing or a stabiliser's shift.
#pragma once

#include <vector>

#include "geometry/model/sparse_model.h"

namespace resurface {

// A small, smooth field of shifts: from where the camera projects a point to where the photo shows it.
struct PhotoWarp {
  static constexpr int kSide = 9;  // nodes of the bilinear grid, whose corners are the photo's

  std::vector<Vec2f> shifts{};  // in the photo's pixels, row by row; none for no warp
};

// What a kernel holds of one.
struct WarpView {
  const Vec2f* shifts;  // null for no warp
  int width, height;    // of the photo

  // visit(node, weight) for the four nodes round a pixel.
  template <class Visit>
  RS_SHARED void forEachNode(const Vec2f& pixel, const Visit& visit) const {
    constexpr float kCells = PhotoWarp::kSide - 1;
    const Vec2f at{clampTo(pixel.x / static_cast<float>(width) * kCells, 0.0F, kCells - 1e-3F),
                   clampTo(pixel.y / static_cast<float>(height) * kCells, 0.0F, kCells - 1e-3F)};
    const Vec2<int> cell = at.as<int>();
    const Vec2f part = at - cell.as<float>();
    for (int k = 0; k < 4; ++k) {
      visit((cell.y + k / 2) * PhotoWarp::kSide + cell.x + k % 2,
            (k % 2 == 1 ? part.x : 1 - part.x) * (k / 2 == 1 ? part.y : 1 - part.y));
    }
  }

  [[nodiscard]] RS_SHARED Vec2f moved(const Vec2f& pixel) const {
    Vec2f result = pixel;
    if (shifts != nullptr) forEachNode(pixel, [&](int node, float weight) { result = result + shifts[node] * weight; });
    return result;
  }
};

struct WarpFit {
  std::vector<PhotoWarp> warps;  // per photo; none if they explain too little
  // The median reprojection error, in pixels, of tracks that a trial fit did not see.
  double errorBefore = 0;
  double errorAfter = 0;
};

// The least warps that explain the reprojection errors of the model's tracks, which should be aligned ones.
WarpFit fitWarps(const SparseModel& model);

}  // namespace resurface
