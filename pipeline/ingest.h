// The ingest stage: decodes and checks the photos, and settles which of them share a lens.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photo_file.h"
#include "features/photo_mask.h"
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

// In the pixel frame of the cameras, with what both its mask file and its alpha keep.
LoadedPhoto loadPhoto(const DatasetPhoto& entry);

// Of the photos' names and bytes and the given calibration, wherever the folder lies.
uint64_t digestOf(const Dataset& dataset);

// Without decoding; 0 for a photo whose header is not sound.
std::vector<Vec2<int>> sizesInHeaders(const Dataset& dataset);

// Of the mask files' bytes, and which photos they belong to.
uint64_t digestOfMasks(const Dataset& dataset);

// Per usable photo.
struct PhotoPixels {
  std::vector<Image<Rgb>> colours;
  std::vector<PhotoMask> masks;
};

// Also leaves the pixels in `pixels`.
PhotoSet ingest(const Dataset& dataset, PhotoPixels& pixels, StageNotes& notes, const Progress& progress);

// The pixels alone, for a run that reuses the rest.
PhotoPixels decodePhotos(const Dataset& dataset, const PhotoSet& set);

}  // namespace resurface
