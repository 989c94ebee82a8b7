// The parts of the photos that a small object fills, as a set of their own.
#pragma once

#include <optional>

#include "features/photos/crop.h"
#include "features/photos/run_length_mask.h"
#include "geometry/model/point_cloud.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

struct CloseUps {
  SparseModel model;
  Photos photos;
  std::vector<PixelBox> windows;  // per photo

  // From a close-up's mask to that of its whole photo.
  [[nodiscard]] RunLengthMask inWholePhoto(const RunLengthMask& mask, size_t photo, const Intrinsics& lens) const;
};

// Nothing unless the object, with a margin, is at most half as long as most photos. `photos` must outlive the result.
std::optional<CloseUps> closeUpsOf(std::span<const Point> object, const SparseModel& model, const Photos& photos);

}  // namespace resurface
