// DIR/stages/NAME/ holds `result`, `record`, which says what that was made from, and a folder of parts named by the
// key. While a run is unfinished, the `result` that it has replaced lies among the parts of its own key.
#pragma once

#include "gpu/cache/item_cache.h"
#include "pipeline/store/archive.h"

namespace resurface {

inline constexpr uint32_t kStoreFormat = 7;
inline constexpr uint32_t kOldestStoreFormat = 3;  // that is still read

inline bool isReadableFormat(uint32_t format) { return format >= kOldestStoreFormat && format <= kStoreFormat; }

using Transfer = std::function<void(Archive&)>;

// Returns whether the file is whole and, if a key is given, written with that key under that name.
bool readKeyed(const Path& path, std::optional<uint64_t> key, Device device, const Transfer& read);

// Other processes may write the same file meanwhile, if `isShared`.
void writeKeyed(const Path& path, uint64_t key, const Transfer& write, bool isShared = false);

Path partsFolder(const Path& stageFolder, uint64_t key);
std::string partName(std::string_view cache, size_t item);

// A file for each value of a cache.
template <class T>
class PartStore : public BackingStore {
 public:
  PartStore(const AnyItemCache& cache, const Path& stageFolder, uint64_t key, std::function<bool()> isPrompt)
      : cache_(cache), folder_(partsFolder(stageFolder, key)), key_(key), isPrompt_(std::move(isPrompt)) {}

  [[nodiscard]] bool has(size_t item) const override { return std::filesystem::is_regular_file(pathOf(item)); }

  [[nodiscard]] Held<void> read(size_t item) const override {
    auto value = std::make_shared<T>();
    return readKeyed(pathOf(item), key_, cache_.device(), [&](Archive& archive) { archive(*value); }) ? value : nullptr;
  }

  void write(size_t item, const void* value) const override {
    // An archive that writes changes nothing.
    writeKeyed(
        pathOf(item), key_, [&](Archive& archive) { archive(*static_cast<T*>(const_cast<void*>(value))); }, true);
  }

  void remove(size_t item) const override { std::filesystem::remove(pathOf(item)); }
  [[nodiscard]] bool isPrompt() const override { return isPrompt_(); }

 private:
  [[nodiscard]] Path pathOf(size_t item) const { return folder_ / partName(cache_.name(), item); }

  const AnyItemCache& cache_;
  Path folder_;
  uint64_t key_;
  std::function<bool()> isPrompt_;
};

}  // namespace resurface
