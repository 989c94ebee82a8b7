#include "datasets/photos/image_header.h"

#include <climits>

#include "datasets/photos/tiff_tags.h"

namespace resurface {
namespace {

using ClaimedSize = Vec2<double>;  // 0 if there is none

uint32_t headerWord(std::string_view bytes, size_t offset, size_t size, bool isBigEndian = false) {
  uint32_t word = 0;
  for (size_t i = 0; i < size && offset + size <= bytes.size(); ++i)
    word = word << 8U | static_cast<uint8_t>(bytes[offset + (isBigEndian ? i : size - 1 - i)]);
  return word;
}

ClaimedSize claimOf(uint32_t width, uint32_t height) { return {1.0 * width, 1.0 * height}; }

// By the first chunk: extended, lossless or lossy.
ClaimedSize sizeOfWebp(std::string_view bytes) {
  constexpr uint32_t k14Bits = 0x3FFF;
  if (bytes.size() < 30) return {};
  if (bytes.substr(8, 8) == "WEBPVP8X") return claimOf(headerWord(bytes, 24, 3) + 1, headerWord(bytes, 27, 3) + 1);
  if (const uint32_t both = headerWord(bytes, 21, 4); bytes.substr(8, 8) == "WEBPVP8L")
    return claimOf((both & k14Bits) + 1, (both >> 14U & k14Bits) + 1);
  if (bytes.substr(8, 8) == "WEBPVP8 ")
    return claimOf(headerWord(bytes, 26, 2) & k14Bits, headerWord(bytes, 28, 2) & k14Bits);
  return {};
}

// The oldest header has 12 bytes, and sizes of 16 bits. Later, a negative height means that the top row comes first.
ClaimedSize sizeOfBmp(std::string_view bytes) {
  if (headerWord(bytes, 14, 4) == 12) return claimOf(headerWord(bytes, 18, 2), headerWord(bytes, 20, 2));
  return {1.0 * headerWord(bytes, 18, 4), magnitude(1.0 * static_cast<int32_t>(headerWord(bytes, 22, 4)))};
}

// The first two numbers, which comments may stand before.
ClaimedSize sizeOfNetpbm(std::string_view bytes) {
  size_t at = 2;
  const auto number = [&] {
    while ((at = bytes.find_first_not_of(" \t\r\n", at)) < bytes.size() && bytes[at] == '#')
      at = bytes.find_first_of("\r\n", at);
    double value = 0;
    for (; at < bytes.size() && bytes[at] >= '0' && bytes[at] <= '9'; ++at) value = 10 * value + (bytes[at] - '0');
    return value;
  };
  return {number(), number()};
}

ClaimedSize sizeOfTiff(std::string_view bytes) {
  constexpr int kWidthTag = 256;
  constexpr int kHeightTag = 257;
  const TiffTags tags(bytes);
  return {tags.number(TiffTags::Directory::Image, kWidthTag), tags.number(TiffTags::Directory::Image, kHeightTag)};
}

ClaimedSize claimedSizeOf(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return claimOf(headerWord(bytes, 16, 4, true), headerWord(bytes, 20, 4, true));
  if (bytes.starts_with("RIFF")) return sizeOfWebp(bytes);
  if (bytes.starts_with("BM")) return sizeOfBmp(bytes);
  if (bytes.starts_with("P")) return sizeOfNetpbm(bytes);
  return sizeOfTiff(bytes);
}

}  // namespace

std::optional<Vec2<int>> sizeInHeader(std::string_view bytes) {
  const auto [width, height] = claimedSizeOf(bytes);
  if (!(width >= 1 && height >= 1)) return std::nullopt;
  return Vec2d{lesser<double>(width, INT_MAX), lesser<double>(height, INT_MAX)}.as<int>();
}

}  // namespace resurface
