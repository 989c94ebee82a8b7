// Lengths on the command line.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace resurface {

// Returns the metres of a number with a unit, such as 28.5mm; a bare number is metres. Throws CLI::ValidationError,
// in the name of `option`, unless that is finite and above 0.
double lengthFrom(const std::string& option, const std::string& text);

void addLength(CLI::App& command, const std::string& flag, double& metres, const std::string& help);

}  // namespace resurface
