#include "pipeline/runner.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "pipeline/report/report_page.h"

namespace resurface {

namespace fs = std::filesystem;

size_t positionOf(std::string_view stage) {
  const size_t position = std::ranges::find(kStageNames, stage) - kStageNames.begin();
  if (position == kStageNames.size() && !stage.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("there is no stage \"{}\". Choose from {}.", stage, fmt::join(kStageNames, ", ")));
  }
  return position;
}

Dataset openPhotos(const DatasetRequest& request) {
  Dataset dataset = findPhotos(request, {});
  noteDigests(dataset);
  return dataset;
}

Dataset findPhotos(const DatasetRequest& request, const FrameExtractor& framesOf) {
  Dataset dataset = openDataset(request, framesOf);
  if (dataset.photos.empty() && dataset.skipped.empty()) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{} holds no photos. Give a folder of JPEG, PNG, TIFF, PPM, WebP, HEIC or RAW files, or videos.",
                    request.input.string()));
  }
  return dataset;
}

void printRemarks(const RunReport& report, Console& console) {
  constexpr size_t kMostSkippedShown = 10;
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

Runner::Runner(const RunRequest& request, const Dataset& dataset, Console& console)
    : request_(request),
      dataset_(dataset),
      device_(std::async(std::launch::async, chooseDevice, request.device, std::ref(deviceWarnings_))),
      workspace_{request.data.output, console, Device::Cpu, {}},
      stages_(workspace_, dataset, request.config) {
  report_.input = request.data.input;
  report_.photosFound = dataset.photos.size() + dataset.skipped.size();
  report_.warnings = dataset.warnings;
}

StageKeys Runner::keys() {
  StageKeys keys{};
  uint64_t key = digestOf(dataset_);
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string_view name = kStageNames.at(i);
    if (name == (request_.config.features.masks ? "features" : "depth")) key ^= digestOfMasks(dataset_);
    key = keys.at(i) = stages_.all().at(i)->keyFor(fmt::to_string(key) + textOf(listOptions(request_.config, name)));
  }
  return keys;
}

void Runner::eraseRedone(const StageKeys& keys) {
  for (size_t i = positionOf(request_.redo); i < keys.size() && i <= positionOf(request_.until); ++i)
    stages_.all().at(i)->erase(keys.at(i));
}

std::optional<StageReport> Runner::storedReport(size_t stage, uint64_t key) {
  StageBase& stored = *stages_.all().at(stage);
  return stored.adopt(key) ? std::optional(stored.report()) : std::nullopt;
}

void Runner::runStages(const StageKeys& keys) {
  const size_t last = std::min(positionOf(request_.until), keys.size() - 1);
  size_t first = 0;
  while (first <= last && stages_.all().at(first)->isStored(keys.at(first))) ++first;
  if (first == 0) allotMemory(0, 0, false);
  for (size_t i = 0; i < keys.size(); ++i) {
    StageBase& stage = *stages_.all().at(i);
    if (i > last && (begun_ < i || !stage.isStored(keys.at(i)))) {
      if (!stage.products().empty() && fs::exists(workspace_.folder / stage.products()[0]))
        report_.warnings.push_back(fmt::format("{} is left from an earlier run.", stage.products()[0]));
      continue;
    }
    if (!stage.isStored(keys.at(i))) weighSolid(i, last);
    ++begun_;
    stage.bringUpToDate(keys.at(i));
    stages_.releaseAfter(kStageNames.at(i));
    if (i == 0) allotMemory(first, last, true);
  }
  listStages();
  preview_ = stages_.preview(report_);
  workspace_.finishWriting();
}

void Runner::runTask(const StageKeys& keys, size_t stage, std::string_view step, size_t share, size_t shares) {
  workspace_.isShared = true;
  for (; begun_ < stage; ++begun_) {
    if (storedReport(begun_, keys.at(begun_))) continue;
    throw Error(Error::Kind::BadInput, fmt::format("the {} stage is not done. Run the tasks that this one waits for.",
                                                   kStageNames.at(begun_)));
  }
  allotMemory(stage, stage, stage > 0);
  weighSolid(stage, stage);
  StageBase& own = *stages_.all().at(begun_++);
  if (step.empty()) {
    own.bringUpToDate(keys.at(stage));
  } else if (!own.isStored(keys.at(stage))) {
    own.runShare(keys.at(stage), step, share, shares);
  }
  workspace_.finishWriting();
}

void Runner::credit(std::vector<StageReport> stages, const std::string& hardware) {
  credited_ = std::move(stages);
  report_.hardware = hardware;
  if (std::ranges::count(credited_, Device::Cuda, &StageReport::device) > 0) report_.device = Device::Cuda;
}

// The report goes first and comes back last, so a run that is cut off here leaves none that vouches for a mixture.
const RunReport& Runner::publish(const Stopwatch& stopwatch) {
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
  if (report_.error.empty()) fs::remove_all(workspace_.decodedPhotos());
  return report_;
}

// Without an earlier result to protect, what was finished is published.
const RunReport& Runner::reportFailure(const std::string& message, const Stopwatch& stopwatch) {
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

// All stages are weighed before the first of them, so that a refusal wastes no time.
void Runner::allotMemory(size_t first, size_t last, bool isIngested) {
  if (!budget_) {
    budget_.emplace(isIngested ? stages_.photoSizes() : sizesInHeaders(dataset_), request_.maxMemory,
                    request_.maxGpuMemory > 0);
  }
  if (isIngested) {
    report_.photos = stages_.photos();
    useDevice(device_.get());
    report_.warnings.insert(report_.warnings.end(), deviceWarnings_.begin(), deviceWarnings_.end());
  }
  useDevice(budget_->allot(request_.config, first, last, workspace_.device, !request_.device, report_.warnings));
}

void Runner::weighSolid(size_t stage, size_t last) {
  if (stage != positionOf("mesh") || !request_.config.mesh.watertight) return;
  budget_->setPointCount(static_cast<size_t>(stages_.all().at(stage - 1)->report().notes.figure("points")));
  budget_->allot(request_.config, stage, last, workspace_.device, false, report_.warnings);
}

void Runner::useDevice(Device device) {
  report_.device = workspace_.device = device;
  report_.hardware = gpu::describe(device);
}

bool Runner::holdsResult() const { return fs::exists(workspace_.folder / "sparse"); }

void Runner::listStages() {
  report_.stages.clear();
  for (size_t i = 0; i < begun_; ++i) {
    const auto made = std::ranges::find(credited_, kStageNames.at(i), &StageReport::name);
    report_.stages.push_back(made == credited_.end() ? stages_.all().at(i)->report() : *made);
  }
}

void Runner::writeReports(const std::string& ending, const Stopwatch& stopwatch) {
  listStages();
  report_.seconds = stopwatch.seconds();
  const std::string json = toJson(report_);
  writeFile(workspace_.folder / ("options" + ending + ".toml"), request_.config.toToml());
  writeFile(workspace_.folder / ("report" + ending + ".html"), reportPage(json, preview_));
  writeFile(workspace_.folder / ("report" + ending + ".json"), json);
}

}  // namespace resurface
