#include "tools/viewer/download.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <set>

#include "gpu/base/error.h"
#include "pipeline/base/failure.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

// Only its owner can read it.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(fs::temp_directory_path() / "resurface-export-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) failToWrite(path_, {errno, std::generic_category()});
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] Path path() const { return path_; }

  // The user knows the files by their names alone.
  [[nodiscard]] std::string leftOutOf(std::string_view message) const {
    std::string text(message);
    for (size_t at = 0; (at = text.find(path_ + '/', at)) != std::string::npos;) text.erase(at, path_.size() + 1);
    return text;
  }

 private:
  std::string path_;
};

std::set<Path> filesBelow(const Path& folder) {
  std::set<Path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with(".resurface-")) files.insert(entry);
  }
  return files;
}

// One of our own words, since a request must not name a path.
std::string stemFor(std::string_view what) {
  for (const char* own : {"points", "ortho", "dsm", "dtm", "contours", "plan"}) {
    if (what == own) return own;
  }
  return "model";
}

std::string suffixFor(const std::string& format) {
  return format == "geotiff" ? "tif" : format.substr(0, format.find('-'));
}

// From file to file, since a set's photos need not fit in memory. They would hardly compress.
void writeZip(const Path& path, const Path& root, const std::set<Path>& files) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(path.c_str(), ZIP_CREATE, nullptr), zip_discard);
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    throw Error(Error::Kind::OutOfResource,
                fmt::format("cannot write {}: {}. Free some disk space, or set TMPDIR for the viewer.", path.string(),
                            archive ? zip_strerror(archive.get()) : "it cannot be opened"));
  };
  require(archive != nullptr);
  for (const Path& file : files) {
    const Path name = file.lexically_relative(root);
    if (fs::is_directory(file)) {
      require(zip_dir_add(archive.get(), name.c_str(), 0) >= 0);
      continue;
    }
    zip_source_t* source = zip_source_file(archive.get(), file.c_str(), 0, -1);
    const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  static_cast<void>(archive.release());  // closing has freed it
}

}  // namespace

Download exportForDownload(ExportRequest request) {
  const std::vector<std::string> formats = exportFormatNames();
  if (std::ranges::count(formats, request.format) == 0)
    throw std::invalid_argument(fmt::format("the format must be one of {}.", fmt::join(formats, ", ")));
  const TemporaryFolder temporary;
  const std::string stem = stemFor(request.what);
  request.output = temporary.path() / (stem + '.' + suffixFor(request.format));
  Download download;
  const Context context(
      {.onMessage = [&](std::string_view line) { download.messages.push_back(temporary.leftOutOf(line)); }});
  try {
    Console console(context);
    exportRun(request, console);
  } catch (const std::exception& thrown) {
    const Error error = asError(thrown);
    throw Error(error.kind(), temporary.leftOutOf(error.what()));
  }
  const bool isFolder = fs::is_directory(request.output);
  const Path root = isFolder ? request.output : temporary.path();
  Path file = request.output;
  if (const std::set<Path> files = filesBelow(root); isFolder || files.size() > 1)
    writeZip(file = temporary.path() / fmt::format("{}-{}.zip", stem, request.format), root, files);
  download.name = file.filename();
  download.size = fs::file_size(file);
  std::FILE* opened = std::fopen(file.c_str(), "rbe");
  if (opened == nullptr) throw asError(fs::filesystem_error("open", file, {errno, std::generic_category()}));
  download.file.reset(opened, std::fclose);
  return download;
}

}  // namespace resurface
