// Recognises a frame that holds two pictures side by side.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

struct FrameLayout {
  bool hasTwoCircles = false;  // of fisheye lenses, on black
  bool isStereo = false;       // the halves show nearly the same

  bool operator==(const FrameLayout&) const = default;
};

// Of an image on the host.
FrameLayout layoutOf(const Image<uint8_t>& grey);

}  // namespace resurface
