#include <fmt/core.h>

#include "pipeline/run.h"
#include "tools/commands.h"

namespace resurface {
namespace {

std::string optionsHelp() {
  std::string text = "Options for --set and --config, with their defaults:\n";
  for (const OptionText& option : listOptions({}))
    text += fmt::format("  {:<31} {}\n", option.name + "=" + option.value, option.help);
  return text;
}

struct RunArguments {
  RunRequest request;
  std::string quality;
  std::string region;
  bool watertight = false;
  Machine machine;
  std::string configFile;
  std::vector<std::string> assignments;
};

}  // namespace

void addRunCommand(CLI::App& app, Console& console) {
  static const std::map<std::string, int> kDepthSizes{{"preview", 800}, {"normal", 1600}, {"high", 3200}};
  const CLI::IsMember isStage(std::vector<std::string>(kStageNames.begin(), kStageNames.end()));
  auto given = std::make_shared<RunArguments>();
  RunRequest& request = given->request;
  CLI::App* command = app.add_subcommand("run", "Turn photos into cameras, a point cloud and a textured mesh");
  command->add_option("INPUT", request.data.input, "A folder of photos, a set with cameras, or a video")->required();
  command->add_option("-o,--output", request.data.output, "The folder for the results")->required();
  command->add_option("--quality", given->quality, "Depth maps of at most 800, 1600 (the default) or 3200 pixels")
      ->check(CLI::IsMember({"preview", "normal", "high"}));
  given->machine.addOptionsTo(*command);

  command->add_option("--max-memory", request.maxMemory, "Such as 8G; work that would need more is refused")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
  command->add_option("--max-gpu-memory", request.maxGpuMemory, "The same for the GPU")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
  command->add_option("--until", request.until, "Stop after this stage")->check(isStage);
  command->add_option("--redo", request.redo, "Reuse nothing from this stage on")->check(isStage);
  command->add_option("--set", given->assignments, "STAGE.OPTION=VALUE; may be repeated")->allow_extra_args(false);
  command->add_option("--config", given->configFile, "A TOML file of options, with a table per stage");
  command->add_flag("--ignore-calibration", request.data.ignoreCalibration,
                    "Estimate the cameras even if they are given");
  command->add_option("--masks", request.data.masks, "A folder of images named like the photos; black is left out");
  command->add_option("--region", given->region, "X0,Y0,Z0,X1,Y1,Z1: work only in this box of the result's frame");
  command->add_flag("--watertight", given->watertight, "Close the mesh all round, for printing");
  command->add_flag("--debug", request.debug, "Also write pictures of each stage, into stages/NAME/debug/");
  command->footer(optionsHelp());
  command->callback([given, &console] {
    Config& config = given->request.config;
    if (!given->configFile.empty()) config.load(given->configFile);
    if (!given->quality.empty()) {
      config.depth.maxSize = kDepthSizes.at(given->quality);
      config.texture.maxSize = 2 * config.depth.maxSize;
    }
    if (!given->region.empty()) config.set("depth.region=" + given->region);
    config.mesh.watertight |= given->watertight;
    for (const std::string& assignment : given->assignments) config.set(assignment);
    given->request.device = given->machine.apply();

    run(given->request, console);
  });
}

}  // namespace resurface
