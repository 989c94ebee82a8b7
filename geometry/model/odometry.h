// The poses that a phone or a headset finds for itself by visual-inertial odometry. They are in metres and level, good
// between neighbours, and drift over a walk.
#pragma once

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

// In all of these, `measured` holds the device's pose for each photo, in the order of shooting.

// The motions between neighbours, and between some photos further apart, each as certain as its path is short.
std::vector<MotionPrior> motionPriorsOf(std::span<const Pose> measured);

// The rigid motion that best lays a model in metres onto those poses. Its rotation is the mean of the cameras', since
// the device's tilt does not drift.
Similarity fitToOdometry(const SparseModel& model, std::span<const Pose> measured);

// A pose that the device measured, with the pose that the photos refined it to.
struct RefinedPose {
  Pose measured, refined;
};

// Refines a pose that was measured between two others, by blending their corrections. `scale` is the length of the
// device's unit among the refined poses.
Pose refineBetween(const Pose& measured, const RefinedPose& before, const RefinedPose& after, double scale);

}  // namespace resurface
