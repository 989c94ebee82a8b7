// ZIP archives in memory, by libzip. They hold no time, so the same files give the same bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace resurface {

struct ZipEntry {
  std::string name;  // in ASCII
  std::string_view bytes;
};

enum class ZipLayout {
  Deflated,
  Aligned,  // not compressed, and each file starts at a multiple of 64 bytes
};

std::string encodeZip(std::span<const ZipEntry> entries, ZipLayout layout);

}  // namespace resurface
