// The ingest stage: decodes and checks the photos, and settles which of them share a lens.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photo_file.h"
#include "features/photos.h"
#include "geometry/geodesy.h"
#include "geometry/sparse_model.h"
#include "gpu/shelf.h"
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

// A dataset's photos, decoded when they are asked for. The dataset must outlive it.
class DecodedPhotos {
 public:
  explicit DecodedPhotos(const Dataset& dataset)
      : dataset_(dataset), shelf_("photo", Device::Cpu, dataset.photos.size(), [&dataset](size_t i) {
          return loadPhoto(dataset.photos[i]);
        }) {}

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] const Shelf<LoadedPhoto>& shelf() const { return shelf_; }

  // The usable ones. `set` must outlive them.
  [[nodiscard]] Photos of(const PhotoSet& set) const;

 private:
  const Dataset& dataset_;
  Shelf<LoadedPhoto> shelf_;
};

PhotoSet ingest(const DecodedPhotos& decoded, StageNotes& notes, const Progress& progress);

}  // namespace resurface
