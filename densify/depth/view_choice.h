// What the sparse points say about each photo before its depth map is made.
#pragma once

#include <functional>

#include "geometry/sparse_model.h"

namespace resurface {

struct ViewPlan {
  uint32_t photo = 0;
  std::vector<uint32_t> neighbours;  // indices of other plans, the most useful first
  std::vector<Vec3d> seeds;          // the sparse points that it sees
  double nearest = 0;                // the depths to search
  double farthest = 0;
};

// Whether two photos may be compared. Without one, any may.
using PairTest = std::function<bool(uint32_t, uint32_t)>;

// A plan for each registered photo that shares its view with another.
std::vector<ViewPlan> planViews(const SparseModel& model, int mostNeighbours, const PairTest& mayPair = {});

}  // namespace resurface
