// Checks on cameras that reprojection error cannot fool. Each rests on matches that were found without the cameras, or
// on how firmly a pose is held.
#pragma once

#include "geometry/model/pair_agreement.h"
#include "matching/sfm/structure_from_motion.h"

namespace resurface {

struct CameraFaults {
  double explainedShare = 1;  // of the matches between close neighbours
  // Where too few are explained throughout, the lens is at fault, and no pair is singled out.
  bool isLensWrong = false;
  // The lens is wrong, and its photos are twice as wide as high.
  bool seemsSpherical = false;
  std::vector<PairAgreement> contradictions;
  std::vector<uint32_t> weakPhotos;
  bool isUnconverged = false;

  // What adjusting given cameras would change: their focal length by this factor, and the poses of these photos, the
  // worst first.
  std::optional<double> focalFactor;
  std::vector<uint32_t> misplacedPhotos;
};

CameraFaults checkEstimatedCameras(const SparseModel& model, const MatchedPhotos& input);

// The pairs of `input` were matched along the given cameras' epipolar lines, so this matches a few afresh.
CameraFaults checkGivenCameras(Device device, const SparseModel& model, const MatchedPhotos& input);

}  // namespace resurface
