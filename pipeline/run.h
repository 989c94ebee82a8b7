// `resurface run`: photos in, a folder of results out.
#pragma once

#include "pipeline/config.h"
#include "pipeline/console.h"
#include "pipeline/report.h"

namespace resurface {

struct RunRequest {
  DatasetRequest data;  // with the output folder
  Config config;
  std::optional<Device> device;  // none: the GPU if there is one
  std::string until;             // the last stage to run; empty for all
  std::string redo;              // the first stage not to reuse; empty for none
  bool debug = false;            // also write pictures of each stage
  size_t maxMemory = 0;          // bytes; 0 for what is available
  size_t maxGpuMemory = 0;
};

// Throws if CUDA is wanted and cannot be had; warns if a GPU goes unused.
Device chooseDevice(std::optional<Device> wanted, std::vector<std::string>& warnings);

// Throws Error. If the run got as far as the output folder, the report is written there all the same.
RunReport run(const RunRequest& given, Console& console);

}  // namespace resurface
