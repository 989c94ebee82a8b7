// `resurface tool vote`: tensor voting from file to file.
#pragma once

#include <optional>

#include "pipeline/base/console.h"
#include "tools/cli/tool/vote_input.h"

namespace resurface {

struct VoteRequest {
  Path mesh, curves, junctions, grid;  // each empty unless it is wanted
  std::optional<double> sigma;         // in the input's units
  UnnamedDirections unnamed = UnnamedDirections::None;
};

// Returns a line that says what `to` holds; warnings and the other files go to the console.
std::string runVoteTool(Device device, const Path& from, const Path& to, const VoteRequest& request, Console& console);

}  // namespace resurface
