// A run's mesh as a map, for rasters, contours and volumes. Only for this folder.
#pragma once

#include "densify/raster/surface_model.h"
#include "pipeline/export/ground.h"

namespace resurface {

// The map has one unit on all its axes: metres if there is a coordinate system, and otherwise the export's.
struct RasterSite {
  SurfaceModel surface;
  ViewingScale scale;
  Vec3d lengthPerUnit;  // of the file's x, y and z
  double mapScale;      // a length on the map over that on the ground, which a projection changes
};

RasterSite rasterSiteOf(ExportJob& job, const SparseModel& model);

// At the job's resolution, or at that of the photos.
RasterGrid rasterGridOf(const ExportJob& job, const SurfaceModel& surface);

[[noreturn]] void refuseRaster(const ExportJob& job, const std::string& causeAndRemedy);

}  // namespace resurface
