// A capture's poses and depth maps, as they belong to the usable photos.
#pragma once

#include "densify/sensor/sensor_set.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/input/decoded_photos.h"

namespace resurface {

// The device's own pose for each photo. Empty if the input has none.
std::vector<Pose> devicePosesOf(const Dataset& dataset, const PhotoSet& set);

// The set's cameras with those poses. Their lenses become a start, as from EXIF: a device states no distortion, and the
// focal length that goes with that is a percent or so off.
SparseModel withDevicePoses(const PhotoSet& set, std::span<const Pose> poses);

// Reads every depth map, and warns of those that cannot be used.
void checkSensorDepths(const Dataset& dataset, const PhotoSet& set, StageNotes& notes);

// The depth frames among the model's cameras; null if there are none. Frames without a photo have no mask either, so
// they are left out if `isMasked`. The dataset must outlive the result.
std::unique_ptr<SensorSet> sensorSetOf(const Dataset& dataset, const PhotoSet& set, const SparseModel& model,
                                       bool isMasked);

}  // namespace resurface
