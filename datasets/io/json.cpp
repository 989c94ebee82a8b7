#include "datasets/io/json.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/io/limits.h"

namespace resurface {

bool nestsTooDeeply(std::string_view text) {
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= limits::kNesting; ++i) {
    const char letter = text[i];
    if (inString && letter == '\\') ++i;
    if (letter == '"') inString = !inString;
    if (inString) continue;
    if (letter == '[' || letter == '{' || letter == '(') ++depth;
    if (letter == ']' || letter == '}' || letter == ')') depth = std::max(depth - 1, 0);
  }
  return depth > limits::kNesting;
}

nlohmann::json parseJson(std::string_view text) {
  if (!nestsTooDeeply(text)) return nlohmann::json::parse(text);
  throw nlohmann::json::other_error::create(
      500, fmt::format("its values nest deeper than the limit of {}", limits::kNesting), nullptr);
}

}  // namespace resurface
