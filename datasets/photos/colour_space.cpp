#include "datasets/photos/colour_space.h"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <memory>

namespace resurface {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using ProfileTransform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

// The size of the table from linear light to sRGB. A coarser table would misround dark values, where the curve is
// steep.
constexpr int kEncodedLevels = 1 << 14;

// Tests a 4x4x4 grid of colours. The many versions of the sRGB profile differ by a level or two, which is no change.
bool changesColours(const ProfileTransform& transform) {
  for (int i = 0; i < 4 * 4 * 4; ++i) {
    const auto level = [&](int stride) { return static_cast<uint8_t>(40 + 60 * (i / stride % 4)); };
    const std::array<uint8_t, 3> before{level(1), level(4), level(16)};
    std::array<uint8_t, 3> after{};
    cmsDoTransform(transform.get(), before.data(), after.data(), 1);
    if (!std::ranges::equal(before, after, [](int a, int b) { return magnitude(a - b) <= 2; })) return true;
  }
  return false;
}

double powerOf(double base, double exponent) { return base > 0 ? exponential(exponent * logarithm(base)) : 0; }

// ITU-R BT.2100 gives the two HDR curves, and BT.2408 puts white paper at 203 cd/m2.
double linearLight(ColourSpace::Transfer transfer, double signal) {
  using enum ColourSpace::Transfer;
  constexpr double kPaperWhite = 203;
  if (transfer == Srgb) return signal <= 0.04045 ? signal / 12.92 : powerOf((signal + 0.055) / 1.055, 2.4);
  if (transfer == AdobeRgb) return powerOf(signal, 563.0 / 256);
  if (transfer == Pq) {
    const double root = powerOf(signal, 1 / 78.84375);
    return 10000 / kPaperWhite * powerOf((root - 0.8359375) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
  }
  const double scene =
      signal <= 0.5 ? signal * signal / 3 : (exponential((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000 / kPaperWhite * powerOf(scene, 1.2);
}

// From linear RGB to CIE XYZ. All four sets of primaries have the white point D65.
Mat3d toXyz(ColourSpace::Primaries primaries) {
  constexpr std::array<std::array<Vec2d, 3>, 4> kChromaticities{{{{{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}}},
                                                                 {{{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}}},
                                                                 {{{0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}}},
                                                                 {{{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}}}}};
  const auto xyzOf = [](const Vec2d& xy) { return Vec3d{xy.x, xy.y, 1 - xy.x - xy.y} / xy.y; };
  const auto [red, green, blue] = kChromaticities.at(static_cast<size_t>(primaries));
  const Vec3d amounts = Mat3d{xyzOf(red), xyzOf(green), xyzOf(blue)}.transposed().inverse() * xyzOf({0.3127, 0.329});
  return Mat3d{xyzOf(red) * amounts.x, xyzOf(green) * amounts.y, xyzOf(blue) * amounts.z}.transposed();
}

// Unchanged up to a knee, and from there Reinhard's curve, which approaches 1.
float toneMapped(float light) {
  // A higher knee leaves less range for highlights; a lower one darkens ordinary surfaces.
  constexpr float kKnee = 0.6F;
  const float excess = (light - kKnee) / (1 - kKnee);
  return excess <= 0 ? light : kKnee + (1 - kKnee) * excess / (1 + excess);
}

}  // namespace

void convertToSrgb(Image<Rgb>& photo, std::string_view profile) {
  if (profile.empty()) return;
  const Profile from(cmsOpenProfileFromMem(profile.data(), profile.size()), cmsCloseProfile);
  const Profile to(cmsCreate_sRGBProfile(), cmsCloseProfile);
  if (!from) return;
  const ProfileTransform transform(cmsCreateTransform(from.get(), TYPE_RGB_8, to.get(), TYPE_RGB_8,
                                                      INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_BLACKPOINTCOMPENSATION),
                                   cmsDeleteTransform);
  if (transform && changesColours(transform))
    cmsDoTransform(transform.get(), photo.pixels.data(), photo.pixels.data(), photo.pixels.size());
}

ColourSpace ColourSpace::ofCodePoints(int primaries, int transfer) {
  return {primaries == 9 ? Primaries::Bt2020 : (primaries == 12 ? Primaries::DisplayP3 : Primaries::Srgb),
          transfer == 16 ? Transfer::Pq : (transfer == 18 ? Transfer::Hlg : Transfer::Srgb)};
}

SrgbConverter::SrgbConverter(const ColourSpace& from, int bits)
    : isHdr_(from.isHdr()),
      toSrgb_((toXyz(ColourSpace::Primaries::Srgb).inverse() * toXyz(from.primaries)).as<float>()) {
  const int white = (1 << bits) - 1;
  for (int sample = 0; sample <= white; ++sample)
    decoded_.push_back(static_cast<float>(linearLight(from.transfer, 1.0 * sample / white)));
  for (int byte = 0; byte < 255; ++byte) {
    const double next = linearLight(ColourSpace::Transfer::Srgb, (byte + 0.5) / 255);
    encoded_.resize(static_cast<size_t>(std::ceil(next * kEncodedLevels)), byte);
  }
  encoded_.resize(kEncodedLevels + 1, 255);
}

Rgb SrgbConverter::operator()(uint16_t red, uint16_t green, uint16_t blue) const {
  const auto decode = [&](size_t sample) { return decoded_[std::min(sample, decoded_.size() - 1)]; };
  Vec3f light = toSrgb_ * Vec3f{decode(red), decode(green), decode(blue)};
  // One factor for all three channels keeps the hue.
  const float brightest = std::max({light.x, light.y, light.z});
  if (isHdr_ && brightest > 0) light = light * (toneMapped(brightest) / brightest);
  const auto encode = [&](float value) { return encoded_[roundToInt(clampTo(value, 0.0F, 1.0F) * kEncodedLevels)]; };
  return {encode(light.x), encode(light.y), encode(light.z)};
}

void convertToSrgb(Image<Rgb>& photo, const ColourSpace& from) {
  if (from == ColourSpace{}) return;
  const SrgbConverter convert(from, 8);
  for (Rgb& pixel : std::span(photo.pixels.data(), photo.pixels.size())) pixel = convert(pixel.r, pixel.g, pixel.b);
}

}  // namespace resurface
