// Kills, full disks, rival runs and too little memory.
#include <fmt/core.h>

#include <regex>

#include "pipeline/base/control_groups.h"
#include "pipeline/run/memory_budget.h"
#include "pipeline/store/output_folder.h"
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
  request_.until = "sparse";
  go();
  request_.until = "";
  const Path obstacle = partsOf("depth", scratch_ / "out").lexically_relative(scratch_ / "out") / "refine.3";
  fs::create_directories(request_.data.output / obstacle / "in the way");
  errorOf(Error::Kind::BadInput, [&] { go(); });
  fs::remove_all(request_.data.output / obstacle);
  // The three steps before it are whole, for five photos each.
  EXPECT_THAT(go().stages[5].notes.figure("parts_reused"), AllOf(testing::Gt(3 * 5), testing::Lt(4 * 5)));
  EXPECT_TRUE(products() == whole);
  EXPECT_EQ(std::distance(fs::directory_iterator(partsOf("depth", request_.data.output)), {}), 1 + 5);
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
  EXPECT_EQ(computed(), "--m----v--");
  const std::string whole = products();
  fs::resize_file(partsOf("depth", scratch_ / "out") / "map.2", 1000);
  fs::remove(partsOf("mesh", scratch_ / "out") / "piece.0");
  EXPECT_EQ(computed(), "-----d--m-");
  EXPECT_TRUE(products() == whole);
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
  std::vector<std::string> flags{"--device", "cpu", "--max-memory", "161M", "--until", "mesh"};
  const CommandResult refusal = runAfter("", flags);
  EXPECT_EQ(refusal.status, 3);
  EXPECT_THAT(refusal.output, testing::Not(HasSubstr("features ")));
  const std::regex setting("--set ([a-z_.]+=[0-9]+)");
  for (std::sregex_iterator at(refusal.output.begin(), refusal.output.end(), setting), end; at != end; ++at)
    flags.insert(flags.end(), {"--set", (*at)[1]});
  EXPECT_EQ(runAfter("", flags).status, 0) << refusal.output;
  EXPECT_THAT(runAfter("", {"--max-memory", "100M", "--redo", "ingest"}).output, HasSubstr("fewer or smaller photos"));
}

TEST_F(Faults, LittleMemoryGivesTheSameBytes) {
  const std::vector<std::string> tiles{"--set", "fuse.tile_points=20000", "--set", "texture.faces=9000"};
  ASSERT_EQ(runAfter("", tiles).status, 0);
  const std::string roomy = products();
  request_.data.output = scratch_ / "tight";
  std::vector<std::string> flags{"--device", "cpu", "--max-memory", "163M"};
  flags.insert(flags.end(), tiles.begin(), tiles.end());
  ASSERT_EQ(runAfter("", flags).status, 0);
  EXPECT_TRUE(products() == roomy);
}

TEST_F(Faults, ASmallGpuIsRefusedOrLeftOut) {
  if (gpu::whyCudaIsUnavailable()) GTEST_SKIP() << "no GPU";
  EXPECT_THAT(runAfter("", {"--device", "cuda", "--max-gpu-memory", "8M"}).output, HasSubstr("of GPU memory"));
  EXPECT_THAT(runAfter("", {"--max-gpu-memory", "8M"}).output,
              AllOf(HasSubstr("the GPU is not used"), HasSubstr("Done")));
}

TEST(DepthMemory, GrowsByAMapAndAnImageForEachSource) {
  const auto needWith = [](int sources) {
    Config config;
    config.depth.sources = sources;
    const StageType& depth = config.stages.at(positionIn(config.stages, "depth"));
    return depth.memory({{{1000, 1000}}}, config, Device::Cpu).onDevice;
  };
  EXPECT_GE(needWith(12) - needWith(2), 10 * 1e6 * (sizeof(DepthPixel) + sizeof(uint16_t)));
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

TEST(CpuQuota, IsTheLeastOfEveryControlGroupAbove) {
  const Scratch root;
  writeFile(root / "proc/self/cgroup", "0::/pod/job\n");
  writeFile(root / "sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpuQuotaInCores(root / ""), INFINITY);
  writeFile(root / "sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpuQuotaInCores(root / ""), 2.5);
  writeFile(root / "proc/self/cgroup", "6:cpuset:/\n5:cpu,cpuacct:/docker/1\n");
  for (const auto& [group, quota] : {std::pair{"docker/1", "-1\n"}, {"", "200000\n"}}) {
    writeFile(root / "sys/fs/cgroup/cpu" / group / "cpu.cfs_quota_us", quota);
    writeFile(root / "sys/fs/cgroup/cpu" / group / "cpu.cfs_period_us", "50000\n");
  }
  EXPECT_EQ(cpuQuotaInCores(root / ""), 4);
}

}  // namespace
}  // namespace resurface
