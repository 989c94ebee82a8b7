// The layouts in which apps and tools store a capture. docs/formats.md describes each. Only for this folder.
#pragma once

#include <nlohmann/json.hpp>

#include "datasets/dataset.h"

namespace resurface {

// One frame as its files give it. Paths that it lacks are empty.
struct RecordedFrame {
  Path photo, depth{}, confidence{}, mask{};
  std::optional<Camera> camera{};
  std::string problem{};  // why it has no camera

  // Runs `read`, and takes any fault in `file` for the problem, so that one faulty camera costs one frame.
  void readCamera(const Path& file, const std::function<Camera()>& read);
};

struct Recording {
  Path photoFolder;                   // that the photos are named from
  std::vector<RecordedFrame> frames;  // in the order of their names
  bool hasDevicePoses = true;
  Vec3d up{};
};

bool isScannerAppFolder(const Path& input);
Recording readScannerAppFolder(const DatasetRequest& request);

bool isPolycamExport(const Path& input);
Recording readPolycamExport(const DatasetRequest& request);

bool isNerfstudioSet(const Path& input);
Recording readNerfstudioSet(const DatasetRequest& request);

bool isRgbdFolder(const Path& input);
Recording readRgbdFolder(const DatasetRequest& request);

enum class CameraAxes {
  OpenCv,  // y down, looking along z
  OpenGl   // y up, looking along -z, as in ARKit too
};

// From the first three rows of a camera-to-world matrix. Throws if it holds no rotation.
Pose poseOfCameraToWorld(std::span<const double, 12> rows, CameraAxes axes);

// A lens from the numbers in a file. Throws if no camera can have them.
Intrinsics checkedIntrinsics(const Vec2d& size, const Vec2d& focal, const Vec2d& centre);

nlohmann::json readJsonFile(const Path& path, size_t maxBytes);

// The path if a file is there, and otherwise an empty one.
Path ifPresent(const Path& path);

// The files in a folder, without hidden ones, in the order of their names. None if there is no such folder.
std::vector<Path> filesIn(const Path& folder);

}  // namespace resurface
