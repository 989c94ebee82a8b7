// Finds what is burnt into the same pixels of every photo: margins, timestamps, logos and watermarks (Dekel et al.
// 2017). Such an overlay would match between any two photos, and paint itself onto the model.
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

  // Returns the share of the photo that is covered.
  [[nodiscard]] double share() const;
  // Returns a mask of the photo's size that hides the overlay, on the host.
  [[nodiscard]] PhotoMask mask() const;
};

// Returns the small copy of a photo that findOverlay takes.
Image<Rgb> overlayThumbnailOf(const Image<Rgb>& photo);

// The thumbnails are of photos of one camera and size, in the order of shooting, on the host. Finding margins takes
// three photos, and finding marks five.
Overlay findOverlay(std::span<const Image<Rgb>> thumbnails, int photoWidth, int photoHeight);

// The margins alone.
Overlay findMargins(std::span<const Image<Rgb>> thumbnails, int photoWidth, int photoHeight);

}  // namespace resurface
