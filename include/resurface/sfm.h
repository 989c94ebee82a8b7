// The solvers of structure from motion.
//   estimateFundamental   seven-point RANSAC
//   estimateTwoViewPose   five-point RANSAC on bearings
//   estimateAbsolutePose  P3P in RANSAC
//   triangulate           robust triangulation of tracks
//   bundleAdjust          with priors on poses, points and distances
#pragma once

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/solvers/fundamental.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/solvers/resection.h"
#include "geometry/solvers/triangulation.h"
