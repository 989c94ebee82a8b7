#include "pipeline/project/project_update.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "datasets/photos/mask_file.h"
#include "pipeline/project/edits.h"
#include "pipeline/project/saved_scale.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

// A journal: new/ holds the new files, and the list of those that they replace commits the change. Each later step can
// be repeated.
class ProjectUpdate {
 public:
  explicit ProjectUpdate(const Path& folder) : folder_(folder), journal_(folder / ".resurface-update") {}

  [[nodiscard]] Path draft() const { return journal_ / "new"; }

  [[nodiscard]] std::optional<Path> commit(const std::vector<std::string>& replaced) const {
    std::string list;
    for (const std::string& name : replaced) list += name + '\n';
    writeFile(journal_ / "to-set-aside", list);
    return finish();
  }

  [[nodiscard]] std::optional<Path> finish() const {
    if (fs::exists(journal_ / "to-set-aside")) {
      std::istringstream names(readFile(journal_ / "to-set-aside"));
      for (std::string name; std::getline(names, name);) {
        if (name.find('/') != std::string::npos || !fs::exists(fs::symlink_status(folder_ / name))) continue;
        fs::create_directory(journal_ / "old");
        fs::rename(folder_ / name, journal_ / "old" / name);
      }
      fs::rename(journal_ / "to-set-aside", journal_ / "to-move-in");
    }
    std::optional<Path> aside;
    if (fs::exists(journal_ / "to-move-in")) {
      for (const Path& file : std::vector<Path>(fs::directory_iterator(draft()), {}))
        fs::rename(file, folder_ / file.filename());
      if (fs::exists(journal_ / "old")) fs::rename(journal_ / "old", aside.emplace(nextAsideFolder()));
      fs::remove(journal_ / "to-move-in");
    }
    fs::remove_all(journal_);
    return aside;
  }

 private:
  [[nodiscard]] Path nextAsideFolder() const {
    fs::create_directory(folder_ / "set-aside");
    int number = 1;
    while (fs::exists(folder_ / "set-aside" / std::to_string(number))) ++number;
    return folder_ / "set-aside" / std::to_string(number);
  }

  Path folder_, journal_;
};

// These three write the renamed file into `draft`, and return true, if it differs from the folder's.
bool draftMasks(const Path& folder, const Path& draft, const Renames& renames) {
  const auto hasMask = [&](const auto& rename) { return fs::exists(savedMaskPath(folder, rename.first)); };
  if (std::ranges::none_of(renames, hasMask)) return false;
  fs::copy(folder / "masks", draft / "masks", fs::copy_options::recursive);
  for (const auto& [earlier, now] : renames) fs::remove(savedMaskPath(draft, earlier));
  for (const auto& rename : renames) {
    if (rename.second && hasMask(rename))
      writeFile(savedMaskPath(draft, *rename.second), readFile(savedMaskPath(folder, rename.first)));
  }
  return true;
}

bool draftEdits(const Path& folder, const Path& draft, const Renames& renames) {
  const nlohmann::json earlier = readEditsJson(folder);
  nlohmann::json edits = earlier;
  const auto rename = [&](nlohmann::json& byPhoto) {
    byPhoto = renamed(byPhoto.get<nlohmann::json::object_t>(), renames);
  };
  if (edits.contains("left_out")) rename(edits["left_out"]);
  if (edits.contains("marks")) std::ranges::for_each(edits["marks"], rename);
  if (edits.contains("placement") && edits["placement"].contains("poses")) rename(edits["placement"]["poses"]);
  if (edits == earlier) return false;
  writeFile(editsFileOf(draft), edits.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  return true;
}

bool draftScale(const Path& folder, const Path& draft, const Renames& renames) {
  std::optional<SavedScale> scale = readSavedScale(folder);
  if (!scale || digestOf(renamed(scale->poses, renames)) == digestOf(scale->poses)) return false;
  scale->poses = renamed(scale->poses, renames);
  writeSavedScale(draft, *scale);
  return true;
}

}  // namespace

void finishProjectUpdate(const Path& folder) { static_cast<void>(ProjectUpdate(folder).finish()); }

std::optional<Path> restartProject(const Path& folder, const ProjectRecord& record) {
  const ProjectUpdate update(folder);
  writeProjectRecord(update.draft(), record);
  // The report goes first, so that it never vouches for a part of a result.
  return update.commit({"report.json", "report.html", "options.toml", "report-failed.json", "report-failed.html",
                        "options-failed.toml", "sparse", "points.ply", "mesh.ply", "model.glb", "groups", "masks",
                        "edits.json", "scale.json"});
}

std::optional<Path> renameInProject(const Path& folder, const ProjectRecord& record, const Renames& renames) {
  const ProjectUpdate update(folder);
  writeProjectRecord(update.draft(), record);
  std::vector<std::string> replaced;
  if (draftMasks(folder, update.draft(), renames)) replaced.emplace_back("masks");
  if (draftEdits(folder, update.draft(), renames)) replaced.emplace_back("edits.json");
  if (draftScale(folder, update.draft(), renames)) replaced.emplace_back("scale.json");
  return update.commit(replaced);
}

}  // namespace resurface
