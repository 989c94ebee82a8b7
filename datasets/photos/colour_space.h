// Converts photos to sRGB, which the stages work in and the exported formats assume.
#pragma once

#include <string_view>
#include <vector>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// Changes nothing if the ICC profile is absent, damaged, not for RGB, or as good as sRGB.
void convertToSrgb(Image<Rgb>& photo, std::string_view profile);

// A space that a file names, and does not describe by a profile.
struct ColourSpace {
  enum class Primaries { Srgb, DisplayP3, Bt2020, AdobeRgb };
  enum class Transfer { Srgb, AdobeRgb, Pq, Hlg };

  Primaries primaries = Primaries::Srgb;
  Transfer transfer = Transfer::Srgb;

  // From the code points of ITU-T H.273. Any that we do not handle counts as sRGB.
  static ColourSpace ofCodePoints(int primaries, int transfer);

  [[nodiscard]] bool isHdr() const { return transfer == Transfer::Pq || transfer == Transfer::Hlg; }
  bool operator==(const ColourSpace&) const = default;
};

// HDR is tone-mapped by one fixed curve, so that a surface looks the same in every frame.
class SrgbConverter {
 public:
  // `bits` is the bit depth of the samples to convert.
  SrgbConverter(const ColourSpace& from, int bits);

  [[nodiscard]] Rgb operator()(uint16_t red, uint16_t green, uint16_t blue) const;

 private:
  bool isHdr_;
  Mat3f toSrgb_;
  std::vector<float> decoded_;  // linear light by sample, 1 for white paper
  std::vector<uint8_t> encoded_;
};

void convertToSrgb(Image<Rgb>& photo, const ColourSpace& from);

}  // namespace resurface
