#include "pipeline/cluster/job.h"

#include <fmt/format.h>

#include <set>

#include "pipeline/cluster/stored_project.h"
#include "pipeline/run/open_project.h"
#include "pipeline/store/overwrite.h"

namespace resurface {
namespace fs = std::filesystem;

ClusterJob ClusterJob::create(const RunRequest& request, const Project& project, const StageKeys& keys) {
  ClusterJob job(request);
  job.project_ = project;
  job.keys_ = keys;
  fs::remove_all(job.folder() / "failed");
  fs::create_directories(job.folder() / "logs");
  writeFile(job.folder() / "options.toml", request.config.toToml());
  job.write();
  return job;
}

// A task may start in any working folder.
void ClusterJob::write() {
  DatasetRequest& data = request_.data;
  data.input = fs::absolute(data.input);
  data.output = fs::absolute(data.output);
  for (DatasetPhoto& photo : project_.dataset.photos) {
    photo.path = fs::absolute(photo.path);
    if (!photo.mask.empty()) photo.mask = fs::absolute(photo.mask);
  }
  writeKeyed(folder() / "job", 0, [&](Archive& archive) { archive(data.input, keys_, project_, isUpgraded_); });
}

bool ClusterJob::read() {
  bool isCurrent = false;
  const auto transferJob = [&](Archive& archive) {
    archive(request_.data.input);
    isCurrent = archive.format >= 7;
    if (isCurrent) archive(keys_, project_, isUpgraded_);
  };
  if (readKeyed(folder() / "job", 0, Device::Cpu, transferJob)) return isCurrent;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is missing or damaged. Tasks come from `resurface run` with --list-tasks or --cluster.",
                          (folder() / "job").string()));
}

ClusterJob ClusterJob::open(const Path& output) {
  requireName(output);
  ClusterJob job({.data = {{}, output}, .config = {}, .device = Device::Cpu, .until = "", .redo = ""});
  const bool isCurrent = job.read();
  job.request_.config.load(job.folder() / "options.toml");
  job.request_.data.masks = job.request_.config.input.masks;
  if (isCurrent) return job;
  const FileLock lock(job.upgradeLock());
  lock.waitToTake();
  if (job.read()) return job;  // another task came first
  Console silent(nullptr);
  const OpenProject opened(job.request_, silent);
  job.project_ = opened.project();
  job.keys_ = Runner(opened.request(), job.project_, silent).keys();
  job.isUpgraded_ = true;
  job.write();
  return job;
}

std::vector<TaskGroup> ClusterJob::groups(size_t first, size_t photoCount, size_t maxShares) const {
  std::vector<TaskGroup> groups;
  const StageList& stages = request_.config.stages;
  for (size_t stage = first; stage < stages.size() && stage <= positionIn(stages, request_.until); ++stage) {
    const StageType& type = stages[stage];
    for (const auto& [step, photosPerTask] : type.steps(request_.config)) {
      const size_t shares = photosPerTask == 0 ? 1 : (photoCount + photosPerTask - 1) / photosPerTask;
      groups.push_back(
          {stage, fmt::format("{}.{}", type.name, step), std::clamp<size_t>(shares, 1, maxShares), type.usesGpu});
    }
    groups.push_back({stage, std::string(type.name), 1, type.usesGpu});
  }
  return groups;
}

std::string ClusterJob::program() const {
  return request_.cluster.program.empty() ? fs::read_symlink("/proc/self/exe") : fs::absolute(request_.cluster.program);
}

std::vector<std::string> ClusterJob::commandOf(const TaskGroup& group) const {
  std::vector<std::string> words{program(), "task", request_.data.output, group.name};
  if (const std::optional<Device> device = group.usesGpu ? request_.device : Device::Cpu)
    words.insert(words.end(), {"--device", gpu::nameOf(*device)});
  for (const auto& [flag, value] : {std::pair<const char*, size_t>{"--threads", request_.cluster.threads},
                                    {"--max-memory", request_.maxMemory},
                                    {"--max-gpu-memory", request_.maxGpuMemory},
                                    {"--of", group.shares}}) {
    if (value > 0) words.insert(words.end(), {flag, fmt::to_string(value)});
  }
  words.emplace_back("--share");
  return words;
}

std::vector<std::string> ClusterJob::lastCommand() const {
  std::vector<std::string> words{
      program(), "run",      request_.data.input,      "-o", request_.data.output, "--device",
      "cpu",     "--config", folder() / "options.toml"};
  if (request_.cluster.threads > 0) words.insert(words.end(), {"--threads", fmt::to_string(request_.cluster.threads)});
  if (request_.maxMemory > 0) words.insert(words.end(), {"--max-memory", fmt::to_string(request_.maxMemory)});
  if (request_.debug) words.emplace_back("--debug");
  if (!request_.until.empty()) words.insert(words.end(), {"--until", request_.until});
  return words;
}

Path ClusterJob::logOf(const TaskGroup& group, size_t share) const {
  return folder() / "logs" / fmt::format("{}-{}.log", group.name, share);
}

Path ClusterJob::lockOf(const TaskGroup& group, size_t share) const {
  return folder() / "locks" / fmt::format("{}-{}", group.name, share);
}

Path ClusterJob::markOf(std::string_view kind, const TaskGroup& group, size_t share) const {
  return folder() / kind / nameOf(group.stage) /
         fmt::format("{:016x}-{}-{}-of-{}", keys_.at(group.stage), group.name, share, group.shares);
}

void ClusterJob::markDone(const TaskGroup& group, size_t share) const { writeFile(markOf("done", group, share), ""); }

std::vector<size_t> ClusterJob::missingShares(const TaskGroup& group) const {
  // NFS remembers that a name was absent, but lists a folder afresh.
  std::error_code noneYet;
  const std::set<Path> marks(fs::directory_iterator(markOf("done", group, 0).parent_path(), noneYet), {});
  std::vector<size_t> missing;
  for (size_t share = 0; share < group.shares; ++share) {
    if (!marks.contains(markOf("done", group, share))) missing.push_back(share);
  }
  return missing;
}

void ClusterJob::forgetDone(size_t stage) const { fs::remove_all(folder() / "done" / nameOf(stage)); }

void ClusterJob::markFailed(const TaskGroup& group, size_t share, const Error& error) const {
  writeFile(markOf("failed", group, share), fmt::format("{}{}", static_cast<int>(error.kind()), error.what()));
}

std::optional<Error> ClusterJob::failureOf(const TaskGroup& group, size_t share) const {
  if (!fs::exists(markOf("failed", group, share))) return std::nullopt;
  const std::string text = readFile(markOf("failed", group, share));
  return Error(static_cast<Error::Kind>(text.at(0) - '0'), text.substr(1));
}

}  // namespace resurface
