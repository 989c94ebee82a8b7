// A DNG's GainMap opcodes, by which phones and drones correct their lenses' vignetting and colour shading. LibRaw does
// not apply them.
#pragma once

#include <string_view>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

// A grid of gains over the image, for the pixels of a rectangle and some of their colour planes.
struct GainMap {
  // In pixels. The area ends before `high`, and takes every pixel that is a multiple of `pitch` from `low`.
  Vec2<int64_t> low, high, pitch;
  int64_t firstPlane, planeCount;
  bool isAfterDemosaicing;  // a mosaic has one plane; after demosaicing they are red, green and blue

  Vec2<int64_t> points;
  Vec2d spacing, origin;  // as shares of the image's sides
  int64_t planesOfGains;
  std::vector<float> gains;

  // 1 outside the area or its planes.
  [[nodiscard]] double gainAt(Vec2<int> pixel, int plane, Vec2<int> imageSize) const;
};

// Those of OpcodeList2 and OpcodeList3. A damaged opcode is left out.
std::vector<GainMap> gainMapsOf(std::string_view dng);

}  // namespace resurface
