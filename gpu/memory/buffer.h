#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpu/memory/memory.h"

namespace resurface {

// An array on one device that frees itself. New elements are not initialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Device device, size_t size)
      : device_(device), size_(size), data_(static_cast<T*>(gpu::allocate(device, size * sizeof(T)))) {}
  Buffer(Device device, std::span<const T> values) : Buffer(device, values.size()) {
    gpu::copyBytes(device, data_, values.data(), bytes());
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { gpu::release(device_, data_, bytes()); }

  static Buffer zeros(Device device, size_t size) {
    Buffer buffer(device, size);
    buffer.fillBytes(0);
    return buffer;
  }

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }

  void fillBytes(int byte) { gpu::fillBytes(device_, data_, byte, bytes()); }

  // One element, fetched to the host.
  [[nodiscard]] T read(size_t index) const {
    T value{};
    gpu::copyBytes(device_, &value, data_ + index, sizeof(T));
    return value;
  }

  [[nodiscard]] std::vector<T> download() const { return download(0, size_); }
  [[nodiscard]] std::vector<T> download(size_t first, size_t count) const {
    std::vector<T> values(count);
    gpu::copyBytes(device_, values.data(), data_ + first, count * sizeof(T));
    return values;
  }

  [[nodiscard]] Buffer slice(size_t first, size_t count) const {
    Buffer part(device_, count);
    gpu::copyBytes(device_, part.data_, data_ + first, part.bytes());
    return part;
  }

  [[nodiscard]] Buffer copyTo(Device device) const {
    Buffer copy(device, size_);
    gpu::copyBytes(device == Device::Cpu ? device_ : device, copy.data_, data_, bytes());
    return copy;
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(size_, other.size_);
    std::swap(data_, other.data_);
  }

  Device device_ = Device::Cpu;
  size_t size_ = 0;
  T* data_ = nullptr;
};

template <class T>
Buffer<T> upload(Device device, const std::vector<T>& values) {
  return Buffer<T>(device, std::span<const T>(values));
}

// Without a copy if it is there already.
template <class T>
Buffer<T> movedTo(Device device, Buffer<T> buffer) {
  return buffer.device() == device ? std::move(buffer) : buffer.copyTo(device);
}

// Joins buffers of one device, freeing each as it goes.
template <class T>
Buffer<T> concatenate(Device device, std::vector<Buffer<T>> parts) {
  size_t total = 0;
  for (const Buffer<T>& part : parts) total += part.size();
  Buffer<T> whole(device, total);
  T* next = whole.data();
  for (Buffer<T>& part : parts) {
    gpu::copyBytes(device, next, part.data(), part.bytes());
    next += part.size();
    part = {};
  }
  return whole;
}

}  // namespace resurface
