#include <fmt/format.h>

#include <csignal>

#include "pipeline/api/run.h"
#include "pipeline/api/run_options.h"
#include "pipeline/cluster/cluster.h"
#include "tools/cli/commands.h"
#include "tools/cli/lengths.h"
#include "tools/cli/run_help.h"

namespace resurface {
namespace {

struct RunArguments {
  RunRequest request;
  RunOptions options;
  std::string quality;
  std::string region;
  std::vector<std::string> scaleBar;
  Machine machine;
  std::string cluster;
  bool listsTasks = false;
};

void addMemoryOptions(CLI::App& command, size_t& host, size_t& gpu) {
  command.add_option("--max-memory", host, "A limit such as 8G; what does not fit is kept on the disk")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
  command.add_option("--max-gpu-memory", gpu, "A limit on the GPU's memory, such as 6G")
      ->transform(CLI::AsSizeValue(false))
      ->type_name("SIZE");
}

void addObjectOptions(CLI::App& command, RunOptions& options) {
  command
      .add_option_function<std::string>(
          "--subject", [&](const std::string& name) { options.subject = subjectNamed(name); },
          "Everything (the default), one object as a closed solid, or what masks outline")
      ->check(CLI::IsMember({"scene", "object", "masked"}));
  command
      .add_option_function<std::string>(
          "--marker-size",
          [&](const std::string& text) {
            options.markerSize = text == ProjectFlags::kNone ? 0 : lengthFrom("--marker-size", text);
          },
          "The side of the ArUco or AprilTag markers, such as 25mm, for a true scale")
      ->type_name("LENGTH");
  command
      .add_option_function<std::string>(
          "--height", [&](const std::string& text) { options.height = lengthFrom("--height", text); },
          "The object's true height, such as 21cm, which scales the exports")
      ->type_name("LENGTH");
  command.add_option("--mesh", options.mesh, "Texture this mesh, an export that you have cleaned or remade")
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
  command.add_option("--control", options.control, "Ground control points; by default gcp_list.txt in INPUT")
      ->type_name("FILE");
  command.add_option("--check", options.checks, "A control point that only checks the model; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  command
      .add_option("--positions", options.positions,
                  "A table of where the photos were taken; by default geo.txt in INPUT")
      ->type_name("FILE");
  command.add_option("--crs", options.crs, "The coordinate system of exports and of given cameras, such as EPSG:25832")
      ->type_name("CRS");
}

void addClusterOptions(CLI::App& command, RunArguments& given) {
  ClusterOptions& options = given.options.cluster;
  CLI::Option* cluster =
      command.add_option("--cluster", given.cluster, "Share the work among Slurm's nodes, or this machine's GPUs")
          ->check(CLI::IsMember({"slurm", "local"}));
  command.add_flag("--list-tasks", given.listsTasks, "Only print the tasks as JSON, for another engine")
      ->excludes(cluster);
  command.add_option("--tasks", options.maxTasks, "The most tasks that a step is split into")
      ->check(CLI::Range(1, 100000));
  command.add_option("--partition", options.partition, "Slurm's partition")->needs(cluster);
  command.add_option("--account", options.account, "Slurm's account")->needs(cluster);
  command.add_option("--gpus", options.gpus, "The GPUs that each Slurm task asks for")->needs(cluster);
  command.add_option("--time", options.time, "The time limit of each Slurm task")->needs(cluster);
}

void addScaleBar(std::span<const std::string> words, RunOptions& options) {
  const bool clears = words.size() == 1 && words[0] == ProjectFlags::kNone;
  if (!clears && words.size() < 3)
    throw CLI::ValidationError("--scale-bar", "give a length and its marks in two or more photos, or none");
  options.scaleBar = {clears ? 0 : lengthFrom("--scale-bar", words[0]), {words.begin() + 1, words.end()}};
}

void requireClusterFlagsApply(const RunArguments& given) {
  const ClusterOptions& options = given.options.cluster;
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
  command->add_option("INPUT", request.data.input, "A folder of photos, a video, a phone's scan, or a set with cameras")
      ->required()
      ->type_name("");
  command->add_option("-o,--output", request.data.output, "The folder for the results (required)")
      ->required()
      ->type_name("DIR");
  command->add_flag("--replace", options.replace, "Use a folder that holds another project, whose files are set aside");
  command->add_option("--quality", given->quality, "Depth maps of at most 800, 1600 (the default) or 3200 pixels")
      ->check(CLI::IsMember({"preview", "normal", "high"}));
  given->machine.addOptionsTo(*command);
  addMemoryOptions(*command, request.maxMemory, request.maxGpuMemory);
  command->add_option("--until", options.until, "Stop after this stage; sparse gives only the cameras")->check(isStage);
  command->add_option("--redo", options.redo, "Discard this stage and the later ones, and compute them again")
      ->check(isStage);
  command->add_option("--set", options.settings, "Change an option of a stage; may be repeated")
      ->type_name("STAGE.OPTION=VALUE")
      ->allow_extra_args(false);
  command->add_option("--config", options.configFile, "A TOML file of options, with a table per stage")
      ->type_name("FILE");
  command->add_flag("--ignore-calibration", options.ignoreCalibration, "Estimate the cameras even if they are given");
  command->add_option("--lens", options.lens, "The kind of lens to estimate; by default it is recognised")
      ->check(CLI::IsMember({"auto", "ordinary", "fisheye", "spherical"}));
  addObjectOptions(*command, options);
  command
      ->add_option("--scale-bar", given->scaleBar,
                   "A known distance, then its ends as PHOTO:X1,Y1,X2,Y2 in two or more photos")
      ->expected(1, CLI::detail::expected_max_vector_size)
      ->type_name("LENGTH MARKS...");
  addBaselineOption(*command, options);
  addSurveyOptions(*command, options);
  command->add_option("--masks", options.masks, "A folder of images named like the photos; black is left out")
      ->type_name("FOLDER");
  command->add_option("--region", given->region, "Make a surface only in this box of the result's frame")
      ->type_name("X0,Y0,Z0,X1,Y1,Z1");
  command->add_flag("--watertight", options.watertight, "Close the mesh all round, for printing");
  command->add_flag("--debug", options.debug, "Also write pictures of each stage, into stages/NAME/debug/");
  addClusterOptions(*command, *given);
  arrangeRunHelp(*command);
  command->callback([given, &console] {
    requireClusterFlagsApply(*given);
    RunOptions& chosen = given->options;
    if (!given->quality.empty()) chosen.quality = kQualities.at(given->quality);
    if (!given->region.empty()) chosen.settings.insert(chosen.settings.begin(), "depth.region=" + given->region);
    if (!given->scaleBar.empty()) addScaleBar(given->scaleBar, chosen);
    chosen.device = given->machine.apply();
    ClusterOptions& cluster = chosen.cluster;
    cluster.threads = given->machine.threads;
    if (!given->cluster.empty())
      cluster.kind = given->cluster == "slurm" ? ClusterOptions::Kind::Slurm : ClusterOptions::Kind::Local;
    applyOptions(chosen, given->request);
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
