// The help of `resurface run`, in three parts: the common flags, all flags, and the stages' options.
#pragma once

#include <CLI/CLI.hpp>

namespace resurface {

// Call it once the command has its flags. It hides the rarer ones, and adds --help-all and --help-options.
void arrangeRunHelp(CLI::App& command);

}  // namespace resurface
