#include "datasets/io/companion_name.h"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/base/digest.h"

namespace resurface {

std::string companionStemOf(const Path& file) {
  constexpr size_t kLongest = 200;  // of the 255 bytes that a name may have
  const std::string stem = file.stem().string();
  std::string plain = stem.substr(0, kLongest);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-' && byte != '.'; }, '_');
  // A leading dash would read as an option in an MTL file, and a leading dot would hide the file.
  if (plain.starts_with('-') || plain.starts_with('.')) plain[0] = '_';
  return plain == stem ? plain : fmt::format("{}-{:08x}", plain, digestOf(stem) & UINT32_MAX);
}

}  // namespace resurface
