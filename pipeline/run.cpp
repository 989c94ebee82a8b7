#include "pipeline/run.h"

#include <fmt/format.h>

#include "gpu/error.h"
#include "pipeline/stages.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostSkippedShown = 10;

// Without a name, the position after the last stage.
size_t positionOf(std::string_view stage) {
  const size_t position = std::ranges::find(kStageNames, stage) - kStageNames.begin();
  if (position == kStageNames.size() && !stage.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("there is no stage \"{}\". Choose from {}.", stage, fmt::join(kStageNames, ", ")));
  }
  return position;
}

Dataset openPhotos(const DatasetRequest& request) {
  Dataset dataset = openDataset(request);
  if (dataset.photos.empty() && dataset.skipped.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} holds no photos. Give a folder of JPEG, PNG, TIFF, PPM or WebP files.",
                            request.input.string()));
  }
  return dataset;
}

// Another tool's project has files of the same names. Our own runs leave stages/ or a report beside them.
void refuseToOverwriteOthers(const Path& folder) {
  if (fs::exists(folder / "stages") || fs::exists(folder / "report.json")) return;
  for (const char* name : {"sparse", "points.ply", "mesh.ply"}) {
    if (!fs::exists(folder / name)) continue;
    throw Error(Error::Kind::BadInput,
                fmt::format("{} was not made by resurface, and would be overwritten. Give -o a new folder.",
                            (folder / name).string()));
  }
}

std::string inputsOf(const Config& config, std::string_view stage, uint64_t earlierKey) {
  std::string inputs = fmt::to_string(earlierKey);
  for (const OptionText& option : listOptions(config, stage))
    inputs += fmt::format(" {}={}", option.name, option.value);
  return inputs;
}

void runStages(const RunRequest& request, const Dataset& dataset, Console& console, RunReport& report) {
  const size_t last = positionOf(request.until);
  const size_t firstRedone = positionOf(request.redo);
  // CUDA starts while the photos are decoded.
  std::vector<std::string> deviceWarnings;
  auto device = std::async(std::launch::async, chooseDevice, request.device, std::ref(deviceWarnings));
  Workspace workspace{request.data.output, console, Device::Cpu, {}};
  Stages stages(workspace, dataset, request.config);
  uint64_t key = digestOf(dataset);
  for (size_t i = 0; i < kStageNames.size(); ++i) {
    StageBase& stage = *stages.all().at(i);
    if (i > last) {
      if (stage.products().empty() || !fs::exists(workspace.folder / stage.products()[0])) continue;
      report.warnings.push_back(fmt::format("{} is left from an earlier run.", stage.products()[0]));
      continue;
    }
    key = stage.bringUpToDate(inputsOf(request.config, kStageNames.at(i), key), i >= firstRedone);
    stages.refreshDebugFiles(stage.report(), workspace.folder, request.debug);
    stages.releaseAfter(kStageNames.at(i));
    report.stages.push_back(stage.report());
    report.outputs.insert(report.outputs.end(), stage.products().begin(), stage.products().end());
    if (i > 0) continue;
    report.device = workspace.device = device.get();
    report.hardware = gpu::describe(report.device);
    report.warnings.insert(report.warnings.end(), deviceWarnings.begin(), deviceWarnings.end());
  }
  workspace.finishWriting();
  // A stage whose stored result proved damaged has run since it was listed.
  for (size_t i = 0; i < report.stages.size(); ++i) report.stages[i] = stages.all().at(i)->report();
}

void printSummary(const RunReport& report, const Path& folder, Console& console) {
  for (const std::string& warning : report.warnings) console.line("warning: " + warning);
  size_t skippedCount = 0;
  for (const StageReport& stage : report.stages) {
    for (const std::string& warning : stage.notes.warnings) console.line("warning: " + warning);
    for (const SkippedFile& skipped : stage.notes.skipped) {
      if (++skippedCount <= kMostSkippedShown)
        console.line(fmt::format("left out {}: {}", skipped.file, skipped.reason));
    }
  }
  if (skippedCount > kMostSkippedShown)
    console.line(fmt::format("left out {} more; the report names them", skippedCount - kMostSkippedShown));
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
  }
  console.line(fmt::format("  {:<8} {}", "report", (folder / "report.json").string()));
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

RunReport run(const RunRequest& request, Console& console) {
  const Stopwatch stopwatch;
  if (positionOf(request.until) < positionOf(request.redo) && !request.redo.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
  }
  const Dataset dataset = openPhotos(request.data);
  const Path& folder = request.data.output;
  refuseToOverwriteOthers(folder);
  static_cast<void>(OutputFile(folder / "report.json"));  // an unwritable folder fails now, not after the work
  const bool holdsResult = fs::exists(folder / "sparse");

  RunReport report;
  report.photosFound = dataset.photos.size() + dataset.skipped.size();
  report.warnings = dataset.warnings;
  console.line(fmt::format("Reading {} ({})", request.data.input.string(), dataset.kind));
  try {
    runStages(request, dataset, console, report);
  } catch (const Error& error) {
    report.error = error.what();
    report.seconds = stopwatch.seconds();
    writeReport(folder / (holdsResult ? "report-failed.json" : "report.json"), report);
    throw;
  }
  report.seconds = stopwatch.seconds();
  writeReport(folder / "report.json", report);
  fs::remove(folder / "report-failed.json");
  printSummary(report, folder, console);
  return report;
}

}  // namespace resurface
