#include "pipeline/store/stage_files.h"

#include <fmt/core.h>

#include <random>

#include "gpu/base/digest.h"

namespace resurface {
namespace {

// The stored key includes the file's name, so a file that was copied over its sibling is refused.
uint64_t keyOfFile(const Path& path, uint64_t key, uint32_t format) {
  return format >= 4 ? digestOf(path.filename().string(), key) : key;
}

}  // namespace

bool readKeyed(const Path& path, std::optional<uint64_t> key, Device device, const Transfer& read) {
  try {
    Archive archive(path, device);
    uint64_t storedKey = 0;
    archive(archive.format, storedKey);
    if (!isReadableFormat(archive.format) || (key && storedKey != keyOfFile(path, *key, archive.format))) return false;
    archive.isPacked = archive.format >= 6;
    read(archive);
    return true;
  } catch (const Archive::Damaged&) {
    return false;
  }
}

void writeKeyed(const Path& path, uint64_t key, const Transfer& write, bool isShared) {
  OutputFile file(path, isShared ? fmt::format(".{:x}", std::random_device()()) : "");
  Archive archive(file);
  uint32_t format = kStoreFormat;
  uint64_t storedKey = keyOfFile(path, key, format);
  archive(format, storedKey);
  archive.isPacked = true;
  write(archive);
  file.commit();
}

Path partsFolder(const Path& stageFolder, uint64_t key) { return stageFolder / fmt::format("parts-{:016x}", key); }

std::string partName(std::string_view cache, size_t item) { return fmt::format("{}.{}", cache, item); }

}  // namespace resurface
