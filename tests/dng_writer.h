#pragma once

#include <cmath>
#include <functional>
#include <map>

#include "datasets/io/files.h"
#include "densify/texture/raster.h"

namespace resurface {

// Dims a pixel's light, by its place as shares of the sides and by its colour. `opcodes` lie under the tag `list`.
struct LensShading {
  std::function<double(Vec2d, int)> light = [](Vec2d /*place*/, int /*colour*/) { return 1.0; };
  uint16_t list = 51009;
  std::string opcodes = std::string(4, '\0');
};

// What a Bayer sensor with sRGB's primaries records of a photo, whose white fills `exposure` of the sensor's range.
inline std::string dngOf(const Image<Rgb>& photo, double exposure, const LensShading& shading = {}) {
  struct Field {
    uint16_t type;
    uint32_t count;
    std::string values;
  };
  const auto field = []<class T>(uint16_t type, const std::vector<T>& values, size_t each = 1) {
    return Field{type, static_cast<uint32_t>(values.size() / each), std::string(bytesOf(std::span(values)))};
  };
  const auto bytes = [&](const std::vector<uint8_t>& values) { return field(1, values); };
  const auto shorts = [&](const std::vector<uint16_t>& values) { return field(3, values); };
  const auto whole = [&](int value) { return field(4, std::vector{value}); };
  constexpr int kPixelsAt = 8192;
  constexpr int kBlack = 4000;
  const std::map<uint16_t, Field> fields{
      {254, whole(0)},
      {256, whole(photo.width)},
      {257, whole(photo.height)},
      {258, shorts({16})},
      {259, shorts({1})},
      {262, shorts({32803})},  // a colour filter array
      {271, {2, 6, std::string("Maker") + '\0'}},
      {272, {2, 6, std::string("Model") + '\0'}},
      {273, whole(kPixelsAt)},
      {277, shorts({1})},
      {278, whole(photo.height)},
      {279, whole(2 * photo.width * photo.height)},
      {33421, shorts({2, 2})},
      {33422, bytes({0, 1, 1, 2})},
      {50706, bytes({1, 4, 0, 0})},  // the version of DNG
      {50714, whole(kBlack)},
      {50717, whole(65535)},
      {shading.list, {7, static_cast<uint32_t>(shading.opcodes.size()), shading.opcodes}},
      {50721, field(10,
                    std::vector{32406, 10000, -15372, 10000, -4986, 10000, -9689, 10000, 18758, 10000, 415, 10000, 557,
                                10000, -2040, 10000, 10570, 10000},
                    2)},                                    // from XYZ
      {50728, field(5, std::vector{1, 1, 1, 1, 1, 1}, 2)},  // neutral
      {50778, shorts({21})}};                               // under D65
  std::string file = "II";
  appendPacked(file, uint16_t{42}, 8, static_cast<uint16_t>(fields.size()));
  std::string longValues;
  const size_t longValuesAt = file.size() + 12 * fields.size() + 4;
  for (const auto& [tag, content] : fields) {
    appendPacked(file, tag, content.type, content.count);
    if (content.values.size() <= 4) {
      file += content.values + std::string(4 - content.values.size(), '\0');
    } else {
      appendPacked(file, static_cast<uint32_t>(longValuesAt + longValues.size()));
      longValues += content.values;
    }
  }
  file += std::string(4, '\0') + longValues;
  file.resize(kPixelsAt);
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      const double signal = toVector(photo.view()(x, y))[x % 2 + y % 2] / 255;
      const double light = signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
      const double dimming = shading.light({(x + 0.5) / photo.width, (y + 0.5) / photo.height}, x % 2 + y % 2);
      appendPacked(file, static_cast<uint16_t>(kBlack + (65535 - kBlack) * exposure * light * dimming));
    }
  }
  return file;
}

}  // namespace resurface
