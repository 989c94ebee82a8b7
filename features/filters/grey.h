// Grey images: conversion from colour, and resampling by a factor of two.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

Image<uint8_t> toGrey(const Image<Rgb>& photo);

// Grey levels keep their range, 0 to 255.
Image<float> toFloats(const Image<uint8_t>& grey);
Image<uint8_t> toBytes(const Image<float>& grey);

// Takes the means of 2x2 pixels; an odd last row or column is dropped. New pixel x lies at old 2x + 0.5.
Image<uint8_t> halve(const Image<uint8_t>& grey);

// Enlarges bilinearly. New pixel x lies at old x / 2 - 0.25.
Image<uint8_t> enlargeTwice(const Image<uint8_t>& grey);

}  // namespace resurface
