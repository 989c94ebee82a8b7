// What DJI's drones record in XMP beyond their gimbal's angles.
#pragma once

#include "datasets/photos/xmp.h"
#include "geometry/camera/lens_model.h"
#include "geometry/frame/geodesy.h"

namespace resurface {

// With the distortion, unless the drone has taken that out of the photo, which it never does in a RAW file.
std::optional<Intrinsics> calibrationInXmp(const Xmp& xmp, bool isRaw = false);

// A copy in another format may keep this one when it loses EXIF's.
std::optional<GeoPosition> fixInXmp(const Xmp& xmp);

}  // namespace resurface
