#include "pipeline/stage_files.h"

#include <fmt/core.h>

#include <random>

namespace resurface {

bool readKeyed(const Path& path, std::optional<uint64_t> key, Device device, const Transfer& read) {
  try {
    Archive archive(path, device);
    uint64_t storedKey = 0;
    archive(archive.format, storedKey);
    if (archive.format < kOldestStoreFormat || archive.format > kStoreFormat || storedKey != key.value_or(storedKey))
      return false;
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
  archive(format, key);
  write(archive);
  file.commit();
}

Path partsFolder(const Path& stageFolder, uint64_t key) { return stageFolder / fmt::format("parts-{:016x}", key); }

std::string partName(std::string_view shelf, size_t item) { return fmt::format("{}.{}", shelf, item); }

}  // namespace resurface
