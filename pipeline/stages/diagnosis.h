// Why a stage came out empty. Each returns the cause and the remedy, or nothing if that is not the cause.
#pragma once

#include "pipeline/input/ingest.h"
#include "pipeline/stages/config.h"

namespace resurface {

// Tries the usual mix-ups of conventions on matches that were found without the cameras.
std::optional<std::string> diagnoseGivenCameras(const SparseModel& given, std::span<const Features> features);

std::optional<std::string> diagnoseMasks(const Photos& photos);

// Names the options of these stages that are not at their defaults.
std::optional<std::string> diagnoseOptions(const Config& config, std::initializer_list<std::string_view> stages);

}  // namespace resurface
