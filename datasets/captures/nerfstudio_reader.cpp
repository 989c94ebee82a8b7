// nerfstudio's transforms.json: a list of frames, each with its camera and the paths of its files.
#include <fmt/core.h>

#include <set>

#include "datasets/captures/capture_formats.h"
#include "datasets/io/limits.h"
#include "datasets/io/text_table.h"
#include "datasets/photo_folder.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

Path transformsFileOf(const Path& input) {
  return std::filesystem::is_directory(input) ? input / "transforms.json" : input;
}

// As in nerfstudio, a value at the top of the file overrules a frame's own. The centre of the first pixel is (0.5,
// 0.5).
Intrinsics lensOfFrame(const nlohmann::json& top, const nlohmann::json& frame) {
  const auto holderOf = [&](const char* name) -> const nlohmann::json& { return top.contains(name) ? top : frame; };
  const auto pair = [&](const char* x, const char* y) { return Vec2d{holderOf(x).at(x), holderOf(y).at(y)}; };
  const auto term = [&](const char* name) { return holderOf(name).value(name, 0.0); };
  Intrinsics lens = checkedIntrinsics(pair("w", "h"), pair("fl_x", "fl_y"), pair("cx", "cy") - Vec2d{0.5, 0.5});
  const std::string model = holderOf("camera_model").value("camera_model", "OPENCV");
  if (model == "EQUIRECTANGULAR") return Intrinsics::equirectangular(lens.width, lens.height);
  if (model == "OPENCV_FISHEYE" || top.value("is_fisheye", false)) {
    lens.distortion = {.k1 = term("k1"), .k2 = term("k2"), .k3 = term("k3"), .k4 = term("k4"), .fisheye = true};
  } else if (model == "OPENCV" || model.ends_with("PINHOLE") || model.ends_with("RADIAL")) {
    lens.distortion = {term("k1"), term("k2"), term("p1"), term("p2"), term("k3")};
  } else {
    throw Error(Error::Kind::BadInput, fmt::format("the model {:.40} is not supported", model));
  }
  return lens;
}

RecordedFrame readListedFrame(const Path& file, const nlohmann::json& top, const nlohmann::json& entry) {
  const auto pathOf = [&](std::string name) {
    std::ranges::replace(name, '\\', '/');
    return name.empty() ? Path() : (file.parent_path() / name).lexically_normal();
  };
  RecordedFrame frame{pathOf(entry.at("file_path")),
                      pathOf(entry.value("depth_file_path", "")),
                      {},
                      pathOf(entry.value("mask_path", ""))};
  if (ifPresent(frame.photo).empty() && !ifPresent(frame.depth).empty()) frame.photo.clear();
  frame.readCamera(file, [&] {
    const auto rows = entry.at("transform_matrix").get<std::array<std::array<double, 4>, 3>>();
    return Camera{lensOfFrame(top, entry),
                  poseOfCameraToWorld(bitCast<std::array<double, 12>>(rows), CameraAxes::OpenGl)};
  });
  return frame;
}

Path commonFolderOf(std::span<const RecordedFrame> frames) {
  Path common;
  for (const RecordedFrame& frame : frames) {
    if (frame.photo.empty()) continue;
    if (common.empty()) common = frame.photo.parent_path();
    while (common.has_relative_path() && std::ranges::mismatch(common, frame.photo).in1 != common.end())
      common = common.parent_path();
  }
  return common;
}

// The photos beside the listed ones, which its structure from motion could not place.
void addUnlistedPhotos(const DatasetRequest& request, const Path& file, Recording& recording) {
  if (recording.photoFolder == file.parent_path() || !std::filesystem::is_directory(recording.photoFolder)) return;
  std::set<Path> listed;
  for (const RecordedFrame& frame : recording.frames) listed.insert({frame.photo, frame.depth, frame.mask});
  std::set<Path> folders;
  for (const RecordedFrame& frame : recording.frames) folders.insert(frame.photo.parent_path());
  if (!folders.contains(recording.photoFolder)) return;
  for (const DatasetPhoto& photo : listPhotos(recording.photoFolder, request)) {
    if (!listed.contains(photo.path))
      recording.frames.push_back(
          {.photo = photo.path, .problem = "it has no given camera; --ignore-calibration estimates them all"});
  }
}

}  // namespace

// Other NeRF programs have files of this name that give no focal length in pixels.
bool isNerfstudioSet(const Path& input) {
  constexpr size_t kBytesToSearch = 65536;
  const Path file = transformsFileOf(input);
  if (file.extension() != ".json" || ifPresent(file).empty()) return false;
  return decodedText(readFileStart(file, kBytesToSearch)).find("\"fl_x\"") != std::string::npos;
}

Recording readNerfstudioSet(const DatasetRequest& request) {
  const Path file = std::filesystem::absolute(transformsFileOf(request.input)).lexically_normal();
  Recording recording;
  try {
    const nlohmann::json top = readJsonFile(file, limits::kReportBytes);
    for (const nlohmann::json& entry : top.at("frames")) recording.frames.push_back(readListedFrame(file, top, entry));
    // Depth images come from a device. The importers that start from structure from motion write applied_transform,
    // and arrays of depth are computed ones, such as ours.
    recording.hasDevicePoses =
        !top.contains("applied_transform") && std::ranges::any_of(recording.frames, [](const RecordedFrame& frame) {
          return !frame.depth.empty() && frame.depth.extension() != ".npy";
        });
  } catch (const nlohmann::json::exception& problem) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} cannot be read: {}. It should list \"frames\", each with its \"file_path\". Export it "
                            "again, or use --ignore-calibration.",
                            file.string(), printable(problem.what())));
  }
  recording.photoFolder = commonFolderOf(recording.frames);
  addUnlistedPhotos(request, file, recording);
  // Frames without a photo have only their place in the list to go by.
  if (std::ranges::none_of(recording.frames, [](const RecordedFrame& frame) { return frame.photo.empty(); }))
    std::ranges::stable_sort(recording.frames, isEarlierName,
                             [](const RecordedFrame& frame) { return frame.photo.string(); });
  return recording;
}

}  // namespace resurface
