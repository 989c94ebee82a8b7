// Starting a run from the page, following it and cancelling it.
#pragma once

#include "resurface/run.h"
#include "tools/viewer/routes.h"

namespace resurface {

// What the command line said about the runs to come.
struct RunSetup {
  Path input;  // empty for that of the folder's run
  std::optional<Device> device;
  int threads = 0;
};

void addRunRoutes(httplib::Server& server, FollowedFolder& folder, const RunSetup& setup);

}  // namespace resurface
