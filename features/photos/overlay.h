// What is burnt into the same place of every photo: margins, timestamps, logos and watermarks. It would match
// between any two photos, and paint itself onto the model.
#pragma once

#include <span>
#include <vector>

#include "features/photos/photo_mask.h"

namespace resurface {

struct Overlay {
  int photoWidth = 0;
  int photoHeight = 0;
  int halvings = 0;
  std::vector<uint8_t> covered;  // 1 or 0 for each pixel of a photo that was halved so often

  [[nodiscard]] double share() const;
  // On the host.
  [[nodiscard]] PhotoMask mask() const;
};

// What findOverlay needs of a photo.
Image<Rgb> overlayThumbnailOf(const Image<Rgb>& photo);

// From photos of one camera and size, in the order of shooting, on the host. Margins take three photos, and the rest
// five.
Overlay findOverlay(std::span<const Image<Rgb>> thumbnails, int photoWidth, int photoHeight);

}  // namespace resurface
