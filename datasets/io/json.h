// Parses JSON that may come from anywhere.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace resurface {

// Whether brackets of any kind, outside double quotes, nest deeper than limits::kNesting.
bool nestsTooDeeply(std::string_view text);

// Throws nlohmann::json::exception, also for deep nesting: copying or printing such a value would overflow the stack.
nlohmann::json parseJson(std::string_view text);

}  // namespace resurface
