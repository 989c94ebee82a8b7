#include "datasets/captures/capture_folder.h"

#include <fmt/core.h>

#include "datasets/captures/capture_formats.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

struct CaptureFormat {
  const char* kind;
  bool (*matches)(const Path&);
  Recording (*read)(const DatasetRequest&);
};

constexpr std::array kCaptureFormats{CaptureFormat{"3D Scanner App capture", isScannerAppFolder, readScannerAppFolder},
                                     CaptureFormat{"Polycam capture", isPolycamExport, readPolycamExport},
                                     CaptureFormat{"nerfstudio set", isNerfstudioSet, readNerfstudioSet},
                                     CaptureFormat{"photos with depth and poses", isRgbdFolder, readRgbdFolder}};

// A phone reports a slightly different calibration for each frame, as it focuses and stabilises. Frames that nearly
// agree get their mean, so that they can share one estimate of the distortion, which the phone leaves out.
void shareLenses(std::vector<DatasetPhoto>& photos) {
  constexpr double kMaxDifference = 0.005;  // of the longer side
  std::vector<std::vector<Intrinsics*>> groups;
  for (DatasetPhoto& photo : photos) {
    if (!photo.intrinsics) continue;
    Intrinsics& lens = *photo.intrinsics;
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Intrinsics*>& members) {
      const Intrinsics& first = *members[0];
      return first.width == lens.width && first.height == lens.height && first.distortion == lens.distortion &&
             norm(Vec3d{first.fx - lens.fx, first.cx - lens.cx, first.cy - lens.cy}) <=
                 kMaxDifference * lens.longerSide();
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&lens);
  }
  for (const std::vector<Intrinsics*>& members : groups) {
    Intrinsics mean = *members[0];
    for (double Intrinsics::*value : {&Intrinsics::fx, &Intrinsics::fy, &Intrinsics::cx, &Intrinsics::cy}) {
      double change = 0;
      for (const Intrinsics* lens : members) change += lens->*value - mean.*value;
      mean.*value += change / static_cast<double>(members.size());
    }
    for (Intrinsics* lens : members) *lens = mean;
  }
}

Dataset datasetOf(const char* kind, const Recording& recording, bool ignoreCalibration) {
  Dataset dataset{kind, {}, {}, {}};
  for (const RecordedFrame& frame : recording.frames) {
    const std::string name =
        frame.photo.empty() ? "" : frame.photo.lexically_relative(recording.photoFolder).generic_string();
    if (!name.empty())
      dataset.photos.push_back({.path = frame.photo, .name = name, .intrinsics = {}, .pose = {}, .mask = frame.mask});
    if (ignoreCalibration) continue;
    if (frame.camera) dataset.capture.frames.push_back({name, frame.camera->pose, frame.depth, frame.confidence});
    if (name.empty()) {
      if (!frame.camera)
        dataset.warnings.push_back(fmt::format("{} is left out: {}.", frame.depth.string(), frame.problem));
      continue;
    }
    DatasetPhoto& photo = dataset.photos.back();
    photo.problem = frame.problem;
    if (frame.camera) photo.intrinsics = frame.camera->intrinsics;
    if (frame.camera && !recording.hasDevicePoses) photo.pose = frame.camera->pose;
  }
  std::ranges::stable_sort(dataset.photos, isEarlierName, &DatasetPhoto::name);
  dataset.capture.hasDevicePoses = recording.hasDevicePoses && !ignoreCalibration;
  dataset.capture.up = recording.up;
  if (dataset.capture.hasDevicePoses) shareLenses(dataset.photos);
  return dataset;
}

}  // namespace

std::optional<Dataset> readCaptureFolder(const DatasetRequest& request) {
  for (const CaptureFormat& format : kCaptureFormats) {
    if (!format.matches(request.input)) continue;
    try {
      return datasetOf(format.kind, format.read(request), request.ignoreCalibration);
    } catch (const Error&) {
      if (!request.ignoreCalibration) throw;
    }
  }
  return std::nullopt;
}

bool isPoseFileOfCapture(const Path& file) {
  const Path folder = std::filesystem::absolute(file).parent_path();
  if (file.filename() == "poses.txt") return isRgbdFolder(folder);
  return file.extension() == ".json" &&
         (isNerfstudioSet(file) || (file.filename().string().starts_with("frame_") && isScannerAppFolder(folder)) ||
          (folder.filename().string().ends_with("cameras") && isPolycamExport(folder.parent_path().parent_path())));
}

}  // namespace resurface
