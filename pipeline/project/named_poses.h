// What the user sets in one frame is stored with the poses that the cameras had in it. Any later model of the same
// photos can be fitted to those, and so finds that frame again.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "geometry/frame/world_frame.h"

namespace resurface {

using NamedPoses = std::map<std::string, Pose>;  // by the photo's name

// Of the registered photos.
NamedPoses namedPosesOf(const SparseModel& model, std::span<const std::string> names);

// The similarity from the model's frame to that of the poses; nothing if they have another shape.
std::optional<Similarity> fitToNamedPoses(const SparseModel& model, std::span<const std::string> names,
                                          const NamedPoses& poses);

// An object that has, under each name, the rotation's rows and the centre. The second throws for anything else.
nlohmann::json posesToJson(const NamedPoses& poses);
NamedPoses posesFromJson(const nlohmann::json& json);

uint64_t digestOf(const NamedPoses& poses);

}  // namespace resurface
