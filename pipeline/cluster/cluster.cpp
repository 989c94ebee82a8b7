#include "pipeline/cluster/cluster.h"

#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "gpu/memory/gpu_budget.h"
#include "pipeline/base/failure.h"
#include "pipeline/cluster/engine.h"
#include "pipeline/report/remarks.h"
#include "pipeline/store/file_lock.h"

namespace resurface {
namespace {

constexpr int kMaxAttempts = 3;
constexpr size_t kUsualListedShares = 32;

volatile std::sig_atomic_t caughtSignal = 0;

// Cancels the jobs if it is destroyed by an exception. In the process-wide context, it also holds back the signals that
// end a run until it has done so. A host with a Context of its own handles signals itself.
class Interruption {
 public:
  explicit Interruption(Engine& engine) : engine_(engine) {
    for (size_t i = 0; i < kSignals.size() && holdsSignals_; ++i) {
      earlier_.at(i) = std::signal(kSignals.at(i), [](int number) { caughtSignal = number; });
      if (earlier_.at(i) == SIG_IGN) std::signal(kSignals.at(i), SIG_IGN);  // as under nohup
    }
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    if (std::uncaught_exceptions() > 0) engine_.cancel();
    if (!holdsSignals_) return;
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals.at(i), earlier_.at(i));
    if (const int number = caughtSignal; number != 0) {
      caughtSignal = 0;
      std::raise(number);
    }
  }

  static void check() {
    Context::current().throwIfCancelled();
    if (caughtSignal != 0) throw Error(Error::Kind::OutOfResource, "the run was interrupted. Run again to go on.");
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

  Engine& engine_;
  bool holdsSignals_ = Context::current().isProcessWide();
  std::array<void (*)(int), kSignals.size()> earlier_{};
};

// The job of a run, from its first stage that is not stored.
class Submission {
 public:
  Submission(const RunRequest& request, const Project& project, size_t maxShares)
      : onHost_(withoutGpu(request)),
        runner_(onHost_, project, silent_),
        job_(ClusterJob::create(request, project, runner_.keys())) {
    const StageList& stages = request.config.stages;
    runner_.eraseRedone(job_.keys());
    while (first_ < stages.size() && reportOf(first_)) ++first_;
    groups_ = job_.groups(first_, project.dataset.photos.size(), maxShares);
    // A stage that was finished and is no longer stored starts afresh.
    for (const TaskGroup& group : groups_) {
      const bool wasFinished = group.name == stages.at(group.stage).name && job_.missingShares(group).empty();
      if (wasFinished || group.stage >= positionIn(stages, request.redo)) job_.forgetDone(group.stage);
    }
  }

  [[nodiscard]] const ClusterJob& job() const { return job_; }
  [[nodiscard]] std::span<const TaskGroup> groups() const { return groups_; }
  std::optional<StageReport> reportOf(size_t stage) { return runner_.storedReport(stage, job_.keys().at(stage)); }

 private:
  static RunRequest withoutGpu(RunRequest request) {
    request.device = Device::Cpu;
    return request;
  }

  RunRequest onHost_;
  Console silent_{nullptr};
  Runner runner_;
  ClusterJob job_;
  size_t first_ = 0;
  std::vector<TaskGroup> groups_;
};

// Waits for a file that a task on another machine has written.
void waitUntilShown(const std::function<bool()>& isThere) {
  for (const Stopwatch waiting; !isThere() && waiting.seconds() < kSecondsForFilesToShow; Interruption::check())
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

// Tasks that end without a word, as when their node fails, are started again. One that gives an error ends the run.
void waitFor(Engine& engine, const ClusterJob& job, std::span<const TaskGroup> groups, Console& console,
             const std::function<void(double)>& showShare) {
  const TaskGroup& group = groups[0];
  std::string shownReason;
  for (int attempt = 1;;) {
    const bool isWorking = !job.missingShares(group).empty() && engine.isWorkingOn(group);
    Interruption::check();
    const std::vector<size_t> missing = job.missingShares(group);
    if (missing.empty()) return;
    for (const size_t share : missing) {
      if (const std::optional<Error> error = job.failureOf(group, share))
        throw Error(error->kind(),
                    fmt::format("{} The task's log is {}", error->what(), job.logOf(group, share).string()));
    }
    showShare(1 - static_cast<double>(missing.size()) / static_cast<double>(group.shares));
    if (const std::string reason = engine.whyPending(); !reason.empty() && reason != std::exchange(shownReason, reason))
      console.line(fmt::format("{} is pending: {}", group.name, reason));
    if (isWorking) continue;
    const std::string lost = fmt::format("task {} of {} was stopped before its end; its log is {}", missing[0],
                                         group.name, job.logOf(group, missing[0]).string());
    if (++attempt > kMaxAttempts) {
      throw Error(Error::Kind::OutOfResource,
                  lost + ". Allow more --time or --max-memory, and run again: only what is missing is submitted.");
    }
    console.line(lost + ". It is submitted again.");
    engine.submit(job, groups);
  }
}

void makeStagesBefore(size_t stage, const ClusterJob& job, RunRequest request, Console& console) {
  const FileLock lock(job.upgradeLock());
  lock.waitToTake();
  request.until = request.config.stages.at(stage - 1).name;
  Runner runner(request, job.project(), console);
  if (!runner.storedReport(stage - 1, job.keys().at(stage - 1))) runner.runStages(job.keys());
}

}  // namespace

std::vector<StageReport> runOnCluster(const RunRequest& request, const Project& project, Console& console) {
  const std::unique_ptr<Engine> engine =
      request.cluster.kind == ClusterOptions::Kind::Slurm ? slurmEngine(request) : localEngine(request);
  Submission submission(request, project, engine->maxShares());
  const std::span<const TaskGroup> groups = submission.groups();
  const StageList& stages = request.config.stages;
  std::vector<StageReport> made;
  if (groups.empty()) return made;
  size_t taskCount = 0;
  for (const TaskGroup& group : groups) taskCount += submission.job().missingShares(group).size();
  console.line(fmt::format("Submitting {} tasks", taskCount));
  const Interruption interruption(*engine);
  engine->submit(submission.job(), groups);
  for (size_t next = 0; next < groups.size();) {
    const size_t stage = groups[next].stage;
    const size_t count = std::ranges::count(groups, stage, &TaskGroup::stage);
    const Stopwatch stopwatch;
    const Progress progress = console.progressOf(stages.at(stage).name);
    for (size_t i = 0; i < count; ++i) {
      waitFor(*engine, submission.job(), groups.subspan(next++), console,
              [&](double share) { progress(100 * i + static_cast<size_t>(100 * share), 100 * count); });
    }
    if (request.cluster.kind == ClusterOptions::Kind::Slurm)
      waitUntilShown([&] { return submission.reportOf(stage).has_value(); });
    std::optional<StageReport> report = submission.reportOf(stage);
    if (!report) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} does not show what the {} stage wrote. Give -o a folder that all nodes share.",
                              request.data.output.string(), stages.at(stage).name));
    }
    report->cached = false;
    report->seconds = stopwatch.seconds();
    console.line(fmt::format("{:<9} {:6.1f} s  {}", report->name, report->seconds, report->notes.summary));
    made.push_back(*report);
  }
  return made;
}

std::string tasksAsJson(const RunRequest& request, const Project& project) {
  const Submission submission(request, project,
                              request.cluster.maxTasks > 0 ? request.cluster.maxTasks : kUsualListedShares);
  nlohmann::ordered_json tasks = nlohmann::json::array();
  std::vector<std::string> before;
  for (const TaskGroup& group : submission.groups()) {
    std::vector<std::string> names;
    for (const size_t share : submission.job().missingShares(group)) {
      std::vector<std::string> command = submission.job().commandOf(group);
      command.push_back(std::to_string(share));
      tasks.push_back({{"name", names.emplace_back(fmt::format("{}-{}", group.name, share))},
                       {"after", before},
                       {"command", command}});
    }
    if (!names.empty()) before = names;
  }
  tasks.push_back({{"name", "publish"}, {"after", before}, {"command", submission.job().lastCommand()}});
  try {
    return nlohmann::ordered_json{{"format", 1}, {"tasks", tasks}}.dump(1) + '\n';
  } catch (const nlohmann::json::type_error&) {
    throw Error(Error::Kind::BadInput, "JSON cannot hold a path that is not UTF-8. Rename the input or output folder.");
  }
}

void runTask(const TaskRequest& task, Console& console) {
  const Stopwatch stopwatch;
  const ClusterJob job = ClusterJob::open(task.folder);
  if (task.name == "fuse.scale") return;  // stored task lists may name this step, which nothing needs any more
  const std::vector<TaskGroup> known = job.groups(0, 1, 1);
  const auto found = std::ranges::find(known, task.name, &TaskGroup::name);
  if (found == known.end() || task.share >= task.shares) {
    throw Error(
        Error::Kind::BadInput,
        fmt::format("there is no task {} of {}. `resurface run --list-tasks` lists them.", task.share, task.name));
  }
  const TaskGroup group{found->stage, task.name, task.shares, found->usesGpu};
  const StageList& stages = job.request().config.stages;
  const std::string step = task.name.substr(std::min(stages.at(group.stage).name.size() + 1, task.name.size()));
  // An engine may start a task again while its first copy still runs.
  const FileLock againstCopies(job.lockOf(group, task.share));
  againstCopies.waitToTake();
  RunRequest request = job.request();
  request.device = task.device;
  request.maxMemory = task.maxMemory;
  request.maxGpuMemory = task.maxGpuMemory;
  gpu::limitGpuBytes(task.maxGpuMemory > 0 ? task.maxGpuMemory : SIZE_MAX);
  try {
    if (job.isUpgraded() && group.stage > 0) makeStagesBefore(group.stage, job, request, console);
    Runner runner(request, job.project(), console);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
    if (const size_t before = group.stage - 1; group.stage > 0 && std::getenv("SLURM_JOB_ID") != nullptr)
      waitUntilShown([&] { return runner.storedReport(before, job.keys().at(before)).has_value(); });
    try {
      runner.runTask(job.keys(), group.stage, step, task.share, task.shares);
    } catch (const std::exception& error) {
      if (step.empty()) printRemarks(runner.reportFailure(asError(error).what(), stopwatch), console);
      throw;
    }
  } catch (const std::exception& error) {
    job.markFailed(group, task.share, asError(error));
    throw;
  }
  job.markDone(group, task.share);
}

}  // namespace resurface
