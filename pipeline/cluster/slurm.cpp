#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <regex>
#include <thread>

#include "datasets/child_process.h"
#include "gpu/digest.h"
#include "pipeline/cluster/engine.h"

namespace resurface {
namespace {

constexpr size_t kUsualArraySize = 32;

// The command comes as arguments, so no text of the user's is ever read by a shell.
constexpr std::string_view kScript = "#!/bin/sh\nexec \"$@\" \"$SLURM_ARRAY_TASK_ID\"\n";

// What it printed. Throws if it fails.
std::string callSlurm(const std::vector<std::string>& words, std::string_view remedy) {
  ChildProcess child(words, true);
  if (child.output() == nullptr) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--cluster slurm needs Slurm's {}, which is not on the path. Run this on the cluster's "
                            "login node, or drop --cluster. tools/local-slurm starts a small one to try.",
                            words[0]));
  }
  std::string output = child.readAll();
  if (child.finish()) return output;
  throw Error(
      Error::Kind::OutOfResource,
      fmt::format("{} failed: {}. {}", words[0],
                  std::regex_replace(output.substr(0, output.find_last_not_of(".\n") + 1), std::regex("\n"), "; "),
                  remedy));
}

class Slurm : public Engine {
 public:
  // The name finds the jobs of an earlier run too, whose submitter was killed.
  explicit Slurm(const RunRequest& request)
      : request_(request),
        name_(fmt::format("resurface-{:08x}",
                          digestOf(std::filesystem::canonical(request.data.output).string()) & UINT32_MAX)),
        mostShares_(request.cluster.mostTasks > 0 ? request.cluster.mostTasks : kUsualArraySize) {
    if (std::filesystem::absolute(request.data.output).string().find('\\') != std::string::npos)
      throw Error(Error::Kind::BadInput, "Slurm cannot write logs to a path with a backslash. Give -o another folder.");
    const std::string site = callSlurm({"scontrol", "show", "config"}, "Check that `sinfo` works.");
    for (const char* limit : {"MaxArraySize *= *([0-9]+)", "max_array_tasks=([0-9]+)"}) {
      if (std::smatch found; std::regex_search(site, found, std::regex(limit)))
        mostShares_ = std::min<size_t>(mostShares_, std::stoul(found[1]));
    }
    if (mostShares_ == 0)
      throw Error(Error::Kind::OutOfResource, "this Slurm allows no job arrays. Use --list-tasks, and submit those.");
  }

  [[nodiscard]] size_t mostShares() const override { return mostShares_; }

  void submit(const ClusterJob& job, std::span<const TaskGroup> groups) override {
    cancel();
    writeFile(job.folder() / "task.sh", kScript);
    const std::string folder = std::regex_replace(job.folder().string(), std::regex("%"), "%%");
    std::string before;
    for (const TaskGroup& group : groups) {
      const std::vector<size_t> shares = job.missingShares(group);
      if (shares.empty()) continue;
      std::vector<std::string> words{"sbatch",
                                     "--parsable",
                                     "--job-name=" + name_,
                                     "--comment=" + group.name,
                                     "--kill-on-invalid-dep=yes",
                                     "--open-mode=append",
                                     "--chdir=" + job.folder().string(),
                                     fmt::format("--output={}/logs/{}-%a.log", folder, group.name),
                                     fmt::format("--array={}", fmt::join(shares, ","))};
      if (!before.empty()) words.push_back("--dependency=afterok:" + before);
      std::ranges::copy(resourcesFor(group), std::back_inserter(words));
      words.push_back(job.folder() / "task.sh");
      std::ranges::copy(job.commandOf(group), std::back_inserter(words));
      const std::string answer = callSlurm(words, "Check --partition, --account, --gpus and --time, or lower --tasks.");
      std::smatch number;
      std::regex_search(answer, number, std::regex("(^|\n)([0-9]+)"));
      before = jobIds_[group.name] = number[2];
    }
  }

  // A controller serves many users, so it is asked less often as the wait grows.
  bool isWorkingOn(const TaskGroup& group) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (sinceAsked_.seconds() < clampTo(sinceStart_.seconds() / 20, 1.0, 60.0)) return true;
    sinceAsked_ = {};
    ChildProcess queue({"squeue", "--noheader", "--me", "--name=" + name_, "--format=<%F>"}, true);
    const bool isListed = queue.readAll().find("<" + jobIds_[group.name] + ">") != std::string::npos;
    return !queue.finish() || isListed;
  }

  void cancel() override {
    ChildProcess child({"scancel", "--name=" + name_, fmt::format("--user={}", getuid())}, true);
    static_cast<void>(child.readAll());
  }

 private:
  [[nodiscard]] std::vector<std::string> resourcesFor(const TaskGroup& group) const {
    const ClusterOptions& given = request_.cluster;
    std::vector<std::string> words;
    for (const auto& [flag, value] : {std::pair{"--partition=", given.partition},
                                      {"--account=", given.account},
                                      {"--gpus=", group.usesGpu() ? given.gpus : ""},
                                      {"--time=", given.time}}) {
      if (!value.empty()) words.push_back(flag + value);
    }
    if (given.threads > 0) words.push_back(fmt::format("--cpus-per-task={}", given.threads));
    if (request_.maxMemory > 0) words.push_back(fmt::format("--mem={}M", ((request_.maxMemory - 1) >> 20U) + 1));
    return words;
  }

  const RunRequest& request_;
  std::string name_;
  size_t mostShares_;
  std::map<std::string, std::string> jobIds_;
  Stopwatch sinceStart_, sinceAsked_;
};

}  // namespace

std::unique_ptr<Engine> slurmEngine(const RunRequest& request) { return std::make_unique<Slurm>(request); }

}  // namespace resurface
