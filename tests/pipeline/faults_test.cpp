// Kills, full disks, rival runs and too little memory.
#include <fmt/core.h>

#include <regex>

#include "pipeline/memory_budget.h"
#include "pipeline/output_folder.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Faults : public Run {
 protected:
  // The program, after some words of the shell.
  CommandResult runAfter(const std::string& words, const std::vector<std::string>& more = {}) {
    std::vector<std::string> command{"bash",
                                     "-c",
                                     words + R"( "$@")",
                                     "_",
                                     programPath(),
                                     "run",
                                     request_.data.input,
                                     "-o",
                                     request_.data.output,
                                     "--set",
                                     "features.count=1500",
                                     "--set",
                                     "features.max_size=600"};
    command.insert(command.end(), more.begin(), more.end());
    return runCommand(command);
  }
};

TEST_F(Faults, KilledAnywhereItEndsWithTheSameBytes) {
  const Stopwatch stopwatch;
  ASSERT_EQ(runAfter("").status, 0);
  const double seconds = stopwatch.seconds();
  const std::string whole = products();
  for (uint32_t seed = 0; seed < 20; ++seed) {
    request_.data.output = scratch_ / fmt::format("killed{}", seed);
    runAfter(fmt::format("timeout -s {} {:.3f}", seed % 5 == 0 ? "INT" : "KILL",
                         seconds * (seed + Random(seed).uniform(0.1, 1)) / 20));
    go();
    ASSERT_TRUE(products() == whole) << seed;
    fs::remove_all(request_.data.output);
  }
}

TEST_F(Faults, TheDepthStageResumesByPhoto) {
  request_.device = Device::Cpu;
  go();
  const std::string whole = products();
  request_.data.output = scratch_ / "stopped";
  const Path obstacle = request_.data.output / "stages/depth/parts/2-3.partial";
  request_.until = "sparse";
  go();
  request_.until = "";
  fs::create_directories(obstacle / "in the way");
  errorOf(Error::Kind::BadInput, [&] { go(); });
  fs::remove_all(obstacle);
  EXPECT_EQ(go().stages[4].notes.figure("maps_resumed"), 2 * 5 + 3);
  EXPECT_TRUE(products() == whole);
  EXPECT_FALSE(fs::exists(request_.data.output / "stages/depth/parts"));
}

TEST_F(Faults, AFullDiskLeavesTheEarlierResult) {
  go();
  const std::string earlier = products() + readFile(scratch_ / "out/report.json");
  const CommandResult result = runAfter("ulimit -f 1500;", {"--ignore-calibration"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.output, HasSubstr("Free some disk space"));
  EXPECT_TRUE(products() + readFile(scratch_ / "out/report.json") == earlier);
  go();
  EXPECT_TRUE(earlier.starts_with(products()));
}

TEST_F(Faults, ADamagedStageIsNoticedThoughNothingElseChanged) {
  go();
  fs::resize_file(scratch_ / "out/stages/match/result", 100);
  fs::remove(scratch_ / "out/stages/vote/result");
  EXPECT_EQ(computed(), "--m---v--");
}

TEST_F(Faults, AFolderInUseOrOfSomeoneElseIsRefused) {
  {
    const OutputFolder rival(scratch_ / "out");
    EXPECT_THAT(runAfter("").output, HasSubstr("in use by another run"));
  }
  writeFile((request_.data.output = scratch_ / "documents") / "thesis.tex", "");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("thesis.tex was not made by resurface"));
  EXPECT_FALSE(fs::exists(scratch_ / "documents/stages"));
}

TEST_F(Faults, TooLittleMemoryIsRefusedWithASettingThatFits) {
  const CommandResult refusal = runAfter("", {"--device", "cpu", "--max-memory", "153000K"});
  EXPECT_EQ(refusal.status, 3);
  EXPECT_THAT(refusal.output, testing::Not(HasSubstr("features ")));
  std::smatch setting;
  ASSERT_TRUE(std::regex_search(refusal.output, setting, std::regex("--set (depth.max_size=[0-9]+)")))
      << refusal.output;
  EXPECT_EQ(runAfter("", {"--device", "cpu", "--max-memory", "153000K", "--set", setting[1]}).status, 0);
  EXPECT_THAT(runAfter("", {"--max-memory", "100M", "--redo", "ingest"}).output, HasSubstr("the photos alone need"));
}

TEST_F(Faults, ASmallGpuIsRefusedOrLeftOut) {
  if (gpu::whyCudaIsUnavailable()) GTEST_SKIP() << "no GPU";
  EXPECT_THAT(runAfter("", {"--device", "cuda", "--max-gpu-memory", "8M"}).output, HasSubstr("of GPU memory"));
  EXPECT_THAT(runAfter("", {"--max-gpu-memory", "8M"}).output,
              AllOf(HasSubstr("the GPU is not used"), HasSubstr("Done")));
}

TEST(AvailableMemory, IsTheLeastOfTheSystemsAndEveryControlGroupAbove) {
  const Scratch root;
  writeFile(root / "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 4000 kB\nSwapFree: 1000 kB\n");
  EXPECT_EQ(availableHostBytes(root / ""), 5000 * 1024);
  writeFile(root / "proc/self/cgroup", "0::/pod/job\n");
  writeFile(root / "sys/fs/cgroup/pod/job/memory.max", "max\n");
  writeFile(root / "sys/fs/cgroup/pod/memory.max", "3000000\n");
  EXPECT_EQ(availableHostBytes(root / ""), 3e6);
  writeFile(root / "proc/self/cgroup", "5:cpu:/docker/1\n4:memory:/docker/1\n");
  writeFile(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
  EXPECT_EQ(availableHostBytes(root / ""), 2e6);
}

}  // namespace
}  // namespace resurface
