// A sheet of markers to print, with room for an object in its middle.
#pragma once

#include <string>

namespace resurface {

inline constexpr int kSheetMarkerMillimetres = 25;

// One page of PDF, which fits both A4 and US Letter at its true size.
std::string markerSheet();

}  // namespace resurface
