// A still camera before a turntable, or before an object in the hand, sees the room at the same pixels in every photo.
// That would outvote the subject in matching, and give false depths.
#pragma once

#include <optional>

#include "features/photos/overlay.h"

namespace resurface {

class StillBackground {
 public:
  // From the overlayThumbnailOf each of five or more photos of one camera. Gives nothing unless much detail stands
  // still in them, and something moves before it.
  static std::optional<StillBackground> of(std::span<const Image<Rgb>> thumbnails);

  // Adds to the overlay where this photo shows the background. Near what moves, plain areas and straight edges stay,
  // since those of a turning vase stand still too.
  void addTo(Overlay& overlay, const Image<Rgb>& thumbnail) const;

 private:
  explicit StillBackground(Image<Rgb> median) : median_(std::move(median)) {}

  Image<Rgb> median_;
};

}  // namespace resurface
