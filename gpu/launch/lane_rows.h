// Lanes that are neighbouring pixels of a row, for images of 32-bit values.
#pragma once

#include "gpu/launch/lanes.h"
#include "gpu/memory/image.h"

namespace resurface::gpu {

// Every lane must lie within the array.
template <class Vector, class T>
RS_SHARED Vector loadLanes(const T* first) {
  if constexpr (sizeof(Vector) == sizeof(T)) {
    return *first;
  } else {
    Vector values;
    memcpy(&values, first, sizeof(values));
    return values;
  }
}

template <class L>
RS_SHARED typename L::Float loadClamped(const ImageView<const float>& image, int x, int y) {
  const float* row = &image.clamped(0, y);
  if (L::kCount > 1 && x >= 0 && x + L::kCount <= image.width) return loadLanes<typename L::Float>(row + x);
  return L::gatherFloat(row, clampTo(L::laneIndex() + x, 0, image.width - 1));
}

// Lanes past the end of the row are dropped.
template <class L>
RS_SHARED void storeInRow(const ImageView<float>& image, int x, int y, typename L::Float values) {
  if constexpr (L::kCount > 1) {
    if (x + L::kCount <= image.width) return L::store(&image(x, y), values);
  }
  L::scatter(&image(0, y), L::laneIndex() + x, values, L::laneIndex() + x < image.width);
}

}  // namespace resurface::gpu
