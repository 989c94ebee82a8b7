#include "pipeline/project/anchor.h"

#include <fmt/core.h>

#include <set>

#include "datasets/cameras/colmap_reader.h"
#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/error.h"
#include "pipeline/base/frame_json.h"
#include "pipeline/report/run_folder.h"

namespace resurface {
namespace {

constexpr int kAnchorFormat = 1;

using PoseValues = std::array<double, 12>;  // the rotation by rows, and the centre

// A name need not be UTF-8, which JSON asks for, so it is stored as its bytes.
void writeAnchor(const Path& folder, const Anchor& anchor) {
  nlohmann::ordered_json json{{"format", kAnchorFormat}, {"frame", frameToJson(anchor.frame)}};
  for (const auto& [name, pose] : anchor.poses)
    json["poses"].push_back({std::vector<uint8_t>(name.begin(), name.end()), bitCast<PoseValues>(pose)});
  writeFile(anchorFileOf(folder), json.dump() + '\n');
}

bool hasNewPhotos(const RunReport& earlier, const Dataset& dataset) {
  std::set<std::string> known;
  for (const DatasetPhoto& photo : earlier.photos) known.insert(photo.name);
  const auto kept =
      std::ranges::count_if(dataset.photos, [&](const auto& photo) { return known.contains(photo.name); });
  // What the earlier run could not use is not new either.
  const auto unusable = static_cast<int64_t>(earlier.photosFound - earlier.photos.size());
  return 2 * kept > std::ssize(known) && std::ssize(dataset.photos) + std::ssize(dataset.skipped) - kept > unusable;
}

}  // namespace

Path anchorFileOf(const Path& folder) { return folder / "stages/anchor.json"; }

std::optional<Anchor> readAnchor(const Path& folder) {
  const Path file = anchorFileOf(folder);
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    const nlohmann::json json = parseJson(readFile(file, limits::kListBytes));
    Anchor anchor{frameFromJson(json.at("frame")), {}};
    for (const auto& entry : json.at("poses")) {
      const auto name = entry.at(0).get<std::vector<uint8_t>>();
      const auto [x, y, z, centre] = bitCast<std::array<Vec3d, 4>>(entry.at(1).get<PoseValues>());
      anchor.poses[{name.begin(), name.end()}] = {{x, y, z}, centre};
    }
    if (json.at("format") == kAnchorFormat) return anchor;
  } catch (const nlohmann::json::exception&) {
    // Named below.
  }
  throw Error(
      Error::Kind::BadInput,
      fmt::format("{} is damaged or of a newer format. Remove it; the model then gets a new frame.", file.string()));
}

bool anchorIf(const Path& folder, const std::function<bool(const RunReport&)>& isWanted) {
  Anchor anchor;
  try {
    const RunFolder earlier(folder);
    const RunReport& report = earlier.report();
    if (!earlier.has("sparse/images.txt") || !isWanted(report)) return false;
    anchor.frame = earlier.worldFrame();
    const SparseModel model = readWholeColmapModel(folder / "sparse", report.photos.size());
    for (const uint32_t photo : model.registeredPhotos())
      anchor.poses[report.photos[photo].name] = *model.shots[photo].pose;
  } catch (const Error&) {
    return false;  // there is no whole earlier result, and so no frame to keep
  }
  if (anchor.frame.coordinateSystem == WorldFrame::CoordinateSystem::Given) return false;
  writeAnchor(folder, anchor);
  return true;
}

bool anchorIfPhotosWereAdded(const Path& folder, const Dataset& dataset) {
  return anchorIf(folder, [&](const RunReport& earlier) { return hasNewPhotos(earlier, dataset); });
}

}  // namespace resurface
