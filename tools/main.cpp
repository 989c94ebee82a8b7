// The command line.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "datasets/scene.h"
#include "gpu/error.h"
#include "pipeline/run.h"
#include "tools/commands.h"

namespace resurface {
namespace {

std::string optionsHelp() {
  std::string text = "Options for --set and --config, with their defaults:\n";
  for (const std::string_view stage : kStageNames) {
    for (const OptionText& option : listOptions({}, stage)) {
      text += fmt::format("  {:<27} {}\n", option.name + "=" + option.value, option.help);
    }
  }
  return text;
}

struct RunArguments {
  RunRequest request;
  std::string quality;
  Machine machine;
  std::string configFile;
  std::vector<std::string> assignments;
};

void addRunCommand(CLI::App& app, Console& console) {
  static const std::map<std::string, int> kDepthSizes{{"preview", 800}, {"normal", 1600}, {"high", 3200}};
  const CLI::IsMember isStage(std::vector<std::string>(kStageNames.begin(), kStageNames.end()));
  auto given = std::make_shared<RunArguments>();
  RunRequest& request = given->request;
  CLI::App* command = app.add_subcommand("run", "Turn photos into cameras, a point cloud and a mesh");
  command->add_option("INPUT", request.data.input, "A folder of photos, or a set with cameras")->required();
  command->add_option("-o,--output", request.data.output, "The folder for the results")->required();
  command->add_option("--quality", given->quality, "Depth maps of at most 800, 1600 (the default) or 3200 pixels")
      ->check(CLI::IsMember({"preview", "normal", "high"}));
  given->machine.addOptionsTo(*command);

  command->add_option("--until", request.until, "Stop after this stage")->check(isStage);
  command->add_option("--redo", request.redo, "Reuse nothing from this stage on")->check(isStage);
  command->add_option("--set", given->assignments, "STAGE.OPTION=VALUE; may be repeated")->allow_extra_args(false);
  command->add_option("--config", given->configFile, "A TOML file of options, with a table per stage");
  command->add_flag("--ignore-calibration", request.data.ignoreCalibration,
                    "Estimate the cameras even if they are given");
  command->add_flag("--debug", request.debug, "Also write stages/vote/saliency.ply: the saliencies as colours");
  command->footer(optionsHelp());
  command->callback([given, &console] {
    Config& config = given->request.config;
    if (!given->configFile.empty()) config.load(given->configFile);
    if (!given->quality.empty()) config.depth.maxSize = kDepthSizes.at(given->quality);
    for (const std::string& assignment : given->assignments) config.set(assignment);
    given->request.device = given->machine.apply();

    run(given->request, console);
  });
}

void addRenderCommand(CLI::App& app, Console& console) {
  struct Arguments {
    Path folder;
    int views = 12;
    int width = 640;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("render", "Render the built-in scene as a CMVS/PMVS set with exact cameras");
  command->add_option("DIR", given->folder, "A new or empty folder")->required();
  command->add_option("--views", given->views, "Photos")->check(CLI::Range(1, 100000))->capture_default_str();
  command->add_option("--width", given->width, "Pixels")->check(CLI::Range(64, 16384))->capture_default_str();
  command->callback([given, &console] {
    if (std::filesystem::exists(given->folder) && !std::filesystem::is_empty(given->folder)) {
      throw Error(Error::Kind::BadInput, fmt::format("{} is not empty. Give a new folder.", given->folder.string()));
    }
    scene::writeSet(given->folder, scene::orbit(given->views, given->width), console.progressOf("render"));
    console.line(fmt::format("Rendered {} views into {}", given->views, given->folder.string()));
  });
}

int runCommandLine(int argc, char** argv, Console& console) {
  CLI::App app("Photos to cameras, a point cloud and a mesh.", "resurface");
  app.set_version_flag("--version", RESURFACE_VERSION + std::string(kHasCuda ? " with CUDA" : " without CUDA"));
  app.require_subcommand(1);
  addRunCommand(app, console);
  addRenderCommand(app, console);
  addToolCommands(app, console);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? 0 : static_cast<int>(Error::Kind::BadInput);
  }
  return 0;
}

}  // namespace

void Machine::addOptionsTo(CLI::App& command) {
  command.add_option("--device", deviceName, "Where to work; the result is the same")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  command.add_option("--threads", threads, "CPU threads; by default one per core")
      ->check(CLI::Range(1, 1024))
      ->default_str("");
}

std::optional<Device> Machine::apply() const {
  if (threads > 0) gpu::setThreadCount(threads);
  if (deviceName == "auto") return std::nullopt;
  return deviceName == "cuda" ? Device::Cuda : Device::Cpu;
}

}  // namespace resurface

int main(int argc, char** argv) {
  using resurface::Error;
  resurface::Console console;
  const auto fail = [&](Error::Kind kind, const std::string& message) {
    console.line("resurface: " + message);
    return static_cast<int>(kind);
  };
  try {
    return resurface::runCommandLine(argc, argv, console);
  } catch (const Error& error) {
    return fail(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(Error::Kind::OutOfResource, "out of memory. Lower --quality or --threads; finished stages are kept.");
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(Error::Kind::BadInput, std::string(error.what()) + ". Check that path and its permissions.");
  } catch (const std::exception& error) {
    return fail(Error::Kind::OutOfResource, error.what());
  }
}
