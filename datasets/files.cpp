#include "datasets/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>

#include "gpu/error.h"

namespace resurface {
namespace {

std::error_code lastError() { return {errno, std::generic_category()}; }

}  // namespace

std::string readFile(const Path& path) {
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

OutputFile::OutputFile(Path path) : path_(std::move(path)), partial_(path_.string() + ".partial") {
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

void OutputFile::fail(std::error_code cause) const {
  const bool full = cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG;
  throw Error(full ? Error::Kind::OutOfResource : Error::Kind::BadInput,
              fmt::format("cannot write {}: {}. {}", path_.string(), cause.message(),
                          full ? "Free some disk space and run again." : "Choose a folder that you may write to."));
}

void writeFile(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string printable(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name) {
    text += byte < ' ' || byte == 127 ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text;
}

}  // namespace resurface
