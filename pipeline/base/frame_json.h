// The world frame in report.json. Only for this folder.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "geometry/frame/world_frame.h"

namespace resurface {

// The report's "frame".
nlohmann::ordered_json frameToJson(const WorldFrame& frame);
// Throws the JSON library's exceptions.
WorldFrame frameFromJson(const nlohmann::json& json);

// As report.json spells it, such as "control_points".
std::string nameOf(WorldFrame::Evidence evidence);
WorldFrame::Evidence evidenceNamed(const std::string& name);

}  // namespace resurface
