// The binary files of the stage cache. `archive(a, b, c)` writes or reads its arguments, so one function,
// transfer(archive, value), describes a type for both directions.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <set>

#include "datasets/io/files.h"
#include "gpu/memory/image.h"

namespace resurface {

// Every array is followed by its digest, so damage is noticed before a length or an index is trusted.
class Archive {
 public:
  struct Damaged {};

  explicit Archive(OutputFile& output) : output_(&output) {}
  // Buffers are read onto `device`.
  Archive(const Path& input, Device device) : input_(input, std::ios::binary), device_(device) {}

  // The file's format version, for types whose layout has changed. Whoever reads the file's header sets it.
  uint32_t format = UINT32_MAX;
  // Whether buffers of whole words are compressed. The same holds for this.
  bool isPacked = false;

  template <class... Values>
  void operator()(Values&... values) {
    (move(values), ...);
  }

 private:
  [[nodiscard]] bool isReading() const { return output_ == nullptr; }
  void moveBytes(void* data, size_t bytes);

  template <class T>
  void move(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      moveBytes(&value, sizeof(T));
    } else {
      transfer(*this, value);
    }
  }

  template <class Items>
  void moveItems(Items& items) {
    uint64_t size = items.size();
    move(size);
    if (isReading()) items.resize(size);
    using Item = typename Items::value_type;
    if constexpr (std::is_trivially_copyable_v<Item>) {
      moveBytes(items.data(), size * sizeof(Item));
    } else {
      for (Item& item : items) move(item);
    }
  }

  void move(std::string& text) { moveItems(text); }

  template <class T>
  void move(std::vector<T>& items) {
    moveItems(items);
  }

  template <class First, class Second>
  void move(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  void move(Path& path) {
    std::string text = path;
    move(text);
    if (isReading()) path = text;
  }

  template <class T>
  void move(std::set<T>& items) {
    std::vector<T> listed(items.begin(), items.end());
    move(listed);
    if (isReading()) items = std::set<T>(listed.begin(), listed.end());
  }

  template <class Key, class Value>
  void move(std::map<Key, Value>& items) {
    std::vector<std::pair<Key, Value>> listed(items.begin(), items.end());
    move(listed);
    if (isReading()) items = std::map<Key, Value>(listed.begin(), listed.end());
  }

  template <class T>
  requires(!std::is_trivially_copyable_v<T>) void move(std::optional<T>& value) {
    bool isPresent = value.has_value();
    move(isPresent);
    if (isPresent) move(isReading() ? value.emplace() : value.value());
  }

  template <class T>
  void move(Buffer<T>& buffer) {
    uint64_t size = buffer.size();
    move(size);
    if (isReading()) buffer = Buffer<T>(device_, size);
    constexpr size_t kWordBytes = sizeof(uint32_t);
    if (isPacked && sizeof(T) % kWordBytes == 0)
      return movePacked(buffer.device(), reinterpret_cast<uint32_t*>(buffer.data()), size, sizeof(T) / kWordBytes);
    moveDeviceBytes(buffer.device(), reinterpret_cast<char*>(buffer.data()), buffer.bytes());
  }
  void moveDeviceBytes(Device device, char* data, size_t bytes);
  void movePacked(Device device, uint32_t* words, size_t items, size_t width);

  template <class T>
  void move(Image<T>& image) {
    (*this)(image.width, image.height, image.pixels);
  }

  OutputFile* output_ = nullptr;
  std::ifstream input_;
  Device device_ = Device::Cpu;
};

}  // namespace resurface
