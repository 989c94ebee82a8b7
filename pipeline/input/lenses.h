// The calibration that each photo starts from.
#pragma once

#include "datasets/dataset.h"
#include "datasets/photos/photo_file.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// Equal for equal lenses.
std::string textOf(const Intrinsics& lens);

class LensFinder {
 public:
  // K.txt gives no size, so it is taken to be for the photos that its principal point is most central in.
  // Throws if it fits none.
  LensFinder(const Dataset& dataset, std::span<const LoadedPhoto> photos);

  [[nodiscard]] Lens lensOf(const DatasetPhoto& entry, const LoadedPhoto& photo) const;

 private:
  std::optional<Intrinsics> shared_;  // from K.txt
};

}  // namespace resurface
