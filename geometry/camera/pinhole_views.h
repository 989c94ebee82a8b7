// Stereo, texturing and most file formats need pinhole images. A fisheye or a spherical photo becomes several: the
// faces of a cube about its camera, as far as the lens fills them.
#pragma once

#include <functional>

#include "geometry/model/sparse_model.h"

namespace resurface {

struct PinholeView {
  Intrinsics intrinsics;
  Mat3d turn = Mat3d::identity();  // from the photo's camera frame to the view's
};

// The largest angle to the axis that a wide lens images. Beyond it, the photo ends or the lens model folds back.
double fieldAngleOf(const Intrinsics& lens);

// Overlapping views that cover a wide lens's field at its central resolution, the forward one first.
std::vector<PinholeView> pinholeViewsOf(const Intrinsics& lens);

// A model whose shots are views, in the order of their photos. A photo that is not split is its own view.
struct ViewModel {
  SparseModel model;
  std::vector<uint32_t> photos;  // per view
  std::vector<Mat3d> turns;      // per view
};

// Splits the registered photos whose lenses are wide and, if a test is given, pass it. An observation goes to the first
// view that holds it.
ViewModel splitIntoViews(const SparseModel& model, const std::function<bool(const Intrinsics&)>& splits = {});

bool hasWideLens(const SparseModel& model);

}  // namespace resurface
