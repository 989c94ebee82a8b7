// From matches to cameras and sparse points.
#pragma once

#include "features/photos/photos.h"
#include "geometry/camera/photo_warp.h"
#include "geometry/frame/gps_fit.h"
#include "gpu/launch/progress.h"
#include "matching/pairs/pair_matching.h"
#include "matching/sfm/mapping.h"

namespace resurface {

struct SfmOptions {
  bool rematch = true;
  bool alignPatches = true;
  int observations = 1500;
  bool bridge = true;
  bool triesFisheye = true;  // for a lens that starts as an ordinary one; a run takes this from ingest.lens

  void fields(OptionVisitor& field) {
    field("rematch", rematch, "match again along epipolar lines once poses are known");
    field("align_patches", alignPatches, "refine tracks by aligning image patches");
    field("observations", observations, 50, 1000000, "observations per photo in the last bundle adjustment");
    field("bridge", bridge, "search with more pairs and with SIFT for links to groups of photos that do not join");
  }
};

struct MatchedPhotos {
  Photos photos;
  std::span<const Features> features;
  std::span<const ViewPair> pairs;
  MatchOptions matchOptions;  // that the pairs were found with
  // Whether two features may show one point. Without it, any two may.
  std::function<bool(const Observation&, const Observation&)> mayMatch{};
};

// `start` gives each photo's lens, which the result may split or make a fisheye. Photos that cannot be placed with
// confidence get no pose, and if there is no reconstruction none has one. Frame and scale are arbitrary. The device is
// used for matching again once poses are known.
Mapping estimateCameras(Device device, const SparseModel& start, const MatchedPhotos& input, const SfmOptions& options,
                        const Progress& progress = {});

// Starts from the poses that a phone or a headset gave every photo, in metres and in the order of shooting, and keeps
// their motions as priors. The result is in their frame, and has a pose for every photo, even one that matches no
// other. Nothing if the poses are far from fitting the matches.
std::optional<SparseModel> refineDevicePoses(Device device, const SparseModel& tracked, const MatchedPhotos& input,
                                             const SfmOptions& options, const Progress& progress = {});

// Moves an upright model onto GPS fixes, in metres, and adjusts it with them as a guide.
// If they give no scale, returns nothing and leaves the model alone.
std::optional<GpsFit> anchorToGps(SparseModel& model, const Photos& photos, const GpsFixes& fixes,
                                  int observationsPerPhoto);

// Keeps the model's cameras as they are, and only triangulates.
SparseModel triangulateWithCameras(SparseModel model, const MatchedPhotos& input);

// Poses from a headset or an inertial sensor are right overall, but each is off by a pixel or two, which stereo cannot
// bear. Gives poses that fit the tracks and stay near their start; nothing if they fit already.
std::optional<std::vector<Shot>> polishPoses(const SparseModel& model, const Photos& photos);

// Fits a warp per photo to a sample of the model's tracks, which it aligns first unless they are already.
WarpFit estimateWarps(const SparseModel& model, const Photos& photos, bool isAligned);

}  // namespace resurface
