#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <span>

#include "gpu/launch/device.h"
#include "pipeline/base/console.h"

namespace resurface {

// --device and --threads.
struct Machine {
  std::string deviceName = "auto";
  int threads = 0;

  void addOptionsTo(CLI::App& command);
  // Sets the thread count, and returns the device asked for; none for auto.
  [[nodiscard]] std::optional<Device> apply() const;
};

void addRunCommand(CLI::App& app, Console& console);
void addTaskCommand(CLI::App& app, Console& console);
void addExportCommand(CLI::App& app, Console& console);
void addVolumeCommand(CLI::App& app, Console& console);
void addCompareCommand(CLI::App& app, Console& console);
void addViewCommand(CLI::App& app, Console& console);
void addMarkersCommand(CLI::App& app, Console& console);
void addToolCommands(CLI::App& app, Console& console);

// pmvs2, cmvs and genOption, which links of those names run too.
void addPmvsCommands(CLI::App& app, Console& console);
bool isPmvsCommand(std::string_view name);

// What may follow the words, for a shell. Nothing where a path goes.
std::vector<std::string> completionsAfter(const CLI::App& app, std::span<const std::string> words);

}  // namespace resurface
