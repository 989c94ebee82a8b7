#include "pipeline/store/overwrite.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/dataset.h"
#include "datasets/io/file_digest.h"
#include "datasets/io/limits.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "datasets/photos/video.h"
#include "gpu/base/error.h"
#include "pipeline/store/output_folder.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseToReplace(const Path& path, std::string_view reason,
                                  std::string_view remedy = "Give another name") {
  throw Error(Error::Kind::BadInput, fmt::format("{} must stay: {}. {}.", path.string(), reason, remedy));
}

void requireOutsideRuns(const Path& path) {
  constexpr std::array kOfARun{"stages",       "sparse",
                               "frames",       "points.ply",
                               "mesh.ply",     "model.glb",
                               "scale.json",   "edits.json",
                               "report.json",  "report-failed.json",
                               "report.html",  "report-failed.html",
                               "options.toml", "options-failed.toml",
                               "project.json", "set-aside"};
  std::error_code unreachable;  // writing there fails, and says why
  for (Path at = fs::weakly_canonical(fs::absolute(path), unreachable); at.has_relative_path(); at = at.parent_path()) {
    if (std::ranges::count(kOfARun, at.filename()) > 0 && isRunFolder(at.parent_path()))
      refuseToReplace(at, fmt::format("it belongs to the run in {}", at.parent_path().string()));
  }
}

bool holdsPhotoOrVideo(const Path& file) {
  return looksLikeRawPhoto(file) || looksLikeVideo(file) ||
         (looksLikePhoto(file) && photoSizeOf(readFile(file, limits::kImageBytes)).x > 0);
}

Path homeOf(const Path& named, StagedOutput::Kind kind) {
  requireName(named);
  requireOutsideRuns(named);
  const Path full = fs::absolute(named);
  return kind == StagedOutput::Kind::Folder && full.has_filename() ? full : full.parent_path();
}

void removeWithEmptyFolders(const Path& home, const Path& file) {
  std::error_code notEmpty;
  for (Path at = file; !at.empty() && fs::remove(home / at, notEmpty);) at = at.parent_path();
}

}  // namespace

void requireName(const Path& output) {
  if (output.empty()) throw Error(Error::Kind::BadInput, "the name of the output is empty. Give a file or a folder.");
}

void requireReplaceable(const Path& named, Content content) {
  requireName(named);
  requireOutsideRuns(named);
  std::error_code absent;
  if (!fs::exists(named, absent)) return;
  if (fs::is_directory(named)) refuseToReplace(named, "it is a folder", "Give a file's name");
  if (!fs::is_regular_file(named) || named.parent_path() == "/dev")
    refuseToReplace(named, "it is a device or a pipe", "Give a file's name");
  if (content == Content::Other && holdsPhotoOrVideo(named))
    refuseToReplace(named, "it is a photo or a video, and the output is none");
  if (isCameraFile(named)) refuseToReplace(named, "it gives a set its cameras");
}

void requirePictureOutput(const Path& named) {
  requireReplaceable(named, Content::Picture);
  checkPictureSuffix(named);
}

StagedOutput::StagedOutput(const Path& named, Kind kind)
    : kind_(kind), home_(homeOf(named, kind)), name_(kind == Kind::File ? named.filename() : ""), staging_(home_) {}

void StagedOutput::requireOurs(const Path& file, const Manifest& earlier) const {
  const Path target = home_ / file;
  requireOutsideRuns(target);
  const auto recorded = earlier.find(file);
  if (!fs::exists(target) || (recorded != earlier.end() && isUnchanged(target, recorded->second)) ||
      isFrameFile(target) || isUnchanged(target, digestOfFile(staging_.path() / file)))
    return;
  if (file == name_) return requireReplaceable(target, Content::Other);
  // Before there were manifests, frame.json marked the whole folder as an export.
  if (kind_ == Kind::Folder && earlier.empty() && isFrameFile(home_ / "frame.json")) return;
  refuseToReplace(target,
                  recorded == earlier.end() ? "it would be replaced, but was not written for this output"
                                            : "it would be replaced, but was changed since it was written",
                  "Move it away, or give another name");
}

Manifest StagedOutput::moveIntoPlace(const Manifest& earlier) const {
  Manifest written;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staging_.path())) {
    if (entry.is_directory()) continue;
    const Path file = entry.path().lexically_relative(staging_.path());
    requireOurs(file, earlier);
    written[file] = digestOfFile(entry);
  }
  staging_.commit();
  return written;
}

void StagedOutput::commit() const {
  Manifest earlier = readManifest(manifestPath(home_, name_));
  Manifest all = moveIntoPlace(earlier);
  all.merge(earlier);
  writeManifest(manifestPath(home_, name_), all);
}

std::vector<Path> StagedOutput::commitAlone() const {
  const Path manifest = manifestPath(home_, name_);
  const Manifest earlier = readManifest(manifest);
  const Manifest written = moveIntoPlace(earlier);
  for (const auto& [file, digest] : earlier) {
    if (!written.contains(file) && isUnchanged(home_ / file, digest)) removeWithEmptyFolders(home_, file);
  }
  if (written.size() > written.count(name_)) {
    writeManifest(manifest, written);
  } else {
    fs::remove(manifest);
  }
  std::vector<Path> others;
  if (kind_ == Kind::File) return others;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(home_)) {
    const Path file = entry.path().lexically_relative(home_);
    if (!entry.is_directory() && !file.string().starts_with('.') && !written.contains(file)) others.push_back(file);
  }
  std::ranges::sort(others);
  return others;
}

}  // namespace resurface
