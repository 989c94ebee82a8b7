// The ingest stage: decodes and checks the photos, and settles which of them share a lens.
#pragma once

#include "datasets/dataset.h"
#include "geometry/geodesy.h"
#include "geometry/sparse_model.h"
#include "gpu/tasks.h"
#include "pipeline/report.h"

namespace resurface {

// The usable photos.
struct PhotoSet {
  std::vector<std::string> names;
  std::vector<uint32_t> datasetIndices;
  std::vector<Vec2d> ups;  // as in Exif
  std::vector<std::optional<GeoPosition>> fixes;
  SparseModel start;  // lenses, and the poses if they were given

  [[nodiscard]] bool hasCameras() const { return start.isRegistered(0); }
};

// Of the photos' names and bytes and the given calibration, wherever the folder lies.
uint64_t digestOf(const Dataset& dataset);

// Also leaves the usable photos' pixels in `pixels`.
PhotoSet ingest(const Dataset& dataset, std::vector<Image<Rgb>>& pixels, StageNotes& notes, const Progress& progress);

// The pixels alone, for a run that reuses the rest.
std::vector<Image<Rgb>> decodePhotos(const Dataset& dataset, const PhotoSet& set);

}  // namespace resurface
