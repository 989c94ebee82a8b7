// What an input folder says about its photos, before any is decoded.
#pragma once

#include <functional>
#include <vector>

#include "datasets/files.h"
#include "geometry/camera.h"

namespace resurface {

struct DatasetPhoto {
  Path path;
  std::string name;                      // its path below the folder of photos
  std::optional<Intrinsics> intrinsics;  // with a size of 0 where the files do not give one
  std::optional<Pose> pose;
  bool isCentred = false;  // the principal point is the middle of the photo, whatever its size
  Path mask{};             // empty if it has none
  std::string problem{};   // why it cannot be used, if that is known already
};

// A fault in one photo's camera leaves out that photo alone.
void noteProblemOf(DatasetPhoto& photo, const std::function<void()>& readCamera);

struct SkippedFile {
  std::string file;
  std::string reason;
};

struct Dataset {
  std::string kind;
  std::vector<DatasetPhoto> photos;  // by name
  std::vector<SkippedFile> skipped;
  std::vector<std::string> warnings;
};

struct DatasetRequest {
  Path input;
  Path output;  // never searched for photos
  bool ignoreCalibration = false;
  Path masks{};  // by default masks/ in the input
};

// Recognises the input by its contents.
Dataset openDataset(const DatasetRequest& request);

// Whether a set would take cameras from this file.
bool isCameraFile(const Path& path);

}  // namespace resurface
