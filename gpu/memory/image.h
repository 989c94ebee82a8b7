// Images are dense rows of pixels. The centre of the top-left pixel is (0, 0).
#pragma once

#include "gpu/base/arithmetic.h"
#include "gpu/memory/buffer.h"

namespace resurface {

struct Rgb {
  uint8_t r, g, b;
};

struct Rgba {
  uint8_t r, g, b, a;
};

// Rec. 601 luma, times 256.
template <class Colour>
RS_SHARED int scaledLuma(Colour colour) {
  return 77 * colour.r + 150 * colour.g + 29 * colour.b;
}

// What a kernel holds of an image.
template <class T>
struct ImageView {
  T* pixels = nullptr;
  int width = 0;
  int height = 0;

  RS_SHARED T& operator()(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
  [[nodiscard]] RS_SHARED T& clamped(int x, int y) const {
    return (*this)(clampTo(x, 0, width - 1), clampTo(y, 0, height - 1));
  }
};

template <class T>
struct Image {
  int width = 0;
  int height = 0;
  Buffer<T> pixels;

  Image() = default;
  Image(int columns, int rows, Buffer<T> values) : width(columns), height(rows), pixels(std::move(values)) {}
  Image(Device device, int columns, int rows)
      : Image(columns, rows, Buffer<T>(device, static_cast<size_t>(columns) * rows)) {}

  [[nodiscard]] Device device() const { return pixels.device(); }
  [[nodiscard]] ImageView<T> view() { return {pixels.data(), width, height}; }
  [[nodiscard]] ImageView<const T> view() const { return {pixels.data(), width, height}; }
  [[nodiscard]] ImageView<const T> constView() const { return view(); }
  [[nodiscard]] Image copyTo(Device device) const { return {width, height, pixels.copyTo(device)}; }
};

// Without a copy if it is there already.
template <class T>
Image<T> movedTo(Device device, Image<T> image) {
  return image.device() == device ? std::move(image) : image.copyTo(device);
}

}  // namespace resurface
