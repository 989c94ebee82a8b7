// The depth and confidence maps of a capture.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/sensor_depth.h"

namespace resurface {

// Depths are stored in thousandths: as an image of 16 bits or of floats, or as a NumPy array. `confidence` may be
// empty.
SensorDepth readSensorDepth(const Path& depth, const Path& confidence);

// Whether a file is a grey PNG and `name`, its path in the input, has a word such as "depth" or "conf" in it.
bool looksLikeSensorMap(const Path& file, const Path& name);

}  // namespace resurface
