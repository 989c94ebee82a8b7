// An ItemCache is an array of values that are computed on demand and may be too many for memory. A value stays in its
// context's LRU cache; once evicted, it is read back from the backing store, or computed again.
#pragma once

#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "gpu/cache/item_source.h"
#include "gpu/context.h"
#include "gpu/memory/image.h"

namespace resurface {

// Where values are kept beyond memory, such as files.
class BackingStore {
 public:
  virtual ~BackingStore() = default;

  [[nodiscard]] virtual bool has(size_t item) const = 0;
  // Null if it is absent or damaged.
  [[nodiscard]] virtual Held<void> read(size_t item) const = 0;
  virtual void write(size_t item, const void* value) const = 0;
  virtual void remove(size_t item) const = 0;
  // Whether it is write-through. Otherwise a value is written only when it is evicted or flushed.
  [[nodiscard]] virtual bool isPrompt() const = 0;
};

// Belongs to the context that is current when it is made. Any thread may call, also from within another cache's `make`.
class AnyItemCache {
 public:
  AnyItemCache(const AnyItemCache&) = delete;
  AnyItemCache& operator=(const AnyItemCache&) = delete;
  virtual ~AnyItemCache() { forget(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] size_t size() const { return slots_.size(); }

  void keepWith(std::unique_ptr<BackingStore> store) { store_ = std::move(store); }
  [[nodiscard]] bool isKept(size_t item) const { return store_ && store_->has(item); }

  // Computes the value unless the backing store has it. Returns whether the store had it.
  [[nodiscard]] bool prepare(size_t item) const;
  // Writes the cached values that the backing store lacks.
  void flush() const;
  // Reads each value from the backing store, and removes the damaged ones. Returns whether all were sound.
  [[nodiscard]] bool verify() const;
  // Drops one value, or all, from memory without writing it.
  void forget(size_t item) const;
  void forget() const;
  // Drops all values from both the cache and the backing store.
  void discard() const;

 protected:
  AnyItemCache(std::string name, Device device, size_t size, std::function<Held<void>(size_t)> make,
               size_t (*weigh)(const void*));

  [[nodiscard]] Held<void> hold(size_t item) const;

 private:
  friend class LruCache;

  struct Slot {
    std::mutex mutex;  // held while its value is made, read or written
    Held<void> value;
    size_t bytes = 0;
    bool isDirty = false;
    std::list<std::pair<const AnyItemCache*, size_t>>::iterator inOrder;
  };

  void writeIfDirty(size_t item) const;

  Context context_ = Context::current();
  std::string name_;
  Device device_;
  mutable std::vector<Slot> slots_;
  std::function<Held<void>(size_t)> make_;
  size_t (*weigh_)(const void*);
  std::unique_ptr<BackingStore> store_;
};

// The bytes that a value takes. Other types say so beside their definitions.
template <class T>
requires std::is_trivially_destructible_v<T> size_t weightOf(const T& /*value*/) { return sizeof(T); }
template <class T>
size_t weightOf(const Buffer<T>& buffer) {
  return buffer.bytes();
}
template <class T>
size_t weightOf(const Image<T>& image) {
  return image.pixels.bytes();
}
template <class T>
size_t weightOf(const std::vector<T>& values) {
  size_t bytes = 0;
  for (const T& value : values) bytes += weightOf(value);
  return bytes;
}

template <class T>
class ItemCache : public AnyItemCache {
 public:
  // make(item) must always give the same value, with its buffers on `device`.
  ItemCache(std::string name, Device device, size_t size, std::function<T(size_t)> make)
      : AnyItemCache(
            std::move(name), device, size,
            [make = std::move(make)](size_t item) { return std::make_shared<T>(make(item)); },
            [](const void* value) { return weightOf(*static_cast<const T*>(value)); }) {}

  Held<T> operator[](size_t item) const { return std::static_pointer_cast<const T>(hold(item)); }
  [[nodiscard]] ItemSource<T> source() const {
    return [this](size_t item) { return (*this)[item]; };
  }
};

// Limits the current context's cache on one device. It exceeds that only while all its values are in use.
void limitCacheBytes(Device device, size_t maximum);

}  // namespace resurface
