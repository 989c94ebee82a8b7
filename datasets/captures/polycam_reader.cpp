// Polycam's raw data: below keyframes/, a folder for each kind of file, and the files named by their time.
#include <fmt/core.h>

#include <set>

#include "datasets/captures/capture_formats.h"
#include "datasets/io/limits.h"

namespace resurface {
namespace {

Path keyframesOf(const Path& input) {
  return std::filesystem::is_directory(input / "keyframes") ? input / "keyframes" : input;
}

Camera readPolycamCamera(const Path& file) {
  const nlohmann::json json = readJsonFile(file, limits::kSmallFileBytes);
  const auto pair = [&](const char* first, const char* second) { return Vec2d{json.at(first), json.at(second)}; };
  std::array<double, 12> rows{};
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = json.at(fmt::format("t_{}{}", i / 4, i % 4));
  return {checkedIntrinsics(pair("width", "height"), pair("fx", "fy"), pair("cx", "cy")),
          poseOfCameraToWorld(rows, CameraAxes::OpenGl)};
}

}  // namespace

bool isPolycamExport(const Path& input) {
  constexpr size_t kBytesToSearch = 8192;
  return std::ranges::any_of(std::array{"cameras", "corrected_cameras"}, [&](const char* folder) {
    return std::ranges::any_of(filesIn(keyframesOf(input) / folder), [](const Path& file) {
      return readFileStart(file, kBytesToSearch).find("\"t_00\"") != std::string::npos;
    });
  });
}

// The depth maps line up with the original photos, so those are preferred to the undistorted ones. The corrected poses
// have had their loops closed, and serve both.
Recording readPolycamExport(const DatasetRequest& request) {
  const Path root = keyframesOf(request.input);
  const bool hasOriginals = !filesIn(root / "images").empty() && !filesIn(root / "cameras").empty();
  const Path lenses =
      root / (hasOriginals || filesIn(root / "corrected_cameras").empty() ? "cameras" : "corrected_cameras");
  const Path poses = filesIn(root / "corrected_cameras").empty() ? lenses : root / "corrected_cameras";
  Recording recording{
      root / (hasOriginals || filesIn(root / "corrected_images").empty() ? "images" : "corrected_images"),
      {},
      true,
      {0, 1, 0}};
  std::set<std::string, decltype(&isEarlierName)> times(isEarlierName);
  for (const Path& folder : {recording.photoFolder, root / "depth"}) {
    for (const Path& file : filesIn(folder)) times.insert(file.stem());
  }
  for (const std::string& time : times) {
    RecordedFrame frame{ifPresent(recording.photoFolder / (time + ".jpg")), ifPresent(root / "depth" / (time + ".png")),
                        ifPresent(root / "confidence" / (time + ".png"))};
    if (frame.photo.empty() && frame.depth.empty()) continue;
    const std::string name = time + ".json";
    frame.readCamera(name, [&] {
      return Camera{readPolycamCamera(lenses / name).intrinsics, readPolycamCamera(poses / name).pose};
    });
    recording.frames.push_back(std::move(frame));
  }
  return recording;
}

}  // namespace resurface
