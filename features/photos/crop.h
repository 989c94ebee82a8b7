// Rectangular parts of images on the host.
#pragma once

#include <algorithm>
#include <optional>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct PixelBox {
  Vec2<int> corner, size;
};

// The bounding box of the pixels above 0, with a margin as far as the image allows. Nothing if there are none.
inline std::optional<PixelBox> boxAround(const ImageView<const uint8_t>& mask, int margin) {
  Vec2<int> low{mask.width, mask.height};
  Vec2<int> high{0, 0};
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask(x, y) == 0) continue;
      low = {lesser(low.x, x), lesser(low.y, y)};
      high = {greater(high.x, x + 1), y + 1};
    }
  }
  if (high.y == 0) return std::nullopt;
  low = {greater(low.x - margin, 0), greater(low.y - margin, 0)};
  return PixelBox{low, Vec2<int>{lesser(high.x + margin, mask.width), lesser(high.y + margin, mask.height)} - low};
}

template <class T>
Image<T> cropped(const Image<T>& image, const PixelBox& box) {
  Image<T> part(Device::Cpu, box.size.x, box.size.y);
  for (int y = 0; y < part.height; ++y)
    std::copy_n(&image.view()(box.corner.x, box.corner.y + y), part.width, &part.view()(0, y));
  return part;
}

}  // namespace resurface
