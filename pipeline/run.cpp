#include "pipeline/run.h"

#include <fmt/format.h>

#include "datasets/video.h"
#include "gpu/error.h"
#include "gpu/gpu_budget.h"
#include "pipeline/inspect/debug_files.h"
#include "pipeline/memory_budget.h"
#include "pipeline/output_folder.h"
#include "pipeline/report_page.h"
#include "pipeline/stages.h"
#include "pipeline/video_frames.h"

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
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{} holds no photos. Give a folder of JPEG, PNG, TIFF, PPM, WebP or HEIC files, or one video file.",
                    request.input.string()));
  }
  return dataset;
}

// The flags and the options of [input] say the same, so each takes what the other has.
RunRequest merged(RunRequest request) {
  InputOptions& input = request.config.input;
  request.data.ignoreCalibration = input.ignoreCalibration = input.ignoreCalibration || request.data.ignoreCalibration;
  if (request.data.masks.empty()) request.data.masks = input.masks;
  if (!request.data.masks.empty()) input.masks = fs::absolute(request.data.masks);
  return request;
}

class Runner {
 public:
  Runner(const RunRequest& request, const Dataset& dataset, Console& console)
      : request_(request),
        dataset_(dataset),
        workspace_{request.data.output, console, Device::Cpu, {}},
        stages_(workspace_, dataset, request.config) {
    report_.input = request.data.input;
    report_.photosFound = dataset.photos.size() + dataset.skipped.size();
    report_.warnings = dataset.warnings;
  }

  void runStages() {
    const size_t last = positionOf(request_.until);
    const size_t firstRedone = positionOf(request_.redo);
    // CUDA starts while the photos are decoded.
    std::vector<std::string> deviceWarnings;
    auto device = std::async(std::launch::async, chooseDevice, request_.device, std::ref(deviceWarnings));
    uint64_t key = digestOf(dataset_);
    for (size_t i = 0; i < kStageNames.size(); ++i) {
      const std::string_view name = kStageNames.at(i);
      StageBase& stage = *stages_.all().at(i);
      if (name == (request_.config.features.masks ? "features" : "depth")) key ^= digestOfMasks(dataset_);
      key = stage.keyFor(fmt::to_string(key) + textOf(listOptions(request_.config, name)));
      if (i > last && (begun_ < i || !stage.isStored(key))) {
        if (!stage.products().empty() && fs::exists(workspace_.folder / stage.products()[0]))
          report_.warnings.push_back(fmt::format("{} is left from an earlier run.", stage.products()[0]));
        continue;
      }
      const bool redo = i >= firstRedone && i <= last;
      if (redo || !stage.isStored(key)) checkMemoryBefore(i, last);
      ++begun_;
      stage.bringUpToDate(key, redo);
      stages_.releaseAfter(name);
      if (i > 0) continue;
      report_.photos = stages_.photos();
      useDevice(device.get());
      report_.warnings.insert(report_.warnings.end(), deviceWarnings.begin(), deviceWarnings.end());
    }
    listStages();
    preview_ = stages_.preview(report_);
    workspace_.finishWriting();
  }

  // The report goes first and comes back last, so a run that is cut off here leaves none that vouches for a mixture.
  const RunReport& publish(const Stopwatch& stopwatch) {
    const Path& folder = workspace_.folder;
    for (const char* name :
         {"report.json", "report.html", "report-failed.json", "report-failed.html", "options-failed.toml"})
      fs::remove(folder / name);
    for (size_t i = 0; i < begun_; ++i) {
      const StageBase& stage = *stages_.all().at(i);
      if (stage.report().key == 0) continue;
      stage.publish();
      report_.outputs.insert(report_.outputs.end(), stage.products().begin(), stage.products().end());
    }
    writeReports("", stopwatch);
    return report_;
  }

  // Without an earlier result to protect, what was finished is published.
  const RunReport& reportFailure(const std::string& message, const Stopwatch& stopwatch) {
    report_.error = message;
    listStages();
    bool isWritten = true;
    try {
      workspace_.finishWriting();
      preview_ = stages_.preview(report_);
    } catch (const std::exception&) {
      isWritten = false;
    }
    if (isWritten && !holdsResult()) return publish(stopwatch);
    writeReports(holdsResult() ? "-failed" : "", stopwatch);
    return report_;
  }

 private:
  // The depth maps are weighed before the first stage that leads to them, so that a refusal wastes no time.
  void checkMemoryBefore(size_t stage, size_t last) {
    if (!budget_) budget_.emplace(stage == 0 ? sizesInHeaders(dataset_) : stages_.photoSizes(), request_.maxMemory);
    if (stage == 0) return budget_->requirePhotos();
    const size_t depth = positionOf("depth");
    if (!std::exchange(hasWeighed_, true)) {
      if (workspace_.device == Device::Cuda) budget_->setGpuBytes(gpu::availableGpuBytes());
      if (stage <= depth && depth <= last)
        useDevice(budget_->requireDepth(request_.config, workspace_.device, !request_.device, report_.warnings));
    }
    if (stage == positionOf("mesh"))
      budget_->requireMesh(request_.config, workspace_.device,
                           static_cast<size_t>(stages_.all().at(stage - 1)->report().notes.figure("points")));
  }

  void useDevice(Device device) {
    report_.device = workspace_.device = device;
    report_.hardware = gpu::describe(device);
  }

  [[nodiscard]] bool holdsResult() const { return fs::exists(workspace_.folder / "sparse"); }

  void listStages() {
    report_.stages.clear();
    for (size_t i = 0; i < begun_; ++i) report_.stages.push_back(stages_.all().at(i)->report());
  }

  void writeReports(const std::string& ending, const Stopwatch& stopwatch) {
    listStages();
    report_.seconds = stopwatch.seconds();
    const std::string json = toJson(report_);
    writeFile(workspace_.folder / ("options" + ending + ".toml"), request_.config.toToml());
    writeFile(workspace_.folder / ("report" + ending + ".html"), reportPage(json, preview_));
    writeFile(workspace_.folder / ("report" + ending + ".json"), json);
  }

  const RunRequest& request_;
  const Dataset& dataset_;
  Workspace workspace_;
  Stages stages_;
  size_t begun_ = 0;  // stages
  RunReport report_;
  Preview preview_;
  std::optional<MemoryBudget> budget_;
  bool hasWeighed_ = false;
};

void printRemarks(const RunReport& report, Console& console) {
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
  for (const std::string& advice : report.advice()) console.line("advice: " + advice);
}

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
  const RunRequest request = merged(given);
  if (positionOf(request.until) < positionOf(request.redo) && !request.redo.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
  }
  gpu::limitGpuBytes(request.maxGpuMemory > 0 ? request.maxGpuMemory : SIZE_MAX);
  const Path& folder = request.data.output;
  const bool isVideo = looksLikeVideo(request.data.input);
  Dataset dataset = isVideo ? Dataset{} : openPhotos(request.data);
  const OutputFolder held(folder);
  if (isVideo) {
    DatasetRequest frames = request.data;
    frames.input = framesOf(request.data.input, folder, console);
    dataset = openPhotos(frames);
  }
  console.line(fmt::format("Reading {} ({})", request.data.input.string(), isVideo ? "video" : dataset.kind));
  const auto finish = [&](const RunReport& report) {
    if (request.debug) writeDebugFiles(folder, report, request.config, console.progressOf("debug"));
    printRemarks(report, console);
  };
  Runner runner(request, dataset, console);
  try {
    runner.runStages();
  } catch (const std::exception& error) {
    try {
      finish(runner.reportFailure(error.what(), stopwatch));
    } catch (const std::exception& second) {
      console.line(fmt::format("warning: the report was not written: {}", second.what()));
    }
    throw;
  }
  RunReport report = runner.publish(stopwatch);
  finish(report);
  printSummary(report, folder, console);
  return report;
}

}  // namespace resurface
