// What the data says about how the photos were taken. Each function adds to `notes.advice` if it has cause.
#pragma once

#include "geometry/model/sparse_model.h"
#include "geometry/model/view_graph.h"
#include "pipeline/base/stage_notes.h"

namespace resurface {

inline constexpr size_t kFewFeatures = 50;

using PhotoNames = std::span<const std::string>;

// The first few names, and how many more there are.
std::string listOf(PhotoNames names, const std::vector<size_t>& photos);

void adviseOnBlur(PhotoNames names, const std::vector<double>& sharpness, StageNotes& notes);
void adviseOnDetail(PhotoNames names, const std::vector<double>& featureCounts, StageNotes& notes);
// Groups that do not connect, and the thinnest link within the largest.
void adviseOnOverlap(PhotoNames names, std::span<const ViewPair> pairs, StageNotes& notes);
void adviseOnParallax(const SparseModel& model, StageNotes& notes);

// Which side of an object no photo sees, and how to shoot it. `direction` is that side's mean normal, and `opposite`
// the photo that was taken from the other side.
std::string unseenSideOf(const Vec3d& direction, const Vec3d& up, const std::string& opposite);

}  // namespace resurface
