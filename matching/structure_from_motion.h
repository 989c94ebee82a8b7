// From matches to cameras and sparse points.
#pragma once

#include "geometry/world_frame.h"
#include "matching/pair_matching.h"

namespace resurface {

struct SparseOptions {
  bool rematch = true;
  bool alignPatches = true;
  int observations = 1500;

  void fields(OptionVisitor& field) {
    field("rematch", rematch, "match again along epipolar lines once poses are known");
    field("align_patches", alignPatches, "refine tracks by aligning image patches");
    field("observations", observations, 50, 1000000, "observations per photo in the last bundle adjustment");
  }
};

struct MatchedPhotos {
  std::span<const Image<Rgb>> photos;  // on the host
  std::span<const Features> features;
  std::span<const ViewPair> pairs;
  MatchOptions matchOptions;  // that the pairs were found with
};

// `start` gives each photo's lens. Photos that cannot be placed get no pose, and if there is no reconstruction
// none has one. Frame and scale are arbitrary. The device is used for matching again once poses are known.
SparseModel estimateCameras(Device device, SparseModel start, const MatchedPhotos& input, const SparseOptions& options,
                            const Progress& progress = {});

// Moves an upright model onto measured camera places, in metres, and adjusts it with them as a guide.
// If they give no scale, returns nothing and leaves the model alone.
std::optional<PlaceFit> anchorToPlaces(SparseModel& model, std::span<const Image<Rgb>> photos,
                                       std::vector<std::optional<Vec3d>> places, const SparseOptions& options);

// Keeps the model's cameras as they are, and only triangulates.
SparseModel triangulateWithCameras(SparseModel model, const MatchedPhotos& input);

}  // namespace resurface
