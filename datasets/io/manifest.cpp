#include "datasets/io/manifest.h"

#include <fmt/core.h>

#include "datasets/io/file_digest.h"
#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/digest.h"

namespace resurface {
namespace {

constexpr int kManifestFormat = 1;
constexpr std::string_view kManifestPrefix = ".resurface-";

}  // namespace

Path manifestPath(const Path& folder, const Path& name) {
  return folder / fmt::format("{}{:016x}.json", kManifestPrefix, digestOf(name.string()));
}

bool looksLikeManifest(const Path& path) {
  return path.filename().string().starts_with(kManifestPrefix) && path.extension() == ".json";
}

Manifest readManifest(const Path& path) try {
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) > limits::kListBytes) return {};
  const nlohmann::json json = parseJson(readFile(path));
  if (json.at("format") != kManifestFormat) return {};
  Manifest files;
  // Names are stored as URLs, since they need not be UTF-8. Normalising below "/" keeps ".." from leaving the folder.
  for (const auto& [url, digest] : json.at("files").get<std::map<std::string, std::string>>())
    files[("/" / pathOfUrl(url)).lexically_normal().relative_path()] = std::strtoull(digest.c_str(), nullptr, 16);
  return files;
} catch (const nlohmann::json::exception&) {
  return {};
}

void writeManifest(const Path& path, const Manifest& files) {
  nlohmann::json json{{"format", kManifestFormat}, {"files", nlohmann::json::object()}};
  for (const auto& [file, digest] : files) json["files"][urlOf("/" / file)] = fmt::format("{:016x}", digest);
  writeFile(path, json.dump(1) + '\n');
}

bool isUnchanged(const Path& file, uint64_t digest) {
  return std::filesystem::is_regular_file(file) && digestOfFile(file) == digest;
}

bool isFrameFile(const Path& path) {
  return path.extension() == ".json" && std::filesystem::is_regular_file(path) &&
         readFileStart(path, 4096).find(fmt::format(R"("made_by": "{}")", kFrameFileMark)) != std::string::npos;
}

}  // namespace resurface
