// Bundle adjustment: refines poses, lenses and points so that the points project onto their observations.
// Triggs, McLauchlan, Hartley and Fitzgibbon, "Bundle Adjustment: A Modern Synthesis", 2000.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// A measured camera centre, as from GPS, with its standard deviation along each axis of the model's frame. Such
// priors keep a long or flat model from bending.
struct CentrePrior {
  uint32_t photo;
  Vec3d centre;
  Vec3d sigma;
};

// Keeps every pose near where it starts. The standard deviations are in radians, and along each axis.
struct StartPosePrior {
  double rotationSigma;
  double centreSigma;
};

// A measured motion from one registered photo to another, as from odometry. It also holds a photo that sees no points.
struct MotionPrior {
  uint32_t first, second;
  Pose motion;  // the second's pose in the first's camera frame
  double rotationSigma;
  double centreSigma;
};

// A surveyed position of the point with this id.
struct PointPrior {
  uint32_t id;
  Vec3d position;
  Vec3d sigma;
};

// A measured distance between the points with these ids.
struct DistancePrior {
  uint32_t firstId, secondId;
  double distance;
  double sigma;
};

enum class BundleSolver {
  Automatic,       // whichever proves the quicker
  DenseSchur,      // exact steps by a Cholesky factorisation, which skips the blocks that stay zero
  IterativeSchur,  // conjugate gradients
};

// For the adjustment that gives a model its final shape. Most converge in under ten.
inline constexpr int kIterationsToConverge = 100;

struct BundleSolverOptions {
  BundleSolver kind = BundleSolver::Automatic;
  int maxIterations = 15;
  // Of the Cauchy loss, in units of an observation's uncertainty. Wide for a rough start, about 1 at the end.
  double lossScale = 1;
  // The solver stops when a step lowers the cost by less than this share.
  double functionTolerance = 1e-3;
  // Helps along a long, curved valley of the cost.
  bool useNonmonotonicSteps = true;
};

struct BundleAdjustmentOptions {
  // Cameras need far fewer points than a model has. The points left out keep their old positions.
  int observationsPerPhoto = 200;
  // Of a given lens, the focal length and the principal point are held whatever these say.
  bool refineFocalLength = true;
  bool refinePrincipalPoint = false;
  bool refineDistortion = true;  // k1 and k2; a lens's other coefficients are used, and held

  // For a local adjustment: the photos that may move. The others hold their poses and their lenses. Empty for all.
  std::vector<uint32_t> freePhotos{};
  // Without priors the gauge is free: the model may drift by a similarity, which only the damping limits.
  std::vector<CentrePrior> centrePriors{};
  std::optional<StartPosePrior> startPosePrior{};
  std::vector<MotionPrior> motionPriors{};
  std::vector<PointPrior> pointPriors{};
  std::vector<DistancePrior> distancePriors{};

  BundleSolverOptions solver{};
};

struct BundleSummary {
  BundleSolver solver = BundleSolver::Automatic;  // that gave the result; Automatic if there was nothing to adjust
  int iterations = 0;
  bool converged = false;  // or else it ran out of iterations, or stalled
  // Half the sum of all squared residuals, after the loss.
  double initialCost = 0;
  double finalCost = 0;
  size_t observations = 0;
  std::vector<uint32_t> missingPoints{};  // ids that priors name and the model lacks; those priors were left out
};

// No thread count changes the result. Throws if a camera or a point has no finite position.
BundleSummary bundleAdjust(SparseModel& model, const BundleAdjustmentOptions& options);

}  // namespace resurface
