#include "datasets/photos/jpeg_strips.h"

#include "datasets/photos/photo_file.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// ITU-T T.81, annex B. A segment is 0xff, its marker, and a length of two bytes that counts itself.
constexpr char kBaselineFrame = '\xc0';
constexpr char kStartOfScan = '\xda';

size_t endOfSegment(const std::string& jpeg, size_t start) {
  return start + 2 + (static_cast<uint8_t>(jpeg.at(start + 2)) << 8U | static_cast<uint8_t>(jpeg.at(start + 3)));
}

size_t findSegment(const std::string& jpeg, char marker) {
  size_t start = 2;
  while (jpeg.at(start + 1) != marker) start = endOfSegment(jpeg, start);
  return start;
}

std::string bigEndian16(int value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }

}  // namespace

// encodeJpeg uses the standard Huffman tables and halves the chroma both ways, so its strips share one header.
std::string encodeJpegInStrips(const Image<Rgb>& image, int quality) {
  constexpr int kUnitSide = 16;  // of a minimum coded unit
  constexpr int kStripRows = 128;
  std::vector<std::string> strips((image.height + kStripRows - 1) / kStripRows);
  gpu::forEachTask(strips.size(), [&](size_t i) {
    const int rows = lesser(image.height - static_cast<int>(i) * kStripRows, kStripRows);
    strips[i] = encodeJpeg(
        {image.width, rows, image.pixels.slice(i * kStripRows * image.width, size_t{1} * rows * image.width)}, quality);
  });
  const size_t scan = findSegment(strips.at(0), kStartOfScan);
  const size_t data = endOfSegment(strips[0], scan);
  std::string jpeg = strips[0].substr(0, data);
  jpeg.replace(findSegment(jpeg, kBaselineFrame) + 5, 2, bigEndian16(image.height));
  const int restartInterval = (image.width + kUnitSide - 1) / kUnitSide * (kStripRows / kUnitSide);
  jpeg.insert(scan, "\xff\xdd" + bigEndian16(4) + bigEndian16(restartInterval));
  for (size_t i = 0; i < strips.size(); ++i) {
    jpeg.append(strips[i], data);
    // Each strip ends with the marker for the end of the image.
    if (i + 1 < strips.size()) jpeg.back() = static_cast<char>(0xd0 + i % 8);
  }
  return jpeg;
}

}  // namespace resurface
