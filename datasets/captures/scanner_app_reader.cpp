// 3D Scanner App's "All Data" export: frame_N.json for every frame, and frame_N.jpg, depth_N.png and conf_N.png for
// some.
#include <set>

#include "datasets/captures/capture_formats.h"
#include "datasets/io/limits.h"

namespace resurface {
namespace {

constexpr std::string_view kFramePrefix = "frame_";

bool isFrameFileOf(const Path& file, std::string_view suffix) {
  return file.filename().string().starts_with(kFramePrefix) && file.extension() == suffix;
}

// The matrices are stored by rows. Only the projection matrix tells the image's size.
Camera readArKitCamera(const Path& file) {
  const nlohmann::json json = readJsonFile(file, limits::kSmallFileBytes);
  const auto k = json.at("intrinsics").get<std::array<double, 9>>();
  const auto projection = json.at("projectionMatrix").get<std::array<double, 16>>();
  return {checkedIntrinsics({2 * k[0] / projection[0], 2 * k[4] / projection[5]}, {k[0], k[4]}, {k[2], k[5]}),
          poseOfCameraToWorld(json.at("cameraPoseARFrame").get<std::array<double, 12>>(), CameraAxes::OpenGl)};
}

}  // namespace

bool isScannerAppFolder(const Path& input) {
  constexpr size_t kBytesToSearch = 8192;
  return std::ranges::any_of(filesIn(input), [](const Path& file) {
    return isFrameFileOf(file, ".json") &&
           readFileStart(file, kBytesToSearch).find("cameraPoseARFrame") != std::string::npos;
  });
}

Recording readScannerAppFolder(const DatasetRequest& request) {
  const Path& folder = request.input;
  std::set<std::string, decltype(&isEarlierName)> numbers(isEarlierName);
  for (const Path& file : filesIn(folder)) {
    if (isFrameFileOf(file, ".json") || isFrameFileOf(file, ".jpg"))
      numbers.insert(file.stem().string().substr(kFramePrefix.size()));
  }
  Recording recording{folder, {}, true, {0, 1, 0}};
  for (const std::string& number : numbers) {
    RecordedFrame frame{ifPresent(folder / ("frame_" + number + ".jpg")),
                        ifPresent(folder / ("depth_" + number + ".png")),
                        ifPresent(folder / ("conf_" + number + ".png"))};
    if (frame.photo.empty() && frame.depth.empty()) continue;
    const Path file = folder / ("frame_" + number + ".json");
    frame.readCamera(file, [&] { return readArKitCamera(file); });
    recording.frames.push_back(std::move(frame));
  }
  return recording;
}

}  // namespace resurface
