// Known distances: between points that the user has marked in photos, and along the sides of markers.
#pragma once

#include "features/markers/markers.h"
#include "geometry/frame/true_scale.h"
#include "pipeline/project/project.h"

namespace resurface {

// The bar of --scale-bar, and those that were marked in the viewer. Throws unless the flag's marks are well formed, and
// lie within two or more of the project's photos.
ScaleBars scaleBarsOf(const Project& project, std::span<const std::string> names, const SparseModel& lenses);

// The marks of one of the edits' points, in those of the named photos that it has any in.
Track marksOf(const Edits& edits, const std::string& point, std::span<const std::string> names);

// Adds the four sides of each marker, as the given photos see it. The passes of an object that was turned over each
// take a call, since the markers did not turn with it.
void addMarkerSides(const MarkerSet& markers, std::span<const uint32_t> photos, double side, ScaleBars& bars);

}  // namespace resurface
