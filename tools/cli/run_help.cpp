#include "tools/cli/run_help.h"

#include <fmt/core.h>

#include "pipeline/stages/config.h"

namespace resurface {
namespace {

constexpr const char* kExamples = R"(Examples:
  resurface run photos -o out
  resurface run clip.mp4 -o out --quality preview
  resurface run photos -o out --subject object --marker-size 25mm
  resurface run flight -o out --control gcps.csv --crs EPSG:25832
  resurface run photos -o out --until sparse

A second run into the same folder reuses whatever has not changed.
Look at the result with `resurface view out`, and convert it with `resurface export out model.obj`.)";

constexpr const char* kKeptFlags =
    R"(The folder keeps --masks, --control, --check, --positions, --crs, --scale-bar, --marker-size, --baseline and --mesh
for later runs. The value `none` clears each.)";

// The flags that only --help-all shows, under their headings.
std::vector<std::pair<std::string, std::vector<std::string>>> rarerFlags() {
  return {
      {"Input", {"--ignore-calibration", "--lens", "--mesh"}},
      {"Scale and position", {"--height", "--scale-bar", "--baseline", "--check", "--positions", "--region"}},
      {"Stages", {"--redo", "--config", "--debug"}},
      {"Large sets",
       {"--max-gpu-memory", "--cluster", "--list-tasks", "--tasks", "--partition", "--account", "--gpus", "--time"}}};
}

// CLI11 would show a value as "TEXT:{a,b}" or "INT:INT in [1 - 9]". These become "a|b" and "INT".
void shortenValueName(CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  std::string name =
      open == std::string::npos ? type.substr(0, type.find(':')) : type.substr(open + 1, type.find('}') - open - 1);
  std::ranges::replace(name, ',', open == std::string::npos ? ',' : '|');
  option.option_text(name.empty() ? " " : name);
}

void printStageOptions() {
  fmt::print("Options for --set and --config, with their defaults:\n");
  for (const OptionText& option : listOptions({}))
    fmt::print("  {:<31} {}\n", option.name + "=" + option.value, option.help);
}

}  // namespace

void arrangeRunHelp(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) shortenValueName(*option);
  const auto showRarerFlags = [&command](bool shown) {
    for (const auto& [heading, names] : rarerFlags()) {
      for (const std::string& name : names) command.get_option(name)->group(shown ? heading : "");
    }
  };
  showRarerFlags(false);
  command.footer(kExamples);
  command.add_flag_callback(
      "--help-all",
      [&command, showRarerFlags] {
        showRarerFlags(true);
        command.footer(kKeptFlags);
        throw CLI::CallForHelp();
      },
      "Show the rarer flags too: scale bars, rigs, lenses, regions and clusters");
  command.add_flag_callback(
      "--help-options",
      [] {
        printStageOptions();
        throw CLI::Success();
      },
      "Show the stages' options, for --set");
}

}  // namespace resurface
