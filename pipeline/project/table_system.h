// Settles the coordinate system of a table of places.
#pragma once

#include "datasets/control/survey_table.h"

namespace resurface {

// The one that the table names, or else WGS 84 for a table in degrees, or else `otherwise`. "local" is no system, and
// stays. Throws if there is none, or PROJ does not know it.
std::string systemOf(const SurveyTable& table, const std::string& otherwise);

// Whether the table, which has been read, must be read again for its longitudes and latitudes.
bool needsDegrees(const SurveyTable& table, const std::string& system);

}  // namespace resurface
