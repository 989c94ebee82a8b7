#include "pipeline/base/failure.h"

#include <fmt/core.h>

#include <filesystem>

namespace resurface {
namespace {

Error errorOfFileSystem(const std::filesystem::filesystem_error& error) {
  const int cause = error.code().value();
  const bool isFull = cause == ENOSPC || cause == EDQUOT;
  const char* remedy = isFull                  ? "Free some disk space and run again"
                       : cause == ENAMETOOLONG ? "Give a shorter name"
                                               : "Check that path and its permissions";
  return {isFull ? Error::Kind::OutOfResource : Error::Kind::BadInput,
          fmt::format("{}: {}. {}.", error.path1().empty() ? error.what() : error.path1().string(),
                      error.code().message(), remedy)};
}

}  // namespace

Error asError(const std::exception& thrown) {
  if (const auto* ours = dynamic_cast<const Error*>(&thrown)) return *ours;
  if (const auto* error = dynamic_cast<const std::filesystem::filesystem_error*>(&thrown))
    return errorOfFileSystem(*error);
  // OpenCV reports a lack of memory by an exception of its own.
  if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr ||
      std::string_view(thrown.what()).find("Insufficient memory") != std::string_view::npos)
    return {Error::Kind::OutOfResource, "out of memory. Lower --quality or --threads; finished stages are kept."};
  const auto* error = dynamic_cast<const std::system_error*>(&thrown);
  if (error != nullptr && error->code() == std::errc::resource_unavailable_try_again) {
    return {Error::Kind::OutOfResource,
            "the system lets no more threads start. Lower --threads, or raise the limits on processes and address "
            "space (ulimit -u and -v)."};
  }
  if (error != nullptr && error->code() == std::errc::too_many_files_open)
    return {Error::Kind::OutOfResource, "too many files are open. Lower --threads, or raise the limit (ulimit -n)."};
  return {Error::Kind::Internal,
          fmt::format("internal error: {}. This is a fault in resurface, and another try will meet it again. Please "
                      "report it, with the command that you gave.",
                      thrown.what())};
}

}  // namespace resurface
