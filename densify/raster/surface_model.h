// A mesh as a digital surface model (DSM): the height of its topmost face at each place of a map.
#pragma once

#include "densify/depth/pinhole.h"
#include "densify/raster/map_frame.h"
#include "densify/raster/raster_grid.h"
#include "geometry/model/mesh.h"

namespace resurface {

// The cells in which holes are closed and the ground is found: 8 pixels of the photos wide, or more on a large site,
// which bounds their memory.
RasterGrid coarseGridOver(const Extent& extent, double groundPixel);

// Any thread may call it.
class SurfaceModel {
 public:
  // `groundPixel` is the width of a photo's pixel on the map. A bay counts as a hole if its mouth is at most
  // `widestMouth` wide. What lies above `ceiling` is no part of the surface, but still hides it from cameras. The mesh
  // must have a face.
  SurfaceModel(const HostMesh& mesh, const MapFrame& frame, double groundPixel, double widestMouth = 0,
               float ceiling = INFINITY);

  [[nodiscard]] const MapFrame& frame() const { return frame_; }
  [[nodiscard]] double groundPixel() const { return groundPixel_; }
  [[nodiscard]] const Extent& extent() const { return extent_; }
  // On coarseGridOver(extent()), with the holes closed.
  [[nodiscard]] const HeightGrid& coarse() const { return coarse_; }

  // At the pixels' centres. Holes that the surface encloses are interpolated, and what lies outside it is NaN.
  [[nodiscard]] Image<float> heights(const RasterGrid& grid) const;

  // The z-buffer of a camera in the model's frame; 0 where there is no face.
  [[nodiscard]] Image<float> inverseDepths(const Pinhole& camera) const;

 private:
  // Faces that lie close together, so that a tile or a camera need not visit the rest.
  struct Bin {
    HostMesh mesh;
    Box box = Box::empty();
    Extent extent;
  };

  void sortIntoBins(const HostMesh& mesh);
  [[nodiscard]] Image<float> topFaces(const RasterGrid& grid) const;

  MapFrame frame_;
  double groundPixel_;
  float ceiling_;
  std::vector<Bin> bins_;
  Extent extent_;
  HeightGrid coarse_;
};

}  // namespace resurface
