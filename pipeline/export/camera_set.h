// The cameras and photos of an export. Only for this folder.
#pragma once

#include <set>

#include "geometry/camera/pinhole_views.h"
#include "pipeline/export/job.h"

namespace resurface {

// A name of one ASCII word, which every reader takes, that differs from those already taken.
std::string plainName(const std::string& name, std::string_view suffix, std::set<std::string>& taken);

// A photo's name, with the side that its pinhole view looks to unless that is forward.
std::string viewName(const std::string& name, const Mat3d& turn);

// The registered photos alone, numbered anew. A lens that a format cannot hold is replaced by a pinhole, or if it is
// wide, to several pinhole views.
class CameraSet {
 public:
  using LensTest = bool (*)(const Intrinsics&);
  // The files that get the mask of the photo of this name.
  using MaskPaths = std::function<std::vector<Path>(const std::string&)>;

  CameraSet(const ExportJob& job, SparseModel cameras, LensTest fits);

  void usePlainNames();

  // Returns whether any photo has a mask. Then all get one, since readers ask for that.
  bool writePhotos(const Path& folder, const MaskPaths& maskPaths = {}) const;

  // The run's index of the photo behind an exported camera.
  [[nodiscard]] uint32_t photoOf(size_t camera) const { return photos_[camera]; }

  SparseModel model;
  std::vector<std::string> names;

 private:
  void addObservation(const ViewModel& views, std::span<const uint32_t> registered, Observation seen,
                      Track& track) const;

  const ExportJob& job_;
  SparseModel original_;
  std::vector<uint32_t> photos_;
  std::vector<Mat3d> turns_;  // from each camera's photo to it
};

// Both write a map for each camera, pixel for pixel as its photo, into `folder`. The first returns their names.
std::vector<std::string> writeNerfstudioDepths(const ExportJob& job, const CameraSet& set, const Path& folder);
void writeSplattingDepths(const ExportJob& job, const CameraSet& set, const Path& folder, const Path& parametersFile);

}  // namespace resurface
