#include "pipeline/run.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/cluster/cluster.h"
#include "pipeline/failure.h"
#include "pipeline/input/video_frames.h"
#include "pipeline/inspect/debug_files.h"
#include "pipeline/runner.h"
#include "pipeline/store/output_folder.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

// The flags and the options of [input] say the same, so each takes what the other has.
RunRequest merged(RunRequest request) {
  InputOptions& input = request.config.input;
  request.data.ignoreCalibration = input.ignoreCalibration = input.ignoreCalibration || request.data.ignoreCalibration;
  if (request.data.masks.empty()) request.data.masks = input.masks;
  if (!request.data.masks.empty()) input.masks = fs::absolute(request.data.masks);
  return request;
}

// A request that was checked, with its photos found and its folder held.
struct OpenRun {
  RunRequest request;
  Dataset dataset;
  std::optional<OutputFolder> held;

  OpenRun(const RunRequest& given, Console& console) : request(merged(given)) {
    if (positionOf(request.until) < positionOf(request.redo) && !request.redo.empty()) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
    }
    gpu::limitGpuBytes(request.maxGpuMemory > 0 ? request.maxGpuMemory : SIZE_MAX);
    // A wrong input is to leave no folder behind, so that is taken as late as can be.
    const auto hold = [&] {
      if (!held) held.emplace(request.data.output);
    };
    dataset = findPhotos(request.data, [&](const Path& video) {
      hold();
      return framesOf(video, request.data.output, console);
    });
    hold();
    console.line(fmt::format("Reading {} ({})", request.data.input.string(), dataset.kind));
    noteDigests(dataset);
  }
};

void printSummary(const RunReport& report, const Path& folder, Console& console) {
  console.line("");
  console.line(
      fmt::format("Done in {:.1f} s on {} ({}).", report.seconds, gpu::nameOf(report.device), report.hardware));
  for (const StageReport& stage : report.stages) {
    const auto show = [&](const char* label, const char* file) {
      console.line(fmt::format("  {:<8} {}  ({})", label, (folder / file).string(), stage.notes.summary));
    };
    if (stage.name == "sparse") show("cameras", "sparse/");
    if (stage.name == "vote") show("points", "points.ply");
    if (stage.name == "mesh") show("mesh", "mesh.ply");
    if (stage.name == "texture") show("model", "model.glb");
  }
  console.line(fmt::format("  {:<8} {}", "report", (folder / "report.html").string()));
}

}  // namespace

Device chooseDevice(std::optional<Device> wanted, std::vector<std::string>& warnings) {
  if (wanted == Device::Cpu) return Device::Cpu;
  const std::optional<std::string> obstacle = gpu::whyCudaIsUnavailable();
  if (!obstacle) return Device::Cuda;
  if (wanted == Device::Cuda) {
    throw Error(
        Error::Kind::OutOfResource,
        fmt::format("CUDA is not available: {}. Mend that, or use --device cpu for the same result.", *obstacle));
  }
  if (fs::exists("/dev/nvidiactl"))
    warnings.push_back(fmt::format("this machine's NVIDIA GPU is not used: {}.", *obstacle));
  return Device::Cpu;
}

RunReport run(const RunRequest& given, Console& console) {
  const Stopwatch stopwatch;
  OpenRun open(given, console);
  RunRequest& request = open.request;
  const Path& folder = request.data.output;
  std::vector<StageReport> madeElsewhere;
  if (request.cluster.kind != ClusterOptions::Kind::None) {
    madeElsewhere = runOnCluster(request, open.dataset, console);
    request.device = Device::Cpu;
    request.redo = "";
  }
  const auto finish = [&](const RunReport& report) {
    if (request.debug) writeDebugFiles(folder, report, request.config, console.progressOf("debug"));
    printRemarks(report, console);
  };
  Console silent(nullptr);
  Runner runner(request, open.dataset, madeElsewhere.empty() ? console : silent);
  try {
    const StageKeys keys = runner.keys();
    runner.eraseRedone(keys);
    runner.runStages(keys);
  } catch (const std::exception& error) {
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
  printSummary(report, folder, console);
  return report;
}

std::string listTasks(const RunRequest& given, Console& console) {
  const OpenRun open(given, console);
  return tasksAsJson(open.request, open.dataset);
}

}  // namespace resurface
