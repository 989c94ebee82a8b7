// The sizes on which a run's rasters and its ground class depend.
#pragma once

#include "densify/raster/ground_filter.h"
#include "pipeline/export/job.h"
#include "pipeline/store/stored_types.h"

namespace resurface {

// As the dense stages had them. Without the folder's stages/, as sparse/ has them.
Cameras denseCamerasOf(const RunFolder& run);

// Medians over the sparse points' observations.
struct ViewingScale {
  double distance;
  double groundPixel;  // the ground sampling distance (GSD)

  static ViewingScale of(const SparseModel& model);

  [[nodiscard]] ViewingScale times(double factor) const { return {distance * factor, groundPixel * factor}; }
};

// Whether the export's lengths are metres, or were converted from those to its unit.
bool isInMetres(const ExportJob& job);

// For a map whose unit is the job's, with the scale in that unit too.
GroundOptions groundOptionsOf(const ExportJob& job, const ViewingScale& scale);

}  // namespace resurface
