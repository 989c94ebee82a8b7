// Photos fix a model only up to a similarity; this chooses one.
#pragma once

#include <span>

#include "geometry/sparse_model.h"

namespace resurface {

struct Similarity {
  double scale = 1;
  Mat3d rotation = Mat3d::identity();
  Vec3d shift{0, 0, 0};

  Vec3d operator()(const Vec3d& point) const { return rotation * point * scale + shift; }
};

// The least-squares similarity that carries `from` onto `to` (Umeyama 1991).
Similarity fitSimilarity(std::span<const Vec3d> from, std::span<const Vec3d> to);

void transform(SparseModel& model, const Similarity& similarity);

// Turns the model so that z is up, supposing that the photos were held level; puts the origin amid its points;
// and scales it so that the median distance from a camera to what it sees is 10.
void standUpright(SparseModel& model);

}  // namespace resurface
