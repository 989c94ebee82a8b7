// View selection: the sparse points give each photo its source views, its depth range and its seeds.
#pragma once

#include <functional>
#include <span>

#include "geometry/camera/photo_warp.h"
#include "geometry/frame/world_frame.h"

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
  Mat3d turn = Mat3d::identity();  // from the photo's camera frame to the map's
};

inline size_t weightOf(const ViewPlan& plan) { return sizeof(plan) + plan.seeds.size() * sizeof(Vec3d); }

// Says whether two photos may be compared. An empty function allows every pair.
using PairTest = std::function<bool(uint32_t, uint32_t)>;

// A plan for each registered photo that shares its view with another, by ascending photo. A photo with a wide lens gets
// one for each of its pinhole views.
std::vector<ViewPlan> planViews(const SparseModel& model, int maxSize, const PairTest& mayPair = {});

void transform(ViewPlan& plan, const Similarity& similarity);

size_t maxPixelsOf(std::span<const ViewPlan> plans);

// Returns the plans' indices in the Morton order of a point on each line of sight, so that views that share sources
// come together.
std::vector<uint32_t> orderByTarget(std::span<const ViewPlan> plans);

}  // namespace resurface
