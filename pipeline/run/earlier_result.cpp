#include "pipeline/run/earlier_result.h"

#include <nlohmann/json.hpp>

#include "datasets/io/file_digest.h"
#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"
#include "pipeline/stages/config.h"

namespace resurface {
namespace {

KnownPhoto knownPhotoOf(const DatasetPhoto& photo) try {
  KnownPhoto known{photo.name, photo.digest};
  // Another release chooses and encodes a video's frames in another way.
  if (known.digest == 0 && photo.path.parent_path().parent_path().filename() == "frames") return known;
  const uint64_t present = digestOfFile(photo.path);
  if (known.digest == 0) known.digest = present;
  if (known.digest == present) known.captureTime = exifOfFile(photo.path).captureTime;
  return known;
} catch (const Error&) {
  return {photo.name, photo.digest};  // it has moved
}

// Empty if sparse/ is gone or damaged.
NamedPoses posesOf(const RunFolder& result, std::span<const std::string> names) try {
  return namedPosesOf(result.cameras(), names);
} catch (const Error&) {
  return {};
}

}  // namespace

std::optional<RunFolder> earlierResultIn(const Path& folder) try { return RunFolder(folder); } catch (const Error&) {
  return std::nullopt;
}

ProjectRecord recordOf(const RunFolder& result) {
  const std::vector<DatasetPhoto>& photos = result.report().photos;
  ProjectRecord record{std::vector<KnownPhoto>(photos.size()), {}, readSeparateAnchor(result.path())};
  gpu::forEachTask(photos.size(), [&](size_t i) { record.photos[i] = knownPhotoOf(photos[i]); });
  if (const Path options = result.path() / "options.toml";
      std::filesystem::exists(options) && result.report().error.empty()) {
    Config config;
    config.load(options);
    record.flags = config.project;
    record.masks = config.input.masks;
  }
  return record;
}

void addMissingPoses(const RunFolder& result) {
  const Path& folder = result.path();
  if (!std::filesystem::exists(folder / "sparse/images.txt")) return;
  try {
    if (const std::optional<SavedScale> stored = readSavedScale(folder); stored && stored->poses.empty())
      writeSavedScale(folder, result.savedScale().value_or(*stored));
  } catch (const Error&) {
    // The run warns of a scale that it cannot use.
  }
  const Edits edits = readEdits(folder);
  if (!edits.crop || !edits.poses.empty() || !result.report().editsDigests.empty()) return;
  nlohmann::json placement = readEditsJson(folder)["placement"];
  placement.update({{"poses", posesToJson(posesOf(result, result.photoNames()))}, {"levels", false}});
  patchEdits(folder, {{"placement", placement}});
}

std::optional<Anchor> anchorOf(const RunFolder& result, std::span<const KnownPhoto> known) {
  const RunReport& report = result.report();
  const bool isByHand = !report.evidence.level.empty() && report.evidence.level[0] == WorldFrame::Evidence::ByHand;
  if (!report.frame || report.frame->coordinateSystem == WorldFrame::CoordinateSystem::Given || isByHand)
    return std::nullopt;
  // Runs that did not end may have renamed them since.
  std::map<uint64_t, std::string> namesByDigest;
  for (const KnownPhoto& photo : known) namesByDigest.emplace(photo.digest, photo.name);
  std::vector<std::string> names;
  for (const DatasetPhoto& photo : report.photos)
    names.push_back(photo.digest == 0 ? photo.name : namesByDigest[photo.digest]);
  Anchor anchor{*report.frame, posesOf(result, names)};
  anchor.poses.erase("");
  return anchor.poses.size() < 2 ? std::nullopt : std::optional(anchor);
}

}  // namespace resurface
