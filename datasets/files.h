#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gpu/buffer.h"

namespace resurface {

using Path = std::filesystem::path;

std::string readFile(const Path& path);

// Writes beside `path`, and appears there whole on commit() or not at all. Makes the folders above it.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(std::error_code cause) const;

  Path path_;
  Path partial_;
  std::FILE* file_ = nullptr;
};

void writeFile(const Path& path, std::string_view bytes);

template <class T>
std::string_view bytesOf(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Hands a buffer of either device to the host a few megabytes at a time.
template <class T, class Use>
void forEachChunk(const Buffer<T>& buffer, const Use& use) {
  constexpr size_t kChunk = (size_t{4} << 20) / sizeof(T);
  for (size_t first = 0; first < buffer.size(); first += kChunk) {
    const size_t count = std::min(kChunk, buffer.size() - first);
    if (buffer.device() == Device::Cpu) {
      use(std::span<const T>(buffer.data() + first, count));
    } else {
      use(std::span<const T>(buffer.download(first, count)));
    }
  }
}

// A name with its control characters as %XX, so that it stays on one line of a file or a terminal.
std::string printable(std::string_view name);

// Of ASCII letters only.
std::string lowerCase(std::string_view text);

}  // namespace resurface
