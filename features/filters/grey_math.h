// The kernels that convert and resample grey images.
#pragma once

#include "gpu/memory/image.h"

namespace resurface::kernels {

struct ToGrey {
  ImageView<const Rgb> photo;
  ImageView<uint8_t> grey;

  RS_SHARED void operator()(int x, int y) const { grey(x, y) = (scaledLuma(photo(x, y)) + 128) >> 8; }
};

struct ToFloats {
  ImageView<const uint8_t> bytes;
  ImageView<float> floats;

  RS_SHARED void operator()(int x, int y) const { floats(x, y) = bytes(x, y); }
};

struct ToBytes {
  ImageView<const float> floats;
  ImageView<uint8_t> bytes;

  RS_SHARED void operator()(int x, int y) const { bytes(x, y) = roundToInt(clampTo(floats(x, y), 0.0F, 255.0F)); }
};

struct Halve {
  ImageView<const uint8_t> large;
  ImageView<uint8_t> small;

  RS_SHARED void operator()(int x, int y) const {
    const uint8_t* top = &large(2 * x, 2 * y);
    const uint8_t* bottom = top + large.width;
    small(x, y) = (top[0] + top[1] + bottom[0] + bottom[1] + 2) >> 2;
  }
};

struct EnlargeTwice {
  ImageView<const uint8_t> small;
  ImageView<uint8_t> large;

  RS_SHARED void operator()(int x, int y) const {
    const int nearX = x / 2;
    const int nearY = y / 2;
    const int farX = nearX + x % 2 * 2 - 1;
    const int farY = nearY + y % 2 * 2 - 1;
    const int sides = small.clamped(farX, nearY) + small.clamped(nearX, farY);
    large(x, y) = (9 * small(nearX, nearY) + 3 * sides + small.clamped(farX, farY) + 8) >> 4;
  }
};

}  // namespace resurface::kernels
