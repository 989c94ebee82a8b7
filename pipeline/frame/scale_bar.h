// A known distance between two points that the user has marked in photos.
#pragma once

#include "features/markers/markers.h"
#include "geometry/frame/true_scale.h"
#include "gpu/base/options.h"
#include "pipeline/project/edits.h"

namespace resurface {

struct ScaleBarOptions {
  double length = 0;
  std::string marks;

  void fields(OptionVisitor& field) {
    field("bar_length", length, 0, 1e6, "as --scale-bar, in metres; 0 for no bar");
    field("bar_marks", marks, {}, "as --scale-bar: PHOTO:X1,Y1,X2,Y2 for each photo, joined by semicolons");
  }
};

// Empty without a length. Throws unless the marks are well formed, and lie within two or more of the named photos.
ScaleBars scaleBarOf(const ScaleBarOptions& options, std::span<const std::string> names, const SparseModel& lenses);

// The marks of one of the edits' points, in those of the named photos that it has any in.
Track marksOf(const Edits& edits, const std::string& point, std::span<const std::string> names);

// Adds those that were marked in the viewer.
void addScaleBars(const Edits& edits, std::span<const std::string> names, ScaleBars& bars);

// Adds the four sides of each marker, as the given photos see it. The passes of an object that was turned over each
// take a call, since the markers did not turn with it.
void addMarkerSides(const MarkerSet& markers, std::span<const uint32_t> photos, double side, ScaleBars& bars);

}  // namespace resurface
