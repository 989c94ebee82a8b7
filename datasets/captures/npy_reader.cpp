#include "datasets/captures/npy_reader.h"

#include <fmt/core.h>

#include <regex>

#include "datasets/io/limits.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// Nothing unless the bytes are exactly such an image.
template <class T>
std::optional<Image<float>> imageOfSamples(std::string_view bytes, int width, int height) {
  if (bytes.size() != sizeof(T) * width * height) return std::nullopt;
  Image<float> image(Device::Cpu, width, height);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    T value{};
    std::memcpy(&value, &bytes[i * sizeof(T)], sizeof(T));
    image.pixels.data()[i] = magnitude<double>(value) < 1e30 ? static_cast<float>(value) : 0;
  }
  return image;
}

std::optional<Image<float>> parseNpy(std::string_view bytes) {
  constexpr size_t kPreamble = 10;  // the mark, the version and the header's length
  constexpr size_t kMaxHeader = 256;
  static const std::regex kHeader(
      R"(\{'descr': '<(f4|f8|u2)', 'fortran_order': False, 'shape': \(([1-9]\d{0,4}), ([1-9]\d{0,4})(, 1)?\)(, )?\} *\n)");
  if (bytes.size() < kPreamble || !bytes.starts_with("\x93NUMPY\1")) return std::nullopt;
  const size_t length = static_cast<uint8_t>(bytes[8]) + 256U * static_cast<uint8_t>(bytes[9]);
  const std::string header(bytes.substr(kPreamble, length));
  std::smatch parts;
  if (length > kMaxHeader || !std::regex_match(header, parts, kHeader)) return std::nullopt;
  const auto read =
      parts[1] == "f4" ? imageOfSamples<float> : (parts[1] == "f8" ? imageOfSamples<double> : imageOfSamples<uint16_t>);
  return read(bytes.substr(kPreamble + header.size()), std::stoi(parts[3]), std::stoi(parts[2]));
}

}  // namespace

Image<float> readNpyImage(const Path& path) {
  if (std::optional<Image<float>> image = parseNpy(readFile(path, limits::kImageBytes))) return std::move(*image);
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged, or no NumPy array of rows of float32, float64 or uint16. Save it as one.",
                          path.string()));
}

}  // namespace resurface
