// Images of any depth and channel count, for the single-kernel tools.
#pragma once

#include "datasets/io/files.h"
#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct Picture {
  enum class Depth { Bits8, Bits16, Float };

  // On the host; whole-number samples are scaled to run from 0 to 1. Grey, or blue, green, red and perhaps alpha.
  std::vector<Image<float>> channels;
  Depth depth = Depth::Bits8;
};

Picture readPicture(const Path& path);
Image<Rgb> readPhoto(const Path& path);

// Throws unless the suffix names a format that can be written.
void checkPictureSuffix(const Path& path);

// The format follows the suffix, and keeps the depth if it can.
void writePicture(const Path& path, const Picture& picture);
void writePicture(const Path& path, const Image<uint8_t>& grey);

Image<Rgb> sideBySide(const Image<Rgb>& left, const Image<Rgb>& right);
// Scales the photo down to `longerSide`. A smaller photo keeps its size.
Image<Rgb> shrunk(const Image<Rgb>& photo, int longerSide);

// These draw with anti-aliasing.
void drawLabel(Image<Rgb>& photo, Vec2f centre, const std::string& text, Rgb colour);
void drawCircle(Image<Rgb>& photo, Vec2f centre, float radius, Rgb colour);
void drawLine(Image<Rgb>& photo, Vec2f from, Vec2f to, Rgb colour);

}  // namespace resurface
