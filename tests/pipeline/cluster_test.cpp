// Tasks, and the engines that start them.
#include "pipeline/cluster/cluster.h"

#include <fmt/core.h>

#include <future>

#include "datasets/photos/photo_file.h"
#include "gpu/base/digest.h"
#include "pipeline/store/archive.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

constexpr int kNoSlurmHere = 77;

class Cluster : public Run {
 protected:
  Cluster() {
    request_.data.input = scratch_ / "nine";
    scene::writeSet(request_.data.input, scene::orbit(9, 260));
    request_.config.fuse.tilePoints = 20000;
    request_.config.depth.maxSize = 260;
    request_.config.texture.faces = 9000;
    request_.cluster.program = programPath();
    writeFile(scratch_ / "options.toml", request_.config.toToml());
  }

  // The bytes of a plain run. The next goes to a folder whose name a shell or Slurm might misread.
  std::string plainProducts() {
    go();
    std::string bytes = products();
    request_.data.output = scratch_ / "shared $(x) 'a' %j";
    return bytes;
  }

  // A script, for which "$@" starts the run.
  CommandResult withSlurm(const std::string& script, const std::string& settings = "") {
    return runCommand({"env", "SLURM_SETTINGS=" + settings, Path(RESURFACE_SOURCE_DIR) / "tools/local-slurm", "bash",
                       "-c", script, "_", programPath(), "run", request_.data.input, "-o", request_.data.output,
                       "--config", scratch_ / "options.toml", "--cluster", "slurm"});
  }

  nlohmann::json tasks() {
    Console silent(nullptr);
    return nlohmann::json::parse(listTasks(request_, silent))["tasks"];
  }
};

TEST_F(Cluster, ListedTasksGiveTheSameBytesThoughRepeated) {
  request_.data.ignoreCalibration = true;
  const std::string plain = plainProducts();
  const nlohmann::json all = tasks();
  std::vector<std::string> done;
  for (const nlohmann::json& task : all) {
    EXPECT_THAT(done, testing::IsSupersetOf(task["after"].get<std::vector<std::string>>()));
    if (task["name"] == "depth.refine-1") {
      EXPECT_EQ(tasks().size(), all.size() - done.size());
    }
    // Two copies at once of each task that finishes a stage, and of a third of the others.
    const std::string name = task["name"];
    const bool isRepeated = name != "publish" && (done.size() % 3 == 0 || name.find('.') == std::string::npos);
    std::vector<std::future<CommandResult>> copies(isRepeated ? 2 : 1);
    for (auto& copy : copies) copy = std::async(std::launch::async, [&] { return runCommand(task["command"]); });
    for (auto& copy : copies) {
      const CommandResult result = copy.get();
      ASSERT_EQ(result.status, 0) << result.output;
    }
    done.push_back(name);
  }
  EXPECT_TRUE(products() == plain);
  // The tasks that finish the stages found every step done: the list lacks none.
  const std::vector<int> items{0, 9, 2, 0, 0, 9 * 9, 3 * 9 + 1};
  for (size_t stage = 0; stage < items.size(); ++stage)
    EXPECT_EQ(report()["stages"][stage].value("parts_reused", 0), items[stage]) << stage;
  EXPECT_EQ(report()["stages"][8]["parts_reused"], report()["stages"][8]["tiles"]);
  EXPECT_EQ(tasks().size(), 1U);
}

TEST_F(Cluster, ATaskOutOfTurnSaysWhatItWaitsFor) {
  EXPECT_THAT(runProgram({"task", scratch_ / "out", "sparse"}).output, HasSubstr("--list-tasks"));
  tasks();
  EXPECT_THAT(runProgram({"task", scratch_ / "out", "sparse"}).output, HasSubstr("the ingest stage is not done"));
  EXPECT_THAT(runProgram({"task", scratch_ / "out", "sparse.none"}).output, HasSubstr("there is no task"));
}

TEST_F(Cluster, LocalProcessesGiveTheSameBytes) {
  const std::string plain = plainProducts();
  request_.cluster.kind = ClusterOptions::Kind::Local;
  request_.cluster.maxTasks = 2;
  EXPECT_EQ(computed(), "ifmasdfvmt");
  EXPECT_TRUE(products() == plain);
  request_.redo = "mesh";
  EXPECT_EQ(computed(), "--------mt");
  EXPECT_TRUE(products() == plain);
}

TEST_F(Cluster, TakesControlPointsEditsAndGroupsAsOneProcessDoes) {
  const std::vector<Camera> cameras = scene::orbit(9, 260);
  fs::create_directory(request_.data.input = scratch_ / "two scenes");
  for (uint32_t i = 0; i < 9; ++i)
    writePhoto(request_.data.input / fmt::format("{}.jpg", i), scene::render(cameras[i], i < 6 ? 0 : 1));
  std::string list = "local\n";
  for (const Vec3d& place : {Vec3d{-0.8, -0.6, 0}, {0.8, -0.6, 0}, {0, 0.8, 0}}) {
    for (const int photo : {0, 4}) {
      const Vec2d pixel = cameras[photo].project(place).value();
      list += fmt::format("{} {} {} {} {} {}.jpg\n", place.x, place.y, place.z, pixel.x, pixel.y, photo);
    }
  }
  writeFile(request_.config.project.control = scratch_ / "points.txt", list);
  request_.config.depth.maxSize = 100;
  const auto productsIn = [&](const char* folder) {
    request_.data.output = scratch_ / folder;
    writeFile(request_.data.output / "stages/lock", "");
    writeFile(request_.data.output / "edits.json", R"({"format": 1, "left_out": {"2.jpg": true}})");
    go();
    return products() + readFile(request_.data.output / "groups/2/model.glb");
  };
  const std::string plain = productsIn("plain");
  request_.cluster.kind = ClusterOptions::Kind::Local;
  EXPECT_TRUE(productsIn("shared") == plain);
  EXPECT_EQ(report()["frame"]["origin_from"], "control_points");
  EXPECT_EQ(report()["photos"]["registered"], 5);
}

// Release 4b49000 wrote the input and nine keys, and had no task for the alignment.
TEST_F(Cluster, AnEarlierReleasesTasksStillGiveTheSameBytes) {
  request_.config.depth.maxSize = 100;
  const std::string plain = plainProducts();
  const nlohmann::json all = tasks();
  OutputFile file(request_.data.output / "stages/cluster/job");
  Archive archive(file);
  uint32_t format = 6;
  uint64_t key = digestOf("job", 0);
  std::string input = request_.data.input;
  std::vector<uint64_t> keys(9, 1);
  archive(format, key, input, keys);
  file.commit();
  for (const nlohmann::json& task : all) {
    if (task["name"] == "align-0") continue;
    const CommandResult result = runCommand(task["command"]);
    ASSERT_EQ(result.status, 0) << result.output;
  }
  EXPECT_TRUE(products() == plain);
}

TEST_F(Cluster, AFailedTaskGivesItsStatusItsLogAndAReport) {
  request_.cluster.kind = ClusterOptions::Kind::Local;
  request_.config.set("match.min_matches=10000");
  EXPECT_THAT(errorOf(Error::Kind::NoReconstruction, [&] { go(); }), HasSubstr("logs/match-0.log"));
  EXPECT_THAT(readFile(scratch_ / "out/stages/cluster/logs/match-0.log"), HasSubstr("no two photos agree"));
  EXPECT_TRUE(report().contains("error"));
}

TEST_F(Cluster, WithoutSlurmItSaysWhatIsMissing) {
  const CommandResult result = runCommand({"env", "PATH=/nowhere", programPath(), "run", request_.data.input, "-o",
                                           scratch_ / "out", "--cluster", "slurm"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.output, HasSubstr("needs Slurm's scontrol"));
}

TEST_F(Cluster, SlurmGivesTheSameBytesThoughATaskIsKilled) {
  const std::string plain = plainProducts();
  const CommandResult result = withSlurm(R"(
    "$@" --partition local --time 5 &
    until pkill -KILL -f "task .* depth[.]refine .*--share 1$" || ! kill -0 $!; do sleep 0.005; done
    wait $!)");
  if (result.status == kNoSlurmHere) GTEST_SKIP() << result.output;
  ASSERT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output, HasSubstr("logs/depth.refine-1.log. It is submitted again"));
  EXPECT_TRUE(fs::exists(request_.data.output / "stages/cluster/logs/depth.refine-1.log"));
  EXPECT_TRUE(products() == plain);
}

TEST_F(Cluster, SlurmsJobsAreCancelledWithTheRunAndOnlyTheRestSubmittedAgain) {
  const CommandResult result = withSlurm(R"(
    set -m
    "$@" --partition none
    "$@" &
    until [[ -e $5/stages/features/record ]] || ! kill -0 $!; do sleep 0.05; done
    kill -INT $!
    wait $!
    echo "status $?, $(squeue --noheader --states=pending,running | wc -l) left"
    "$@" --until match)",
                                         "MaxArraySize=1");
  if (result.status == kNoSlurmHere) GTEST_SKIP() << result.output;
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output, AllOf(HasSubstr("partition specified: none"), HasSubstr("status 130, 0 left"),
                                   testing::ContainsRegex("Submitting [23] tasks")));
}

// Stand-ins before the real programs act out a site's rules.
TEST_F(Cluster, SlurmOfAStrictSiteWithASlowDiskGivesNoTrouble) {
  const auto standIn = [&](const std::string& program, const std::string& script) {
    writeFile(scratch_ / "bin" / program,
              "#!/bin/bash\nPATH=${PATH#*:}\n" + script + "\nexec " + program + " \"${words[@]}\"\n");
    fs::permissions(scratch_ / "bin" / program, fs::perms::owner_all);
  };
  standIn("sbatch", R"sh(
    [[ $* == *--gpus=1* ]] || { echo "sbatch: error: QOSMinGRES" >&2; exit 1; }
    [[ $* != *--array=0,1* && -z $(squeue --noheader) ]] || { echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1; }
    for word; do [[ $word == --gpus=1 ]] || words+=("$word"); done
    if [[ $* == *--comment=ingest* ]]; then
      while [[ $1 != */task.sh ]]; do shift; done
      printf '%q ' "${@:2}" 0 >"$0.task"
      words=("${words[@]:0:${#words[@]}-$#}" --hold --wrap=true)
    fi)sh");
  // That job is held until it has been listed once, and what its task writes shows only seconds after it has ended.
  standIn("squeue", R"sh(
    [[ $* == *--all* ]] || exit 0
    words=("$@")
    if task=$(cat "${0%/*}/sbatch.task" 2>/dev/null) && [[ $* == *--name=* ]]; then
      squeue "$@"
      rm "${0%/*}/sbatch.task"
      scontrol release "$(squeue --noheader --format=%F)"
      (sleep 8; eval "$task") &>/dev/null &
      exit
    fi)sh");
  const CommandResult result = withSlurm(R"(PATH=${5%/*}/bin:$PATH "$@" --gpus 1 --until features)");
  if (result.status == kNoSlurmHere) GTEST_SKIP() << result.output;
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("ingest is pending: JobHeld"), testing::Not(HasSubstr("submitted again"))));
}

}  // namespace
}  // namespace resurface
