// Carries a model's cameras onto GPS fixes, some of them wrong.
#pragma once

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/frame/sensor_tags.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

// In metres. The fixes of one flight share much of their error, so their scatter does not show it.
inline constexpr double kUnstatedGpsAccuracy = 5;

struct GpsFixes {
  std::vector<std::optional<Vec3d>> positions;  // per photo, in the order of shooting: metres east, north and up
  std::vector<SensorTags> tags{};               // per photo, or none
  double uprightError = radians(3);             // how far the model's z may be from the vertical
};

// A barometer is set anew at each take-off, so the altitudes of a later flight may all be off by one amount.
struct AltitudeStep {
  uint32_t photo;  // the first after it
  double metres;
};

struct GpsFit {
  using Outliers = std::vector<std::pair<uint32_t, double>>;  // photos, and how far off they are

  Similarity similarity;
  double typicalError = 0;  // the root mean square over the photos that fit
  Outliers outliers;
  Outliers heightOutliers{};  // their positions on the map still count
  std::vector<AltitudeStep> steps{};
  std::vector<CentrePrior> priors{};  // the fixes that fit, with the steps taken out
};

// For an upright model. Nothing if fewer than three fixes fit, or if they lie too close together for their error.
std::optional<GpsFit> fitToGps(const SparseModel& model, const GpsFixes& fixes);

}  // namespace resurface
