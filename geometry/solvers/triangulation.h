// Robust triangulation of tracks.
#pragma once

#include <span>

#include "geometry/model/sparse_model.h"

namespace resurface {

// In units of an observation's uncertainty. A true observation seldom lies further off.
inline constexpr double kObservationTolerance = 4;

// The point that most of the track's registered photos agree on, with only those observations.
// An observation agrees within `tolerance` times its uncertainty. Rays that are too parallel give nothing.
std::optional<SparsePoint> triangulate(const SparseModel& model, const Track& track, double tolerance);

// A wrong match joins the tracks of two points, so here what is left is tried again.
std::vector<SparsePoint> triangulateAll(const SparseModel& model, const Track& track, double tolerance);

// The same for many tracks, in order.
// A track's first point has the track's index as its id; further ones get ids above those.
std::vector<SparsePoint> triangulate(const SparseModel& model, std::span<const Track> tracks, double tolerance);

// The same for the tracks of earlier points, whose ids are kept.
std::vector<SparsePoint> retriangulate(const SparseModel& model, std::span<const SparsePoint> earlier,
                                       double tolerance);

}  // namespace resurface
