#include "pipeline/run/runner.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "pipeline/frame/resolve_frame.h"
#include "pipeline/report/public_report.h"
#include "pipeline/report/report_page.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

namespace {

namespace fs = std::filesystem;

std::set<uint64_t> reportedKeysIn(const Path& folder) {
  std::set<uint64_t> keys;
  for (const char* name : {"report.json", "report-failed.json"}) {
    try {
      for (const StageReport& stage : readReport(folder / name).stages) keys.insert(stage.key);
    } catch (const Error&) {
      // Without a report, nothing can be shown.
    }
  }
  return keys;
}

void noteSavedScale(const ExportScale& scale, const WorldFrame& frame, RunReport& report) {
  std::vector<WorldFrame::Evidence>& sources = report.evidence.scale;
  if (scale.status == ExportScale::Status::Set) {
    std::erase(sources, WorldFrame::Evidence::Convention);
    sources.insert(sources.begin(), WorldFrame::Evidence::SavedScale);
    return;
  }
  if (scale.status == ExportScale::Status::Overruled) sources.push_back(WorldFrame::Evidence::SavedScale);
  report.warnings.push_back(warningOf(scale, frame));
}

}  // namespace

Runner::Runner(const RunRequest& request, const Project& project, Console& console)
    : request_(request),
      project_(project),
      device_(std::async(std::launch::async, chooseDevice, request.device, std::ref(deviceWarnings_))),
      workspace_{request.data.output, console, Device::Cpu, {}},
      stages_(workspace_, project, request.config) {
  workspace_.reportedKeys = reportedKeysIn(workspace_.folder);
  report_.input = request.data.input;
  report_.output = workspace_.folder;
  report_.photosFound = dataset_.photos.size() + dataset_.skipped.size();
  report_.warnings = dataset_.warnings;
  report_.crs = project.flags.crs;
  report_.editsDigests = digestsOf(project.edits);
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
  describeCameras();
  workspace_.finishWriting();
}

std::vector<Dataset> Runner::otherGroups() {
  std::vector<Dataset> groups;
  if (!report_.frame) return groups;
  for (const std::vector<uint32_t>& photos : stages_.resultOf<Cameras>(stage::kSparse).otherGroups) {
    Dataset& group = groups.emplace_back();
    for (const uint32_t photo : photos) group.photos.push_back(report_.photos[photo]);
  }
  return groups;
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

// report.json is removed first and written last, so an interrupted run leaves no report beside mixed results.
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
    describeCameras();
  } catch (const std::exception&) {
    isWritten = false;
  }
  if (isWritten && !holdsResult()) return publish(stopwatch);
  writeReports(holdsResult() ? "-failed" : "", stopwatch);
  return report_;
}

// The memory of all stages is planned before the first runs, so that a refusal wastes no time.
void Runner::allotMemory(size_t first, size_t last, bool isIngested) {
  if (!budget_) {
    budget_.emplace(isIngested ? stages_.photoSizes() : sizesInHeaders(dataset_), request_.maxMemory,
                    request_.maxGpuMemory > 0);
  }
  if (isIngested) {
    const auto& set = stages_.resultOf<PhotoSet>(stage::kIngest);
    report_.photos = stages_.photos();
    report_.hasGivenCameras = set.hasCameras();
    report_.hasCorrections = std::ranges::any_of(set.corrections, &PhotoCorrection::changesPhoto);
    useDevice(device_.get());
    report_.warnings.insert(report_.warnings.end(), deviceWarnings_.begin(), deviceWarnings_.end());
  }
  useDevice(budget_->allot(request_.config, first, last, workspace_.device, !request_.device, report_.warnings));
}

void Runner::weighAgain(size_t stage, size_t last) {
  if (!list_[stage].isWeighedByPoints(request_.config)) return;
  for (const std::string_view input : list_[stage].inputs) {
    if (const std::optional<size_t> points = stages_.at(positionIn(list_, input)).pointCount())
      budget_->setPointCount(*points);  // the last input's count stays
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
    report_.stages.back().notes.complete();
  }
}

// The frame, with what the stages do not know of it, and the preview of the finest result.
void Runner::describeCameras() {
  if (report_.stage(stage::kSparse) == nullptr || report_.frame) return;
  const auto& cameras = stages_.resultOf<Cameras>(stage::kSparse);
  report_.frame = cameras.frame;
  report_.evidence = cameras.evidence;
  if (const std::optional<SavedScale>& saved = project_.scale) {
    const std::vector<std::string>& names = stages_.resultOf<PhotoSet>(stage::kIngest).names;
    noteSavedScale(resolveScale(*saved, cameras.frame, fitToNamedPoses(cameras.model, names, saved->poses)),
                   cameras.frame, report_);
  }
  if (!project_.flags.crs.empty() && cameras.frame.coordinateSystem == WorldFrame::CoordinateSystem::Local) {
    report_.warnings.emplace_back(
        "--crs is not used, since nothing places the model on the Earth. Add GPS or control points, or give --crs "
        "none.");
  }
  std::optional<CloudInParts> dense;
  if (report_.stage(stage::kVote) != nullptr) {
    const auto& tiling = stages_.resultOf<Tiling>(stage::kVote);
    dense = {tiling.parts.size(), tiling.pointCount,
             stages_.find<JobOwner<VoteJob>>({&stage::kVote, 1}).job().clouds().source()};
  }
  preview_ = previewOf(cameras.local(), cameras.frame.up, dense);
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
