// Values that may be too many for memory. Each is made when first asked for, and stays in a cache that all shelves
// share. Once pushed out of that, it is read back from a keeper, or made again.
#pragma once

#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "gpu/cache/source.h"
#include "gpu/memory/image.h"

namespace resurface {

// Where a shelf's values last longer than in the cache.
class Keeper {
 public:
  virtual ~Keeper() = default;

  [[nodiscard]] virtual bool has(size_t item) const = 0;
  // Null if it is absent or damaged.
  [[nodiscard]] virtual Held<void> read(size_t item) const = 0;
  virtual void write(size_t item, const void* value) const = 0;
  virtual void remove(size_t item) const = 0;
  // Whether a value is written as soon as it is made, and not only when it must be.
  [[nodiscard]] virtual bool isPrompt() const = 0;
};

// Any thread may call, also from within another shelf's `make`.
class AnyShelf {
 public:
  AnyShelf(const AnyShelf&) = delete;
  AnyShelf& operator=(const AnyShelf&) = delete;
  virtual ~AnyShelf() { forget(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] size_t size() const { return slots_.size(); }

  void keepWith(std::unique_ptr<Keeper> keeper) { keeper_ = std::move(keeper); }
  [[nodiscard]] bool isKept(size_t item) const { return keeper_ && keeper_->has(item); }

  // Makes it, unless it is kept, and returns whether it was.
  [[nodiscard]] bool prepare(size_t item) const;
  // Gives the keeper what it lacks of the cache.
  void flush() const;
  // Reads each value from the keeper, which loses those that are damaged. Returns whether all were sound.
  [[nodiscard]] bool verify() const;
  // Takes one value out of the cache, written or not, or all of this shelf's.
  void forget(size_t item) const;
  void forget() const;
  // And the keeper too.
  void discard() const;

 protected:
  AnyShelf(std::string name, Device device, size_t size, std::function<Held<void>(size_t)> make,
           size_t (*weigh)(const void*));

  [[nodiscard]] Held<void> hold(size_t item) const;

 private:
  friend class ShelfCache;

  struct Slot {
    std::mutex mutex;  // held while its value is made, read or written
    Held<void> value;
    size_t bytes = 0;
    bool isUnwritten = false;
    std::list<std::pair<const AnyShelf*, size_t>>::iterator place;
  };

  void writeIfUnwritten(size_t item) const;

  std::string name_;
  Device device_;
  mutable std::vector<Slot> slots_;
  std::function<Held<void>(size_t)> make_;
  size_t (*weigh_)(const void*);
  std::unique_ptr<Keeper> keeper_;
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
class Shelf : public AnyShelf {
 public:
  // make(item) must always give the same value, with its buffers on `device`.
  Shelf(std::string name, Device device, size_t size, std::function<T(size_t)> make)
      : AnyShelf(
            std::move(name), device, size,
            [make = std::move(make)](size_t item) { return std::make_shared<T>(make(item)); },
            [](const void* value) { return weightOf(*static_cast<const T*>(value)); }) {}

  Held<T> operator[](size_t item) const { return std::static_pointer_cast<const T>(hold(item)); }
  [[nodiscard]] Source<T> source() const {
    return [this](size_t item) { return (*this)[item]; };
  }
};

// Of the cache on one device. It holds more only while all its values are held.
void limitShelfBytes(Device device, size_t most);

}  // namespace resurface
