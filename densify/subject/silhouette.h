// Cuts an object's silhouette out of one photo: GrabCut, with a prior from where the object's points project.
#pragma once

#include <span>

#include "features/photos/photo_mask.h"
#include "geometry/camera/camera.h"
#include "geometry/model/point_cloud.h"

namespace resurface {

// Returns the indices of the points that project onto a plain backdrop. The photo is on the host.
std::vector<uint32_t> pointsOnBackdrop(const Image<Rgb>& photo, const Camera& camera, std::span<const Point> object);

// `object` holds the points that any photo found on it, and `surroundings` those that this photo sees elsewhere. The
// photo and the mask are on the host. The mask is empty if the object is out of view.
PhotoMask cutSilhouette(const Image<Rgb>& photo, const Camera& camera, std::span<const Point> object,
                        std::span<const Point> surroundings);

}  // namespace resurface
