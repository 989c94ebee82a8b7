#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <regex>
#include <set>
#include <thread>

#include "datasets/io/child_process.h"
#include "gpu/base/digest.h"
#include "pipeline/cluster/engine.h"

namespace resurface {
namespace {

constexpr size_t kUsualArraySize = 32;

// The command comes as arguments, so no text of the user's is ever read by a shell.
constexpr std::string_view kScript = "#!/bin/sh\nexec \"$@\" \"$SLURM_ARRAY_TASK_ID\"\n";

struct SlurmAnswer {
  bool succeeded;
  std::string text;
};

SlurmAnswer askSlurm(const std::vector<std::string>& words) {
  ChildProcess child(words, true);
  if (child.output() == nullptr) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--cluster slurm needs Slurm's {}, which is not on the path. Run this on the cluster's "
                            "login node, or drop --cluster. tools/local-slurm starts a small one to try.",
                            words[0]));
  }
  std::string text = child.readAll();
  return {child.finish(), std::move(text)};
}

[[noreturn]] void failWith(std::string_view program, const std::string& text, std::string_view remedy) {
  throw Error(Error::Kind::OutOfResource,
              fmt::format("{} failed: {}. {}", program,
                          std::regex_replace(text.substr(0, text.find_last_not_of(".\n") + 1), std::regex("\n"), "; "),
                          remedy));
}

bool hasEnded(const std::string& state) {
  static const std::regex kEnded(
      "BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT");
  return std::regex_match(state, kEnded);
}

// Sites limit how many jobs a user may have submitted, so only the group that is due is in the queue, and of that
// only as much as the site takes.
class Slurm : public Engine {
 public:
  // The name finds the jobs of an earlier run too, whose submitter was killed.
  explicit Slurm(const RunRequest& request)
      : request_(request),
        name_(fmt::format("resurface-{:08x}",
                          digestOf(std::filesystem::canonical(request.data.output).string()) & UINT32_MAX)),
        maxShares_(request.cluster.maxTasks > 0 ? request.cluster.maxTasks : kUsualArraySize) {
    if (std::filesystem::absolute(request.data.output).string().find('\\') != std::string::npos)
      throw Error(Error::Kind::BadInput, "Slurm cannot write logs to a path with a backslash. Give -o another folder.");
    const auto [answers, site] = askSlurm({"scontrol", "show", "config"});
    if (!answers) failWith("scontrol", site, "Check that `sinfo` works.");
    for (const char* limit : {"MaxArraySize *= *([0-9]+)", "max_array_tasks=([0-9]+)"}) {
      if (std::smatch found; std::regex_search(site, found, std::regex(limit)))
        maxShares_ = std::min<size_t>(maxShares_, std::stoul(found[1]));
    }
    if (maxShares_ == 0)
      throw Error(Error::Kind::OutOfResource, "this Slurm allows no job arrays. Use --list-tasks, and submit those.");
  }

  [[nodiscard]] size_t maxShares() const override { return maxShares_; }

  void submit(const ClusterJob& job, std::span<const TaskGroup> /*groups*/) override {
    cancel();
    writeFile(job.folder() / "task.sh", kScript);
    job_ = &job;
    due_ = {};
  }

  // A controller serves many users, so it is asked less often as the wait grows.
  bool isWorkingOn(const TaskGroup& group) override {
    if (due_.name != group.name) {
      due_ = {group.name, job_->missingShares(group)};
      submitWhatFits(group);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (due_.sinceAsked.seconds() < clampTo(sinceStart_.seconds() / 20, 1.0, 60.0)) return true;
    due_.sinceAsked = {};
    const bool mayEndWell = readQueue();
    submitWhatFits(group);
    return mayEndWell || !due_.unsubmitted.empty();
  }

  [[nodiscard]] std::string whyPending() const override { return due_.whyPending; }

  void cancel() override {
    ChildProcess child({"scancel", "--name=" + name_, fmt::format("--user={}", getuid())}, true);
    static_cast<void>(child.readAll());
  }

 private:
  struct DueGroup {
    std::string name;
    std::vector<size_t> unsubmitted;
    std::set<std::string> jobIds{};
    std::string whyPending{};
    Stopwatch sinceAsked{}, sinceBusy{};
  };

  // Returns whether any of the jobs is still queued or running.
  bool readQueue() {
    // Without --all, jobs in hidden partitions are not listed.
    const auto [answers, queue] =
        askSlurm({"squeue", "--noheader", "--all", "--me", "--states=all", "--name=" + name_, "--format=<%F|%T|%r>"});
    bool isBusy = !answers || !due_.unsubmitted.empty();
    bool isRunning = false;
    bool wasStopped = false;
    std::string reason;
    const std::regex line("<([0-9]+)[|]([A-Z_]+)[|](.*)>");
    for (std::sregex_iterator job(queue.begin(), queue.end(), line), end; job != end; ++job) {
      if (!due_.jobIds.contains((*job)[1])) continue;
      const std::string state = (*job)[2];
      isBusy |= !hasEnded(state);
      isRunning |= state == "RUNNING";
      wasStopped |= hasEnded(state) && state != "COMPLETED";
      if (state == "PENDING" && (*job)[3] != "None") reason = (*job)[3];
    }
    due_.whyPending = isRunning ? "" : reason;
    if (isBusy) due_.sinceBusy = {};
    return isBusy || (!wasStopped && due_.sinceBusy.seconds() < kSecondsForFilesToShow);
  }

  void submitWhatFits(const TaskGroup& group) {
    std::vector<size_t>& shares = due_.unsubmitted;
    SlurmAnswer answer{true, ""};
    for (size_t count = shares.size(); count > 0; count /= 2) {
      answer = submitArray(group, std::span(shares).first(count));
      if (std::smatch id; answer.succeeded && std::regex_search(answer.text, id, std::regex("(^|\n)([0-9]+)"))) {
        due_.jobIds.insert(id[2]);
        refusalsWithoutJobs_ = 0;
        shares.erase(shares.begin(), shares.begin() + static_cast<std::ptrdiff_t>(count));
        return;
      }
      if (!isOverSubmitLimit(answer))
        failWith("sbatch", answer.text, "Check --partition, --account, --gpus and --time.");
    }
    if (answer.succeeded || !due_.jobIds.empty()) return;
    if (askSlurm({"squeue", "--noheader", "--all", "--me"}).text.empty() && ++refusalsWithoutJobs_ > 3)
      failWith("sbatch", answer.text, "You have no job in the queue, so ask the site about its limits.");
    due_.whyPending = "you have submitted as many jobs as the site allows";
  }

  static bool isOverSubmitLimit(const SlurmAnswer& answer) {
    return !answer.succeeded && std::regex_search(answer.text, std::regex("(Max|Grp)Submit"));
  }

  // A partition of GPUs may refuse a job that asks for none.
  SlurmAnswer submitArray(const TaskGroup& group, std::span<const size_t> shares) {
    SlurmAnswer answer = askSlurm(sbatchWordsFor(group, shares));
    if (answer.succeeded || isOverSubmitLimit(answer) || group.usesGpu || request_.cluster.gpus.empty() ||
        alwaysAsksForGpus_)
      return answer;
    alwaysAsksForGpus_ = true;
    return askSlurm(sbatchWordsFor(group, shares));
  }

  [[nodiscard]] std::vector<std::string> sbatchWordsFor(const TaskGroup& group, std::span<const size_t> shares) const {
    const std::string folder = std::regex_replace(job_->folder().string(), std::regex("%"), "%%");
    std::vector<std::string> words{"sbatch",
                                   "--parsable",
                                   "--job-name=" + name_,
                                   "--comment=" + group.name,
                                   "--open-mode=append",
                                   "--chdir=" + job_->folder().string(),
                                   fmt::format("--output={}/logs/{}-%a.log", folder, group.name),
                                   fmt::format("--array={}", fmt::join(shares, ","))};
    std::ranges::copy(resourcesFor(group), std::back_inserter(words));
    words.push_back(job_->folder() / "task.sh");
    std::ranges::copy(job_->commandOf(group), std::back_inserter(words));
    return words;
  }

  [[nodiscard]] std::vector<std::string> resourcesFor(const TaskGroup& group) const {
    const ClusterOptions& given = request_.cluster;
    std::vector<std::string> words;
    for (const auto& [flag, value] : {std::pair{"--partition=", given.partition},
                                      {"--account=", given.account},
                                      {"--gpus=", group.usesGpu || alwaysAsksForGpus_ ? given.gpus : ""},
                                      {"--time=", given.time}}) {
      if (!value.empty()) words.push_back(flag + value);
    }
    if (given.threads > 0) words.push_back(fmt::format("--cpus-per-task={}", given.threads));
    if (request_.maxMemory > 0) words.push_back(fmt::format("--mem={}M", ((request_.maxMemory - 1) >> 20U) + 1));
    return words;
  }

  const RunRequest& request_;
  std::string name_;
  size_t maxShares_;
  const ClusterJob* job_ = nullptr;
  DueGroup due_;
  bool alwaysAsksForGpus_ = false;
  int refusalsWithoutJobs_ = 0;
  Stopwatch sinceStart_;
};

}  // namespace

std::unique_ptr<Engine> slurmEngine(const RunRequest& request) { return std::make_unique<Slurm>(request); }

}  // namespace resurface
