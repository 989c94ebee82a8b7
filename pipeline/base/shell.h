#pragma once

#include <string>
#include <string_view>

namespace resurface {

// As one word of a POSIX shell's command.
inline std::string quotedForShell(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace resurface
