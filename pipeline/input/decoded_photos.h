// A set's photos as the stages see them.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photos/photo_file.h"
#include "features/photos/overlay.h"
#include "features/photos/photos.h"
#include "geometry/frame/geodesy.h"
#include "geometry/model/sparse_model.h"
#include "gpu/cache/item_cache.h"

namespace resurface {

// The corrections that come from comparing a photo with the others of its camera.
struct PhotoCorrection {
  int32_t overlay = -1;     // an index into PhotoSet::overlays, or -1
  int32_t surplusBits = 0;  // how many more bits of gain decoding gave it than the brightest of them

  [[nodiscard]] bool changesPhoto() const { return overlay >= 0 || surplusBits > 0; }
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
  std::vector<SensorTags> sensors{};  // per photo, or none

  [[nodiscard]] bool hasCameras() const { return start.isRegistered(0); }
};

// Decodes a photo in the pixel frame that its camera refers to. Its mask keeps what both the mask file and alpha keep.
LoadedPhoto loadPhoto(const DatasetPhoto& entry);

// Applies the corrections of photo `index` of the set, so that `photo` is as the stages saw it.
void applyCorrection(const PhotoSet& set, size_t index, LoadedPhoto& photo);

// The photos' sizes, read without decoding; 0 for a photo whose header is damaged.
std::vector<Vec2<int>> sizesInHeaders(const Dataset& dataset);

// A dataset's photos, decoded on demand. The dataset must outlive this object.
class DecodedPhotos {
 public:
  explicit DecodedPhotos(const Dataset& dataset)
      : dataset_(dataset), cache_("photo", Device::Cpu, dataset.photos.size(), [&dataset](size_t i) {
          return loadPhoto(dataset.photos[i]);
        }) {}

  // Photos that leave memory then go to the store, and need not be decoded again.
  void spillInto(std::unique_ptr<BackingStore> store) { cache_.keepWith(std::move(store)); }

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] const ItemCache<LoadedPhoto>& cache() const { return cache_; }

  // The usable photos, corrected. `set` must outlive the result.
  [[nodiscard]] Photos of(const PhotoSet& set) const;

 private:
  const Dataset& dataset_;
  ItemCache<LoadedPhoto> cache_;
};

}  // namespace resurface
