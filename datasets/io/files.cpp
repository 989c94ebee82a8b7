#include "datasets/io/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <charconv>
#include <fstream>

#include "datasets/io/limits.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

std::error_code lastError() { return {errno, std::generic_category()}; }

// The temporary name is hidden, is short however long the file's own is, and is not one that a user would choose.
Path partialPathOf(const Path& path, const std::string& tag) {
  return path.parent_path() / fmt::format(".{:016x}{}.partial", digestOf(path.filename().string()), tag);
}

}  // namespace

std::string readFileStart(const Path& path, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

void requireSizeAtMost(const Path& path, size_t maxBytes) {
  if (std::error_code absent; std::filesystem::file_size(path, absent) <= maxBytes || absent) return;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is larger than the limit of {} MB for such a file. Check that it is the right one.",
                          path.string(), maxBytes / limits::kMegabyte));
}

std::string readFile(const Path& path, size_t maxBytes) {
  requireSizeAtMost(path, maxBytes);
  std::error_code problem;
  const uintmax_t size = std::filesystem::file_size(path, problem);
  std::string bytes(problem ? 0 : size, '\0');
  if (!problem && !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) problem = lastError();
  if (problem) {
    throw Error(Error::Kind::BadInput, fmt::format("cannot read {}: {}. Check that the file exists and is readable.",
                                                   path.string(), problem.message()));
  }
  return bytes;
}

OutputFile::OutputFile(Path path, const std::string& tag)
    : path_(std::move(path)), partial_(partialPathOf(path_, tag)) {
  std::error_code problem;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), problem);
  if (problem) fail(problem);
  file_ = std::fopen(partial_.c_str(), "wb");
  if (file_ == nullptr) fail(lastError());
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  std::filesystem::remove(partial_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) fail(lastError());
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(lastError());
  std::error_code problem;
  std::filesystem::rename(partial_, path_, problem);
  if (problem) fail(problem);
}

void failToWrite(const Path& path, std::error_code cause) {
  const bool full = cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG;
  throw Error(full ? Error::Kind::OutOfResource : Error::Kind::BadInput,
              fmt::format("cannot write {}: {}. {}", path.string(), cause.message(),
                          full                            ? "Free some disk space and run again."
                          : cause.value() == ENAMETOOLONG ? "Give a shorter name."
                                                          : "Choose a folder that you may write to."));
}

void writeFile(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

std::string urlOf(const Path& path) {
  std::string url = "file://";
  for (const unsigned char byte : std::filesystem::absolute(path).string()) {
    const bool isPlain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    url += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return url;
}

Path pathOfUrl(std::string_view url) {
  std::string path;
  for (size_t i = std::string_view("file://").size(); i < url.size(); ++i) {
    auto byte = static_cast<unsigned char>(url[i]);
    if (byte == '%' && i + 2 < url.size())
      i = std::from_chars(&url[i + 1], &url[i + 2] + 1, byte, 16).ptr - url.data() - 1;
    path += static_cast<char>(byte);
  }
  return path;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string lowerCaseSuffix(const Path& path) { return lowerCase(path.extension().string()); }

std::string printable(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name) {
    text += byte < ' ' || byte == 127 ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text;
}

}  // namespace resurface
