// Scores a mesh of real photos, which have no true surface, on photos that it was not made from.
#pragma once

#include "geometry/model/mesh.h"
#include "pipeline/api/run.h"

namespace resurface::bench {

// Means over the photos left out.
struct HoldoutScore {
  double covered = 0;    // percent of a photo in which the mesh shows a front face
  double explained = 0;  // percent of its textured pixels that a kept photo, carried over the mesh, predicts
  double rough = 0;      // the median angle, in degrees, between the normals at neighbouring explained pixels
};

// Finds the cameras of all the request's photos, and then makes a mesh without every sixth. Below the request's output
// folder, kept/ holds what that mesh was made from, as a COLMAP set of undistorted photos. Returns the mesh's file.
Path meshWithoutSomePhotos(RunRequest request, Console& console);

// `work` is that output folder.
HoldoutScore scoreOnPhotosLeftOut(const HostMesh& mesh, const Path& work);

}  // namespace resurface::bench
