#include "pipeline/report/public_report.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

namespace resurface {
namespace {

using PublicJson = nlohmann::ordered_json;

Path normalPathOf(const Path& path) {
  return path.empty() ? path : (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
}

Path homeFolder() {
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return normalPathOf(home == nullptr ? "" : home);
}

// Cuts the paths that it knows down to their last names, wherever a text has them.
class PathShortener {
 public:
  void add(const Path& path) {
    const Path full = normalPathOf(path);
    if (!full.has_relative_path()) return;
    const std::string name = full == homeFolder() ? "~" : full.filename();
    for (const Path& form : {full, std::filesystem::absolute(path), path}) {
      if (const Path bare = form.has_filename() ? form : form.parent_path();
          bare.has_parent_path() || bare == full.filename())
        names_.emplace(asInJson(bare), asInJson(name));
    }
  }

  void shorten(PublicJson& json) const {
    if (json.is_structured()) {
      for (PublicJson& member : json) shorten(member);
    }
    auto* text = json.get_ptr<std::string*>();
    if (text == nullptr) return;
    for (const auto& [path, name] : names_) {
      if (path == name || (path.find('/') == std::string::npos && *text != path)) continue;
      for (size_t at = 0; (at = text->find(path, at)) != std::string::npos; at += name.size())
        text->replace(at, path.size(), name);
    }
  }

 private:
  // With the bytes that are not UTF-8 replaced.
  static std::string asInJson(const std::string& text) {
    return PublicJson::parse(PublicJson(text).dump(-1, ' ', false, PublicJson::error_handler_t::replace));
  }

  // In this order, a path comes before the folders above it.
  std::set<std::pair<std::string, std::string>, std::greater<>> names_;
};

// Empty if the way there would spell out an absolute path or a user's name.
std::string relativeLinkTo(const Path& photo, const Path& folder) {
  const Path target = normalPathOf(photo);
  const Path shared =
      std::accumulate(folder.begin(), std::ranges::mismatch(folder, target).in1, Path(), std::divides{});
  const Path way = target.lexically_relative(folder);
  if (shared == "/" || shared == "/home" || std::ranges::count(way, homeFolder().filename()) > 0) return {};
  return std::string(".").append(urlOf("/" / way), std::string_view("file://").size());
}

}  // namespace

std::string publicReport(const std::string& reportJson, const Path& folder, std::span<const Path> otherInputs) {
  PublicJson json = PublicJson::parse(reportJson);
  PathShortener paths;
  for (const Path& path : {folder, homeFolder()}) paths.add(path);
  for (const Path& path : otherInputs) paths.add(path);
  json.erase("input_url");
  json.erase("output_url");
  std::set<Path> photoFolders;
  for (PublicJson& row : json["photos"]["usable"]) {
    const Path photo = pathOfUrl(row["url"].get<std::string>());
    photoFolders.insert(photo.parent_path());
    row.erase("mask_url");
    row["url"] = relativeLinkTo(photo, normalPathOf(folder));
  }
  for (const Path& path : photoFolders) paths.add(path);
  if (!json.contains("crs")) {
    if (json.contains("frame")) json["frame"].erase("geodetic_origin");
    for (PublicJson& stage : json["stages"]) {
      for (const char* figure : {"origin_latitude", "origin_longitude", "origin_altitude"}) stage.erase(figure);
    }
  }
  for (const char* member : {"input", "warnings", "advice", "doubts", "error"}) {
    if (json.contains(member)) paths.shorten(json[member]);
  }
  paths.shorten(json["photos"]["skipped"]);
  return json.dump();
}

}  // namespace resurface
