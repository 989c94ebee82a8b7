// A set's photos as the stages see them.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photos/photo_file.h"
#include "features/photos/overlay.h"
#include "features/photos/photos.h"
#include "geometry/frame/geodesy.h"
#include "geometry/model/sparse_model.h"
#include "gpu/cache/shelf.h"

namespace resurface {

// What only the other photos of its camera tell about a photo.
struct PhotoCorrection {
  int32_t overlay = -1;     // among those of the set
  int32_t surplusBits = 0;  // by so many it was amplified more than the brightest of them
};

// The usable photos.
struct PhotoSet {
  std::vector<std::string> names;
  std::vector<uint32_t> datasetIndices;
  std::vector<Vec2d> ups;  // as in Exif
  std::vector<std::optional<GeoPosition>> fixes;
  SparseModel start;                           // lenses, and the poses if they were given
  std::vector<PhotoCorrection> corrections{};  // per photo, or none
  std::vector<Overlay> overlays{};

  [[nodiscard]] bool hasCameras() const { return start.isRegistered(0); }
};

// In the pixel frame of the cameras, with what both its mask file and its alpha keep.
LoadedPhoto loadPhoto(const DatasetPhoto& entry);

// Makes a loaded photo what the stages saw as this one of the set.
void applyCorrection(const PhotoSet& set, size_t index, LoadedPhoto& photo);

// Without decoding; 0 for a photo whose header is not sound.
std::vector<Vec2<int>> sizesInHeaders(const Dataset& dataset);

// A dataset's photos, decoded when they are asked for. The dataset must outlive it.
class DecodedPhotos {
 public:
  explicit DecodedPhotos(const Dataset& dataset)
      : dataset_(dataset), shelf_("photo", Device::Cpu, dataset.photos.size(), [&dataset](size_t i) {
          return loadPhoto(dataset.photos[i]);
        }) {}

  // Photos that are slow to decode go to files there when they leave memory, or at once if other processes need them.
  void spillInto(const Path& folder, std::function<bool()> isShared);

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] const Shelf<LoadedPhoto>& shelf() const { return shelf_; }

  // The usable ones, corrected. `set` must outlive them.
  [[nodiscard]] Photos of(const PhotoSet& set) const;

 private:
  const Dataset& dataset_;
  Shelf<LoadedPhoto> shelf_;
};

}  // namespace resurface
