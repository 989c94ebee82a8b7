// What the sparse points say about each photo before its depth map is made.
#pragma once

#include <functional>
#include <span>

#include "geometry/camera/photo_warp.h"

namespace resurface {

struct ViewPlan {
  uint32_t photo = 0;
  Camera camera;                     // of its depth map
  std::vector<uint32_t> neighbours;  // indices of other plans, the most useful first
  Intrinsics lens{};                 // of the photo
  std::vector<Vec3d> seeds{};        // the sparse points that it sees
  double nearest = 0;                // the depths to search
  double farthest = 0;
  PhotoWarp warp{};
};

inline size_t weightOf(const ViewPlan& plan) { return sizeof(plan) + plan.seeds.size() * sizeof(Vec3d); }

// Whether two photos may be compared. Without one, any may.
using PairTest = std::function<bool(uint32_t, uint32_t)>;

// A plan for each registered photo that shares its view with another.
std::vector<ViewPlan> planViews(const SparseModel& model, int maxSize, const PairTest& mayPair = {});

size_t mostPixelsOf(std::span<const ViewPlan> plans);

// The plans' indices, with those that look at the same place together.
std::vector<uint32_t> orderByTarget(std::span<const ViewPlan> plans);

}  // namespace resurface
