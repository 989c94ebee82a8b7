// The photos of a set, on the host. Only those being held need be in memory.
#pragma once

#include "features/photos/photo_mask.h"
#include "gpu/cache/item_source.h"

namespace resurface {

struct HeldPhoto {
  Held<Image<Rgb>> pixels;
  Held<PhotoMask> mask;
};

class Photos {
 public:
  Photos(size_t size, std::function<HeldPhoto(size_t)> hold) : size_(size), hold_(std::move(hold)) {}

  // Wraps images that are in memory, and stay there. `masks` holds one per photo, or none.
  // NOLINTNEXTLINE(google-explicit-constructor): a view, as a span is
  Photos(const std::vector<Image<Rgb>>& images, std::span<const PhotoMask> masks = {})
      : Photos(images.size(), [&images, masks](size_t i) {
          static const PhotoMask kKeepsAll;
          return HeldPhoto{borrowed(images[i]), borrowed(masks.empty() ? kKeepsAll : masks[i])};
        }) {}

  [[nodiscard]] size_t size() const { return size_; }
  HeldPhoto operator[](size_t photo) const { return hold_(photo); }

 private:
  size_t size_;
  std::function<HeldPhoto(size_t)> hold_;
};

}  // namespace resurface
