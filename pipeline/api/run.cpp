#include "pipeline/api/run.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/base/failure.h"
#include "pipeline/base/stage_names.h"
#include "pipeline/cluster/cluster.h"
#include "pipeline/frame/control.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/input/find_photos.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/input/video_frames.h"
#include "pipeline/inspect/debug_files.h"
#include "pipeline/project/anchor.h"
#include "pipeline/project/edits.h"
#include "pipeline/project/find_control.h"
#include "pipeline/report/remarks.h"
#include "pipeline/report/run_folder.h"
#include "pipeline/run/runner.h"
#include "pipeline/store/output_folder.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

// The flags and the options of [input] say the same, so each takes what the other has. Memory limits that the
// request lacks come from the context.
RunRequest merged(RunRequest request) {
  InputOptions& input = request.config.input;
  request.data.ignoreCalibration = input.ignoreCalibration = input.ignoreCalibration || request.data.ignoreCalibration;
  if (request.data.masks.empty()) request.data.masks = input.masks;
  if (!request.data.masks.empty()) input.masks = fs::absolute(request.data.masks);
  if (!input.control.empty() && input.control != "none") input.control = fs::absolute(input.control);
  if (request.maxMemory == 0) request.maxMemory = Context::current().options().maxMemory;
  if (request.maxGpuMemory == 0) request.maxGpuMemory = Context::current().options().maxGpuMemory;
  return request;
}

// A request that was checked, with its photos found and its folder held.
struct OpenRun {
  RunRequest request;
  Dataset dataset;
  std::optional<OutputFolder> held;

  OpenRun(const RunRequest& given, Console& console) : request(merged(given)) {
    const StageList& stages = request.config.stages;
    if (positionIn(stages, request.until) < positionIn(stages, request.redo) && !request.redo.empty()) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
    }
    gpu::limitGpuBytes(request.maxGpuMemory > 0 ? request.maxGpuMemory : SIZE_MAX);
    // A wrong input must leave no output folder behind, so the folder is made as late as possible.
    const auto hold = [&] {
      if (!held) held.emplace(request.data.output);
    };
    dataset = findPhotos(request.data, [&](const Path& video) {
      hold();
      return framesOf(video, request.data.output, console);
    });
    dataset.control = findControl(request.data.input, request.config.input);
    const Edits edits = readEdits(request.data.output);
    for (DatasetPhoto& photo : dataset.photos) {
      if (edits.leftOut.contains(photo.name)) photo.problem = "you left it out; the viewer's Run step puts it back";
    }
    hold();
    console.line(fmt::format("Reading {} ({})", request.data.input.string(), dataset.kind));
    noteDigests(dataset);
    if (anchorIfPhotosWereAdded(request.data.output, dataset))
      console.line("Photos were added; the model keeps its frame.");
  }
};

// Runs the stages and writes the reports. Only a failure is summed up on the console.
RunReport runStagesOf(RunRequest request, const Dataset& dataset, Console& console, const Stopwatch& stopwatch) {
  const Path& folder = request.data.output;
  std::vector<StageReport> madeElsewhere;
  if (request.cluster.kind != ClusterOptions::Kind::None) {
    madeElsewhere = runOnCluster(request, dataset, console);
    request.device = Device::Cpu;
    request.redo = "";
  }
  const auto finish = [&](const RunReport& report) {
    if (request.debug) writeDebugFiles(folder, report, request.config, console.progressOf("debug"));
    printRemarks(report, console);
  };
  Console silent(nullptr);
  Runner runner(request, dataset, madeElsewhere.empty() ? console : silent);
  try {
    const StageKeys keys = runner.keys();
    runner.eraseRedone(keys);
    runner.runStages(keys);
  } catch (const std::exception& error) {
    Context::current().throwIfCancelled();  // the folder stays as a killed run leaves it
    try {
      finish(runner.reportFailure(asError(error).what(), stopwatch));
    } catch (const std::exception& second) {
      console.line(fmt::format("warning: the report was not written: {}", second.what()));
    }
    throw;
  }
  if (!madeElsewhere.empty())
    runner.credit(madeElsewhere, request.cluster.kind == ClusterOptions::Kind::Slurm ? "Slurm" : "local tasks");
  RunReport report = runner.publish(stopwatch);
  finish(report);
  return report;
}

// The photos of each group that the sparse stage found beside the model, by its number.
std::map<int, Dataset> groupsOf(const RunReport& report) {
  std::map<int, Dataset> groups;
  const StageReport* sparse = report.stage(stage::kSparse);
  if (sparse == nullptr) return groups;
  for (const auto& [name, values] : sparse->notes.perPhoto) {
    for (size_t photo = 0; photo < values.size() && name == "group"; ++photo) {
      if (values[photo] > 1) groups[static_cast<int>(values[photo])].photos.push_back(report.photos[photo]);
    }
  }
  return groups;
}

// Each is a whole run, in DIR/groups/NUMBER. One that gives no model does not fail the main one.
void runGroups(const RunRequest& main, const RunReport& report, Console& console) {
  const std::map<int, Dataset> groups = groupsOf(report);
  const auto folderOf = [&](size_t number) { return main.data.output / "groups" / std::to_string(number); };
  for (size_t number = groups.size() + 2; isRunFolder(folderOf(number)); ++number)
    console.line(fmt::format("warning: {} is left from an earlier run.", folderOf(number).string()));
  for (const auto& [number, dataset] : groups) {
    RunRequest request = main;
    request.data.output = folderOf(number);
    request.config.depth.region.clear();  // it lies in the main model's frame
    request.config.of<ScaleBarOptions>() = {};
    request.config.of<ControlOptions>() = {};
    // A task finds its photos from the input, so a cluster cannot run a part of them.
    if (request.cluster.kind != ClusterOptions::Kind::None) {
      console.line(fmt::format("warning: {} is not made on a cluster. Run again without --cluster to add it.",
                               request.data.output.string()));
      continue;
    }
    console.line("");
    console.line(fmt::format("Group {}, of {} photos", number, dataset.photos.size()));
    try {
      const OutputFolder held(request.data.output);
      const RunReport own = runStagesOf(request, dataset, console, {});
      runGroups(request, own, console);
      printSummary(own, request.config.stages, request.data.output, console);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::NoReconstruction) throw;
      console.line(fmt::format("warning: group {} has no model: {}", number, error.what()));
    }
  }
}

// New masks or options would otherwise give a new frame, and lose the scale that the user has set.
void anchorIfCamerasChange(RunRequest request, const Dataset& dataset) {
  request.device = Device::Cpu;
  Console silent(nullptr);
  const StageKeys keys = Runner(request, dataset, silent).keys();
  anchorIf(request.data.output, [&](const RunReport& earlier) {
    const StageReport* sparse = earlier.stage(stage::kSparse);
    return sparse != nullptr && sparse->key != keys.at(positionIn(request.config.stages, stage::kSparse));
  });
}

// What the user has set, if it holds for the folder's cameras.
std::optional<double> scaleIn(const Path& folder) try {
  const RunFolder run(folder);
  return fs::exists(folder / "scale.json") && !run.hasOutdatedScale() ? std::optional(run.scale()) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

RunReport run(const RunRequest& given, Console& console) {
  const Stopwatch stopwatch;
  const OpenRun open(given, console);
  const Path& folder = open.request.data.output;
  const std::optional<double> scale = scaleIn(folder);
  if (scale) anchorIfCamerasChange(open.request, open.dataset);
  RunReport report = runStagesOf(open.request, open.dataset, console, stopwatch);
  const StageReport* sparse = report.stage(stage::kSparse);
  if (scale && sparse != nullptr && sparse->notes.figure("frame_kept") > 0) RunFolder(folder).saveScale(*scale);
  runGroups(open.request, report, console);
  printSummary(report, open.request.config.stages, folder, console);
  return report;
}

std::string listTasks(const RunRequest& given, Console& console) {
  const OpenRun open(given, console);
  return tasksAsJson(open.request, open.dataset);
}

}  // namespace resurface
