// Photos with a folder depth/, K.txt, and poses.txt with a camera-to-world matrix for each frame.
#include <fmt/core.h>

#include <map>

#include "datasets/captures/capture_formats.h"
#include "datasets/io/limits.h"
#include "datasets/io/word_reader.h"
#include "datasets/photo_folder.h"
#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// The files of one frame share their name but for the suffix.
std::vector<RecordedFrame> framesByName(const Path& folder, std::span<const DatasetPhoto> photos) {
  std::map<std::string, RecordedFrame, decltype(&isEarlierName)> frames(isEarlierName);
  for (const DatasetPhoto& photo : photos) frames[photo.path.stem()].photo = photo.path;
  for (const Path& file : filesIn(folder / "depth")) {
    if (!looksLikePhoto(file) && file.extension() != ".npy") continue;
    frames[file.stem()].depth = file;
    frames[file.stem()].confidence = ifPresent(folder / "confidence" / (file.stem().string() + ".png"));
  }
  std::vector<RecordedFrame> ordered;
  ordered.reserve(frames.size());
  for (auto& [name, frame] : frames) ordered.push_back(std::move(frame));
  return ordered;
}

// A matrix has 12 or 16 numbers on one line, or four lines of four.
std::vector<Pose> readPoseList(const Path& file) {
  WordReader reader(file, "a camera-to-world matrix for each frame: its 16 numbers by rows, or the first 12", ";[]",
                    limits::kListBytes);
  std::vector<Pose> poses;
  while (!reader.atEnd()) {
    WordReader line = reader.takeLine();
    std::vector<double> numbers;
    while (!line.atEnd()) numbers.push_back(line.number());
    for (const bool isInRows = numbers.size() == 4; isInRows && numbers.size() < 16;)
      numbers.push_back(reader.number());
    if (numbers.size() != 12 && numbers.size() != 16)
      line.fail(fmt::format("this line has {} numbers", numbers.size()));
    if (numbers.size() == 16 &&
        !(norm(Vec3d{numbers[12], numbers[13], numbers[14]}) + magnitude(numbers[15] - 1) < 1e-3))
      line.fail("the last row of this matrix is not 0 0 0 1");
    try {
      poses.push_back(poseOfCameraToWorld(std::span(numbers).first<12>(), CameraAxes::OpenCv));
    } catch (const Error& error) {
      line.fail(error.what());
    }
  }
  return poses;
}

}  // namespace

bool isRgbdFolder(const Path& input) {
  return std::filesystem::is_directory(input / "depth") && !ifPresent(input / "poses.txt").empty();
}

Recording readRgbdFolder(const DatasetRequest& request) {
  const Path& folder = request.input;
  Dataset plain = readPhotoFolder(request);
  std::erase_if(plain.photos, [](const DatasetPhoto& photo) { return photo.name.starts_with("depth/"); });
  Recording recording{std::filesystem::is_directory(folder / "images") ? folder / "images" : folder,
                      framesByName(folder, plain.photos)};
  if (request.ignoreCalibration || plain.photos.empty()) return recording;
  if (!plain.photos[0].intrinsics) {
    throw Error(Error::Kind::BadInput, fmt::format("{} has poses.txt and no K.txt. Add one with the photos' matrix "
                                                   "\"fx 0 cx / 0 fy cy / 0 0 1\", or use --ignore-calibration.",
                                                   folder.string()));
  }
  const std::vector<Pose> poses = readPoseList(folder / "poses.txt");
  if (poses.size() != recording.frames.size()) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{} has {} poses, but the {} photos and the depth maps make {} frames. Give a pose for each "
                    "frame, in the order of their names, and name a depth map like its photo.",
                    (folder / "poses.txt").string(), poses.size(), plain.photos.size(), recording.frames.size()));
  }
  for (size_t i = 0; i < poses.size(); ++i) recording.frames[i].camera = {*plain.photos[0].intrinsics, poses[i]};
  return recording;
}

}  // namespace resurface
