// A run's mesh as a map, for rasters, contours, plans and volumes. Only for this folder.
#pragma once

#include "densify/raster/surface_model.h"
#include "pipeline/export/ground.h"

namespace resurface {

// The map has one unit on all its axes: metres if there is a coordinate system, and otherwise the export's.
struct MapMeasures {
  ViewingScale scale;
  Vec3d lengthPerUnit;  // of the file's x, y and z
  double mapScale;      // a length on the map over that on the ground, which a projection changes
};

struct MeshOnMap : MapMeasures {
  HostMesh mesh;  // in the model's frame
  MapFrame frame;

  // On the map.
  [[nodiscard]] std::vector<Vec3d> vertices() const;
};

struct RasterSite : MapMeasures {
  SurfaceModel surface;  // for a plan, up to the cut
};

MeshOnMap meshOnMapOf(ExportJob& job, const SparseModel& model);
RasterSite rasterSiteOf(ExportJob& job, const SparseModel& model);

// The height on the map at which a plan is cut.
double planHeightOf(const ExportJob& job, const MeshOnMap& map, std::span<const Vec3d> vertices);

inline bool showsColours(const ExportJob& job) { return job.request.what == "ortho" || job.request.what == "plan"; }

// At the job's resolution, or at that of the photos.
RasterGrid rasterGridOf(const ExportJob& job, const SurfaceModel& surface);

[[noreturn]] void refuseRaster(const ExportJob& job, const std::string& causeAndRemedy);

}  // namespace resurface
