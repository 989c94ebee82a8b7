#include "datasets/captures/depth_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "datasets/captures/npy_reader.h"
#include "datasets/photos/picture_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

std::span<float> samplesOf(Image<float>& image) { return {image.pixels.data(), image.pixels.size()}; }

Image<float> readThousandths(const Path& path) {
  if (path.extension() == ".npy") return readNpyImage(path);
  Picture picture = readPicture(path);
  if (picture.channels.size() != 1 || picture.depth == Picture::Depth::Bits8) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} is a picture of colours or of 8 bits. Give a grey PNG of 16 bits, in millimetres.",
                            path.string()));
  }
  if (picture.depth == Picture::Depth::Bits16) {
    // The largest value marks a failed measurement, as 0 does.
    for (float& value : samplesOf(picture.channels[0])) value = value < 0.99999F ? std::round(value * 65535) : 0;
  }
  return std::move(picture.channels[0]);
}

// The grades are stored as 0, 1 and 2, or spread from 0 to 255.
void readConfidence(const Path& path, SensorDepth& map) {
  Picture picture = readPicture(path);
  if (picture.channels[0].width != map.width || picture.channels[0].height != map.height) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} has not the {}x{} pixels of its depth map. Give it that size, or remove it.",
                            path.string(), map.width, map.height));
  }
  const std::span<const float> grades = samplesOf(picture.channels[0]);
  const float high = std::ranges::max(grades) < 2.5F / 255 ? 1.5F / 255 : 0.75F;
  for (size_t i = 0; i < grades.size(); ++i)
    map.pixels.data()[i].confidence =
        grades[i] > high ? Confidence::High : (grades[i] > 0 ? Confidence::Medium : Confidence::Low);
}

}  // namespace

SensorDepth readSensorDepth(const Path& depth, const Path& confidence) {
  const Image<float> stored = readThousandths(depth);
  SensorDepth map(Device::Cpu, stored.width, stored.height);
  for (size_t i = 0; i < map.pixels.size(); ++i) {
    const float value = stored.pixels.data()[i];
    map.pixels.data()[i] = {value > 0 && std::isfinite(value) ? value / 1000 : 0, Confidence::High};
  }
  if (!confidence.empty()) readConfidence(confidence, map);
  return map;
}

bool looksLikeSensorMap(const Path& file, const Path& name) {
  constexpr size_t kColourTypeAt = 25;  // in a PNG's header; 0 is grey
  static const std::regex kWord("(^|[^a-z])(depths?|conf|confidences?)[^a-z]");
  if (lowerCaseSuffix(file) != ".png" || !std::regex_search(lowerCase(name.string()), kWord)) return false;
  const std::string header = readFileStart(file, kColourTypeAt + 1);
  return header.size() > kColourTypeAt && header.starts_with("\x89PNG") && header.back() == 0;
}

}  // namespace resurface
