#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "pipeline/api/run.h"
#include "pipeline/api/run_options.h"
#include "pipeline/cluster/cluster.h"
#include "tools/cli/commands.h"
#include "tools/cli/lengths.h"

namespace resurface {
namespace {

std::string optionsHelp() {
  std::string text =
      "The folder keeps --control, --check, --positions, --crs, --scale-bar and --marker-size for later runs; `none` "
      "clears each.\n\n"
      "Options for --set and --config, with their defaults:\n";
  for (const OptionText& option : listOptions({}))
    text += fmt::format("  {:<31} {}\n", option.name + "=" + option.value, option.help);
  return text;
}

struct RunArguments {
  RunRequest request;
  RunOptions options;
  std::string quality;
  std::string region;
  std::string lens;
  std::vector<std::string> scaleBar;
  Machine machine;
  std::string cluster;
  bool listsTasks = false;
};

void addMemoryOptions(CLI::App& command, size_t& host, size_t& gpu) {
  command.add_option("--max-memory", host, "Such as 8G; what does not fit waits on the disk")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
  command.add_option("--max-gpu-memory", gpu, "The same for the GPU")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
}

void addObjectOptions(CLI::App& command, RunOptions& options) {
  command
      .add_option_function<std::string>(
          "--subject", [&](const std::string& name) { options.subject = subjectNamed(name); },
          "object: find one in each photo, and give it alone and closed. masked: keep what a few masks outline")
      ->check(CLI::IsMember({"scene", "object", "masked"}));
  command
      .add_option_function<std::string>(
          "--marker-size",
          [&](const std::string& text) {
            options.markerSize = text == ProjectFlags::kNone ? 0 : lengthFrom("--marker-size", text);
          },
          "Such as 28.5mm: the side of the ArUco or AprilTag markers in the photos, for a true scale")
      ->type_name("LENGTH");
  command
      .add_option_function<std::string>(
          "--height", [&](const std::string& text) { options.height = lengthFrom("--height", text); },
          "Such as 21cm: the object's own, from its lowest point to its highest, for the scale of exports")
      ->type_name("LENGTH");
  command.add_option("--mesh", options.mesh, "An export that you have cleaned or remade, to be textured; or none")
      ->type_name("FILE");
}

void addBaselineOption(CLI::App& command, RunOptions& options) {
  const auto take = [&](const std::vector<std::string>& words) {
    const bool clears = words == std::vector{std::string(ProjectFlags::kNone)};
    if (!clears && (words.size() != 3 || words[0] == words[1]))
      throw CLI::ValidationError("--baseline", "give two subfolders and a length, such as left right 537mm; or none");
    options.baseline = clears ? Baseline{} : Baseline{words[0], words[1], lengthFrom("--baseline", words[2])};
  };
  command
      .add_option_function<std::vector<std::string>>("--baseline", take,
                                                     "Two cameras of a rig, by their subfolders, and their distance")
      ->expected(1, 3)
      ->type_name("FOLDER FOLDER LENGTH");
}

void addSurveyOptions(CLI::App& command, RunOptions& options) {
  command
      .add_option("--control", options.control, "A file of control points; by default gcp_list.txt in INPUT, or none")
      ->type_name("FILE");
  command.add_option("--check", options.checks, "A control point that only checks the model; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  command
      .add_option("--positions", options.positions,
                  "A table of where the photos were taken; by default geo.txt in INPUT, or none")
      ->type_name("FILE");
  command.add_option("--crs", options.crs,
                     "Such as EPSG:25832: the coordinate system of exports, and of given cameras");
}

void addClusterOptions(CLI::App& command, RunArguments& given) {
  ClusterOptions& options = given.request.cluster;
  CLI::Option* cluster =
      command.add_option("--cluster", given.cluster, "Share the work among Slurm's nodes, or this machine's GPUs")
          ->check(CLI::IsMember({"slurm", "local"}));
  command.add_flag("--list-tasks", given.listsTasks, "Only print the tasks as JSON, for another engine")
      ->excludes(cluster);
  command.add_option("--tasks", options.maxTasks, "The most tasks that a step is split into")
      ->check(CLI::Range(1, 100000));
  command.add_option("--partition", options.partition, "For Slurm")->needs(cluster);
  command.add_option("--account", options.account, "For Slurm")->needs(cluster);
  command.add_option("--gpus", options.gpus, "For Slurm, per task")->needs(cluster);
  command.add_option("--time", options.time, "For Slurm, per task")->needs(cluster);
}

void addScaleBar(std::span<const std::string> words, RunOptions& options) {
  const bool clears = words.size() == 1 && words[0] == ProjectFlags::kNone;
  if (!clears && words.size() < 3)
    throw CLI::ValidationError("--scale-bar", "give a length and its marks in two or more photos, or none");
  options.settings.push_back(fmt::format("sparse.bar_length={}", clears ? 0 : lengthFrom("--scale-bar", words[0])));
  options.settings.push_back(fmt::format("sparse.bar_marks={}", fmt::join(words.subspan(1), ";")));
}

void requireClusterFlagsApply(const RunArguments& given) {
  const ClusterOptions& options = given.request.cluster;
  if (options.maxTasks > 0 && given.cluster.empty() && !given.listsTasks)
    throw CLI::ValidationError("--tasks", "it needs --cluster or --list-tasks");
  if (given.cluster == "local" && !(options.partition + options.account + options.gpus + options.time).empty())
    throw CLI::ValidationError("--partition, --account, --gpus and --time", "they need --cluster slurm");
}

}  // namespace

void addRunCommand(CLI::App& app, Console& console) {
  static const std::map<std::string, Quality> kQualities{
      {"preview", Quality::Preview}, {"normal", Quality::Normal}, {"high", Quality::High}};
  const CLI::IsMember isStage(namesOf(standardStages()));
  auto given = std::make_shared<RunArguments>();
  RunRequest& request = given->request;
  RunOptions& options = given->options;
  CLI::App* command = app.add_subcommand("run", "Turn photos into cameras, a point cloud and a textured mesh");
  command->add_option("INPUT", request.data.input, "A folder of photos, a set with cameras, or a video")->required();
  command->add_option("-o,--output", request.data.output, "The folder for the results")->required();
  command->add_flag("--replace", options.replace,
                    "Start a new project in the folder, and set the earlier one's files aside");
  command->add_option("--quality", given->quality, "Depth maps of at most 800, 1600 (the default) or 3200 pixels")
      ->check(CLI::IsMember({"preview", "normal", "high"}));
  given->machine.addOptionsTo(*command);
  addMemoryOptions(*command, request.maxMemory, request.maxGpuMemory);
  command->add_option("--until", options.until, "Stop after this stage")->check(isStage);
  command->add_option("--redo", options.redo, "Reuse nothing from this stage on")->check(isStage);
  command->add_option("--set", options.settings, "STAGE.OPTION=VALUE; may be repeated")->allow_extra_args(false);
  command->add_option("--config", options.configFile, "A TOML file of options, with a table per stage");
  command->add_flag("--ignore-calibration", options.ignoreCalibration, "Estimate the cameras even if they are given");
  command->add_option("--lens", given->lens, "The kind of lens to estimate; by default it is recognised")
      ->check(CLI::IsMember({"auto", "ordinary", "fisheye", "spherical"}));
  addObjectOptions(*command, options);
  command->add_option("--scale-bar", given->scaleBar, "A known distance, then both its ends in two or more photos")
      ->expected(1, CLI::detail::expected_max_vector_size)
      ->type_name("LENGTH PHOTO:X1,Y1,X2,Y2");
  addBaselineOption(*command, options);
  addSurveyOptions(*command, options);
  command->add_option("--masks", options.masks, "A folder of images named like the photos; black is left out");
  command->add_option("--region", given->region, "X0,Y0,Z0,X1,Y1,Z1: work only in this box of the result's frame");
  command->add_flag("--watertight", options.watertight, "Close the mesh all round, for printing");
  command->add_flag("--debug", request.debug, "Also write pictures of each stage, into stages/NAME/debug/");
  addClusterOptions(*command, *given);
  command->footer(optionsHelp());
  command->callback([given, &console] {
    requireClusterFlagsApply(*given);
    RunOptions& chosen = given->options;
    if (!given->quality.empty()) chosen.quality = kQualities.at(given->quality);
    if (!given->region.empty()) chosen.settings.insert(chosen.settings.begin(), "depth.region=" + given->region);
    if (!given->lens.empty()) chosen.settings.insert(chosen.settings.begin(), "ingest.lens=" + given->lens);
    if (!given->scaleBar.empty()) addScaleBar(given->scaleBar, chosen);
    chosen.device = given->machine.apply();
    applyOptions(chosen, given->request);
    ClusterOptions& cluster = given->request.cluster;
    cluster.threads = given->machine.threads;
    if (!given->cluster.empty())
      cluster.kind = given->cluster == "slurm" ? ClusterOptions::Kind::Slurm : ClusterOptions::Kind::Local;
    if (given->listsTasks) return fmt::print("{}", listTasks(given->request, console));
    std::signal(SIGHUP, SIG_IGN);  // a run outlasts its terminal
    run(given->request, console);
  });
}

void addTaskCommand(CLI::App& app, Console& console) {
  auto task = std::make_shared<TaskRequest>();
  auto machine = std::make_shared<Machine>();
  CLI::App* command = app.add_subcommand("task", "Do one of the tasks of `run --list-tasks` or `run --cluster`");
  command->add_option("DIR", task->folder, "The run's output folder")->required();
  command->add_option("NAME", task->name, "STAGE.STEP, or STAGE to finish it")->required();
  command->add_option("--share", task->share, "Which share of the step, from 0");
  command->add_option("--of", task->shares, "The number of shares");
  machine->addOptionsTo(*command);
  addMemoryOptions(*command, task->maxMemory, task->maxGpuMemory);
  command->callback([task, machine, &console] {
    task->device = machine->apply();
    runTask(*task, console);
  });
}

}  // namespace resurface
