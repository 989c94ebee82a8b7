#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "gpu/device.h"
#include "pipeline/console.h"

namespace resurface {

// --device and --threads.
struct Machine {
  std::string deviceName = "auto";
  int threads = 0;

  void addOptionsTo(CLI::App& command);
  // Sets the thread count, and returns the device asked for; none for auto.
  [[nodiscard]] std::optional<Device> apply() const;
};

void addToolCommands(CLI::App& app, Console& console);

}  // namespace resurface
