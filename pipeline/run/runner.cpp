#include "pipeline/run/runner.h"

#include <fmt/format.h>

#include "datasets/io/file_digest.h"
#include "gpu/base/error.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/project/anchor.h"
#include "pipeline/project/edits.h"
#include "pipeline/project/find_control.h"
#include "pipeline/report/public_report.h"
#include "pipeline/report/report_page.h"

namespace resurface {

namespace fs = std::filesystem;

Runner::Runner(const RunRequest& request, const Dataset& dataset, Console& console)
    : request_(request),
      dataset_(dataset),
      device_(std::async(std::launch::async, chooseDevice, request.device, std::ref(deviceWarnings_))),
      workspace_{request.data.output, console, Device::Cpu, {}},
      stages_(workspace_, dataset, request.config) {
  report_.input = request.data.input;
  report_.photosFound = dataset.photos.size() + dataset.skipped.size();
  report_.warnings = dataset.warnings;
  report_.crs = request.config.input.crs;
}

StageKeys Runner::keys() {
  StageKeys keys(list_.size());
  const uint64_t photos = digestOf(dataset_);
  uint64_t control = digestOf(dataset_.control);
  for (const Path& file : {anchorFileOf(workspace_.folder), editsFileOf(workspace_.folder)})
    control += fs::exists(file) ? digestOfFile(file) : 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const StageType& type = list_[i];
    std::string inputs = fmt::format("{} {}", photos, type.readsMasks(request_.config) ? digestOfMasks(dataset_) : 0);
    if (type.setsFrame) inputs += fmt::format(" {}", control);
    for (const std::string_view input : type.inputs) inputs += fmt::format(" {}", keys[positionIn(list_, input)]);
    keys[i] = stages_.at(i).keyFor(inputs + textOf(listOptions(request_.config, type.name)));
  }
  return keys;
}

void Runner::eraseRedone(const StageKeys& keys) {
  for (size_t i = positionIn(list_, request_.redo); i < keys.size() && i <= positionIn(list_, request_.until); ++i)
    stages_.at(i).erase(keys.at(i));
}

std::optional<StageReport> Runner::storedReport(size_t stage, uint64_t key) {
  StageBase& stored = stages_.at(stage);
  return stored.adopt(key) ? std::optional(stored.report()) : std::nullopt;
}

void Runner::runStages(const StageKeys& keys) {
  const size_t last = std::min(positionIn(list_, request_.until), keys.size() - 1);
  size_t first = 0;
  while (first <= last && stages_.at(first).isStored(keys.at(first))) ++first;
  if (first == 0) allotMemory(0, 0, false);
  for (size_t i = 0; i < keys.size(); ++i) {
    StageBase& stage = stages_.at(i);
    if (i > last && (begun_ < i || !stage.isStored(keys.at(i)))) {
      if (!stage.products().empty() && fs::exists(workspace_.folder / stage.products()[0]))
        report_.warnings.push_back(fmt::format("{} is left from an earlier run.", stage.products()[0]));
      continue;
    }
    if (!stage.isStored(keys.at(i))) weighAgain(i, last);
    ++begun_;
    stage.bringUpToDate(keys.at(i));
    stages_.releaseAfter(list_[i].name);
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
    throw Error(Error::Kind::BadInput,
                fmt::format("the {} stage is not done. Run the tasks that this one waits for.", list_[begun_].name));
  }
  allotMemory(stage, stage, stage > 0);
  weighAgain(stage, stage);
  StageBase& own = stages_.at(begun_++);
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
    const StageBase& stage = stages_.at(i);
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

void Runner::weighAgain(size_t stage, size_t last) {
  if (!list_[stage].isWeighedByPoints(request_.config)) return;
  for (const std::string_view input : list_[stage].inputs) {
    if (const std::optional<double> points = stages_.at(positionIn(list_, input)).report().notes.find("points"))
      budget_->setPointCount(static_cast<size_t>(*points));  // the last input's count stays
  }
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
    const auto made = std::ranges::find(credited_, list_[i].name, &StageReport::name);
    report_.stages.push_back(made == credited_.end() ? stages_.at(i).report() : *made);
  }
}

void Runner::writeReports(const std::string& ending, const Stopwatch& stopwatch) {
  listStages();
  report_.seconds = stopwatch.seconds();
  const std::string json = toJson(report_);
  writeFile(workspace_.folder / ("options" + ending + ".toml"), request_.config.toToml());
  const std::array inputs{request_.data.input, request_.data.masks, dataset_.control.path};
  writeFile(workspace_.folder / ("report" + ending + ".html"),
            reportPage(publicReport(json, workspace_.folder, inputs), preview_));
  writeFile(workspace_.folder / ("report" + ending + ".json"), json);
}

}  // namespace resurface
