#include "datasets/photos/gain_map.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "datasets/photos/tiff_tags.h"

namespace resurface {
namespace {

// Opcodes are big-endian, whatever the file is. Past the end, all is 0.
struct OpcodeReader {
  std::string_view rest;

  std::string_view take(size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  uint32_t word() {
    uint32_t value = 0;
    for (const uint8_t byte : take(4)) value = value << 8U | byte;
    return value;
  }
  double real() {
    const uint64_t high = word();
    return std::bit_cast<double>(high << 32U | word());
  }
  // The vertical member comes first.
  Vec2<int64_t> words() {
    const int64_t y = word();
    return {word(), y};
  }
  Vec2d reals() {
    const double y = real();
    return {real(), y};
  }
};

std::optional<GainMap> gainMapIn(OpcodeReader reader, bool isAfterDemosaicing) {
  GainMap map{};
  map.isAfterDemosaicing = isAfterDemosaicing;
  map.low = reader.words();
  map.high = reader.words();
  map.firstPlane = reader.word();
  map.planeCount = reader.word();
  map.pitch = reader.words();
  map.points = reader.words();
  map.spacing = reader.reals();
  map.origin = reader.reals();
  map.planesOfGains = reader.word();
  if (map.high.x <= map.low.x || map.high.y <= map.low.y) map.high = {INT32_MAX, INT32_MAX};  // the whole image
  if (map.points.x == 1) map.spacing.x = 1;
  if (map.points.y == 1) map.spacing.y = 1;

  while (reader.rest.size() >= sizeof(float)) map.gains.push_back(std::bit_cast<float>(reader.word()));
  const Vec2d points = map.points.as<double>();
  const double count = points.x * points.y * static_cast<double>(map.planesOfGains);
  const bool isSound = count > 0 && count == static_cast<double>(map.gains.size()) && map.pitch.x > 0 &&
                       map.pitch.y > 0 && map.spacing.x > 0 && map.spacing.y > 0 &&
                       std::isfinite(map.origin.x + map.origin.y) &&
                       std::ranges::all_of(map.gains, [](float gain) { return gain > 0 && gain < 1000; });
  return isSound ? std::optional(std::move(map)) : std::nullopt;
}

}  // namespace

double GainMap::gainAt(Vec2<int> pixel, int plane, Vec2<int> imageSize) const {
  if (plane < firstPlane || plane >= firstPlane + planeCount || pixel.x < low.x || pixel.y < low.y ||
      pixel.x >= high.x || pixel.y >= high.y || (pixel.y - low.y) % pitch.y != 0 || (pixel.x - low.x) % pitch.x != 0)
    return 1;
  const Vec2<int64_t> last{points.x - 1, points.y - 1};
  const Vec2d at{clampTo(((pixel.x + 0.5) / imageSize.x - origin.x) / spacing.x, 0.0, static_cast<double>(last.x)),
                 clampTo(((pixel.y + 0.5) / imageSize.y - origin.y) / spacing.y, 0.0, static_cast<double>(last.y))};
  const Vec2<int64_t> cell = at.as<int64_t>();
  const Vec2d share = at - cell.as<double>();
  const auto alongRow = [&](int64_t row) {
    const float* gainsOfRow = &gains[row * points.x * planesOfGains + lesser<int64_t>(plane, planesOfGains - 1)];
    return gainsOfRow[cell.x * planesOfGains] * (1 - share.x) +
           gainsOfRow[lesser(cell.x + 1, last.x) * planesOfGains] * share.x;
  };
  return alongRow(cell.y) * (1 - share.y) + alongRow(lesser(cell.y + 1, last.y)) * share.y;
}

std::vector<GainMap> gainMapsOf(std::string_view dng) {
  constexpr int kOpcodeList2 = 51009;
  constexpr int kOpcodeList3 = 51022;
  constexpr uint32_t kGainMapOpcode = 9;
  constexpr uint32_t kMaxOpcodes = 64;  // each costs a pass over the image; a Bayer sensor has four
  const TiffTags tags(dng);
  std::vector<GainMap> maps;
  for (const int tag : {kOpcodeList2, kOpcodeList3}) {
    OpcodeReader list{tags.bytes(TiffTags::Directory::Image, tag)};
    if (list.rest.empty()) list.rest = tags.bytes(TiffTags::Directory::SubImage, tag);
    for (uint32_t left = lesser(list.word(), kMaxOpcodes); left > 0; --left) {
      const uint32_t opcode = list.word();
      list.take(8);  // the version of DNG, and flags
      const OpcodeReader parameters{list.take(list.word())};
      if (opcode != kGainMapOpcode) continue;
      if (std::optional<GainMap> map = gainMapIn(parameters, tag == kOpcodeList3)) maps.push_back(std::move(*map));
    }
  }
  return maps;
}

}  // namespace resurface
