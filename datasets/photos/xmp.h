// Reads single properties of an XMP packet, by the prefixes that cameras write.
#pragma once

#include <optional>
#include <string_view>

namespace resurface {

// The first word of `name`, such as "GPano:ProjectionType", as an attribute or an element. Empty if absent.
std::string_view xmpText(std::string_view packet, std::string_view name);
std::optional<double> xmpNumber(std::string_view packet, std::string_view name);

}  // namespace resurface
