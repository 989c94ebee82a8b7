// What a run is asked to do, and on what.
#pragma once

#include "datasets/dataset.h"
#include "pipeline/stages/config.h"
#include "resurface/cluster.h"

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
  ClusterOptions cluster{};
  bool replaces = false;  // starts a new project in the folder
  double height = 0;      // of the mesh, in metres, if it is to give the scale
};

// Throws if CUDA is wanted and cannot be had; warns if a GPU goes unused.
Device chooseDevice(std::optional<Device> wanted, std::vector<std::string>& warnings);

}  // namespace resurface
