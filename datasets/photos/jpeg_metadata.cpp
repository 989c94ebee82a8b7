#include "datasets/photos/jpeg_metadata.h"

#include "datasets/io/files.h"

namespace resurface {
namespace {

// The markers of ITU-T T.81, table B.1.
constexpr uint8_t kFirstRestart = 0xD0, kLastRestart = 0xD7, kEndOfImage = 0xD9, kScanMarker = 0xDA;
constexpr uint8_t kApp0 = 0xE0, kApp2 = 0xE2, kApp14 = 0xEE;

// It counts itself, and follows the marker at `at`.
size_t segmentLengthAt(std::string_view jpeg, size_t at) {
  return static_cast<uint8_t>(jpeg[at + 2]) << 8U | static_cast<uint8_t>(jpeg[at + 3]);
}

// Of the application segments, only these three bear on the colours.
bool isNeededToDecode(uint8_t marker, std::string_view data) {
  return marker < kApp0 || (marker == kApp0 && data.starts_with("JFIF")) ||
         (marker == kApp2 && data.starts_with("ICC_PROFILE")) || (marker == kApp14 && data.starts_with("Adobe"));
}

// In the coded data of a scan, FF is followed by 0 or by a restart marker.
size_t endOfScan(std::string_view jpeg, size_t at) {
  for (; (at = jpeg.find('\xFF', at)) < jpeg.size() - 1; at += 2) {
    const auto next = static_cast<uint8_t>(jpeg[at + 1]);
    if (next != 0 && (next < kFirstRestart || next > kLastRestart)) return at;
  }
  return jpeg.size();
}

// Degrees, minutes and seconds, each a numerator and a denominator.
std::array<uint32_t, 6> sexagesimalOf(double degrees) {
  constexpr int64_t kPerSecond = 1000000;
  const int64_t parts = std::llround(magnitude(degrees) * 3600 * kPerSecond);
  const auto word = [](int64_t value) { return static_cast<uint32_t>(value); };
  return {word(parts / kPerSecond / 3600), 1,         word(parts / kPerSecond / 60 % 60), 1,
          word(parts % (60 * kPerSecond)), kPerSecond};
}

}  // namespace

std::string withoutMetadata(std::string_view jpeg) {
  if (!jpeg.starts_with("\xFF\xD8")) return {};
  std::string kept = "\xFF\xD8";
  for (size_t at = 2; at + 2 <= jpeg.size() && jpeg[at] == '\xFF';) {
    const auto marker = static_cast<uint8_t>(jpeg[at + 1]);
    if (marker == kEndOfImage) return kept + "\xFF\xD9";
    if (marker == 0xFF) {  // padding
      ++at;
      continue;
    }
    if (at + 4 > jpeg.size() || segmentLengthAt(jpeg, at) < 2) break;
    size_t end = at + 2 + segmentLengthAt(jpeg, at);
    if (marker == kScanMarker) end = endOfScan(jpeg, end);
    if (isNeededToDecode(marker, jpeg.substr(at + 4))) kept += jpeg.substr(at, end - at);
    at = end;
  }
  return {};
}

// A little-endian TIFF structure: the header, a directory that points to that of the GPS tags, and their values.
std::string withGpsTags(std::string jpeg, const GeoPosition& position) {
  constexpr uint16_t kByte = 1, kText = 2, kLong = 4, kRational = 5;
  constexpr uint32_t kGpsDirectory = 26, kValues = 116;
  std::string tiff("II*\0", 4);
  const auto addTag = [&](uint16_t tag, uint16_t type, uint32_t count, uint32_t valueOrOffset) {
    appendPacked(tiff, tag, type, count, valueOrOffset);
  };
  appendPacked(tiff, uint32_t{8}, uint16_t{1});
  addTag(0x8825, kLong, 1, kGpsDirectory);
  appendPacked(tiff, uint32_t{0}, uint16_t{7});
  addTag(0, kByte, 4, 0x0202);  // the version
  addTag(1, kText, 2, position.latitude < 0 ? 'S' : 'N');
  addTag(2, kRational, 3, kValues);
  addTag(3, kText, 2, position.longitude < 0 ? 'W' : 'E');
  addTag(4, kRational, 3, kValues + 24);
  addTag(5, kByte, 1, position.altitude < 0 ? 1 : 0);
  addTag(6, kRational, 1, kValues + 48);
  const auto millimetres = static_cast<uint32_t>(std::llround(magnitude(position.altitude) * 1000));
  appendPacked(tiff, uint32_t{0}, sexagesimalOf(position.latitude), sexagesimalOf(position.longitude), millimetres,
               uint32_t{1000});

  const std::string start{'\xFF', '\xE1', '\0', static_cast<char>(tiff.size() + 8), 'E', 'x', 'i', 'f', '\0', '\0'};
  const bool startsWithJfif = static_cast<uint8_t>(jpeg.at(3)) == kApp0;  // which must stay first
  jpeg.insert(startsWithJfif ? 4 + segmentLengthAt(jpeg, 2) : 2, start + tiff);
  return jpeg;
}

}  // namespace resurface
