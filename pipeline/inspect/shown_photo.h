// A photo at the size of a screen, to draw on.
#pragma once

#include "pipeline/inspect/inspection.h"

namespace resurface {

// The clockwise quarter turns that stand a photo upright, by its EXIF orientation.
int quarterTurnsOf(Inspection& run, size_t photo);

// Where a photo's pixels go when it is shrunk and turned. Places in the picture are from its corner.
class Placement {
 public:
  Placement(const Intrinsics& lens, int longerSide, int quarterTurns);

  [[nodiscard]] Vec2d size() const { return quarterTurns_ % 2 == 0 ? unturned_ : Vec2d{unturned_.y, unturned_.x}; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] Vec2d toPicture(const Vec2d& pixel) const;
  [[nodiscard]] Vec2d toPixel(const Vec2d& place) const;

 private:
  double scale_;
  Vec2d unturned_;
  int quarterTurns_;
};

// Dark where it is masked.
struct ShownPhoto {
  Placement placement;
  Image<Rgb> picture;

  ShownPhoto(Inspection& run, size_t index, int longerSide, float brightness, int quarterTurns = 0);

  // The picture's pixel for one of the photo.
  [[nodiscard]] Vec2f shown(const Vec2f& pixel) const;
};

}  // namespace resurface
