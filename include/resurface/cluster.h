// How a run's stages are shared among processes; see docs/large-sets.md.
#pragma once

#include <filesystem>
#include <string>

namespace resurface {

struct ClusterOptions {
  enum class Kind { None, Local, Slurm };

  Kind kind = Kind::None;
  std::filesystem::path program{};  // the `resurface` command that runs each task, which the library must be given
  size_t maxTasks = 0;              // per step; 0 for the usual
  int threads = 0;                  // per task; 0 for the engine's default
  // For Slurm, which gets those that are not empty.
  std::string partition{}, account{}, gpus{}, time{};
};

}  // namespace resurface
