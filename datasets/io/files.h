// Reading files, writing them atomically, and helpers for bytes and names.
#pragma once

#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gpu/memory/buffer.h"

namespace resurface {

using Path = std::filesystem::path;

// Both throw for a file of more than `maxBytes`, without reading it.
void requireSizeAtMost(const Path& path, size_t maxBytes);
std::string readFile(const Path& path, size_t maxBytes = SIZE_MAX);
// The first `count` bytes, or as many as can be read.
std::string readFileStart(const Path& path, size_t count);

[[noreturn]] void failToWrite(const Path& path, std::error_code cause);

// Writes a temporary file beside `path` and renames it on commit(), so the file appears whole or not at all. Missing
// parent folders are made.
class OutputFile {
 public:
  // Processes that may write the same path at once must give different tags.
  explicit OutputFile(Path path, const std::string& tag = "");
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(std::error_code cause) const { failToWrite(path_, cause); }

  Path path_;
  Path partial_;
  std::FILE* file_ = nullptr;
};

void writeFile(const Path& path, std::string_view bytes);

template <class T>
std::string_view bytesOf(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// The fields' bytes in a row, with no padding.
template <class... Fields>
auto packed(const Fields&... fields) {
  std::array<char, (sizeof(Fields) + ...)> row{};
  char* next = row.data();
  ((memcpy(next, &fields, sizeof(fields)), next += sizeof(fields)), ...);
  return row;
}

template <class... Fields>
void appendPacked(std::string& bytes, const Fields&... fields) {
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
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

// A path as a file URL, which any text format can hold, whatever bytes it is made of; and back.
std::string urlOf(const Path& path);
Path pathOfUrl(std::string_view url);

// These change only ASCII letters.
std::string lowerCase(std::string_view text);
std::string lowerCaseSuffix(const Path& path);

}  // namespace resurface
