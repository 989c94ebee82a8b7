#include "pipeline/input/find_photos.h"

#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {

Dataset findPhotos(const DatasetRequest& request, const FrameExtractor& framesOf) {
  Dataset dataset = openDataset(request, framesOf);
  if (dataset.photos.empty() && dataset.skipped.empty()) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{} holds no photos. Give a folder of JPEG, PNG, TIFF, PPM, WebP, HEIC or RAW files, or videos.",
                    request.input.string()));
  }
  return dataset;
}

}  // namespace resurface
