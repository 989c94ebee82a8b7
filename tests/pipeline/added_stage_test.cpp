// A stage that is no part of the product, to show that one file and one line add it everywhere.
#include <nlohmann/json.hpp>

#include "datasets/render/scene.h"
#include "pipeline/api/run.h"
#include "pipeline/stages/pipeline_stage.h"
#include "tests/support.h"

namespace resurface {
namespace {

struct CountOptions {
  int times = 1;
  int gigabytes = 0;

  void fields(OptionVisitor& field) {
    field("times", times, 1, 9, "a factor on the count");
    field("gigabytes", gigabytes, 0, 1000000, "the memory that it claims to need");
  }
};

class CountStage : public PipelineStage<size_t> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = "count",
        .inputs = {stage::kIngest},
        .options = optionsOf<CountOptions>(),
        .memory = [](const SetSize& /*set*/, const Config& config,
                     Device /*device*/) { return StageMemory{1e9 * config.of<CountOptions>().gigabytes}; },
        .products = {"count", "count.txt", {"count.txt"}},
    };
  }

 private:
  size_t run(StageNotes& notes, const Progress& /*progress*/) override {
    notes.add("counted", photos().size());
    return photos().size() * options<CountOptions>().times;
  }

  ProductWriter productWriter(const Held<size_t>& count) override {
    return [count](const Path& folder) { writeFile(folder / "count.txt", std::to_string(*count)); };
  }
};

class AddedStage : public testing::Test {
 protected:
  AddedStage() {
    scene::writeSet(scratch_ / "set", scene::orbit(3, 128));
    request_.data = {scratch_ / "set", scratch_ / "out"};
    request_.device = Device::Cpu;
    request_.until = stage::kFeatures;
    StageList& stages = request_.config.stages;
    stages.insert(stages.begin() + 1, describe<CountStage>());
  }

  Scratch scratch_;
  RunRequest request_;
  std::string shown_;
  Console console_{Context({.onMessage = [this](std::string_view line) { shown_ += line; }})};
};

TEST_F(AddedStage, RunsAndIsReportedAndCachedByItsOptions) {
  EXPECT_FALSE(run(request_, console_).stage("count")->cached);
  EXPECT_EQ(readFile(scratch_ / "out/count.txt"), "3");
  EXPECT_THAT(shown_, HasSubstr((scratch_ / "out/count.txt").string()));
  EXPECT_EQ(nlohmann::json::parse(readFile(scratch_ / "out/report.json"))["stages"][1]["counted"], 3);
  EXPECT_TRUE(run(request_, console_).stage("count")->cached);

  request_.config.set("count.times=4");
  const RunReport report = run(request_, console_);
  EXPECT_EQ(readFile(scratch_ / "out/count.txt"), "12");
  EXPECT_THAT(readFile(scratch_ / "out/options.toml"), HasSubstr("[count]\ntimes = 4"));
  EXPECT_TRUE(report.stage(stage::kFeatures)->cached);  // it does not read the count
}

TEST_F(AddedStage, IsATaskAndAPartOfTheMemoryPlan) {
  EXPECT_THAT(listTasks(request_, console_), HasSubstr("\"count-0\""));
  request_.config.set("count.gigabytes=1000000");
  EXPECT_THAT(errorOf(Error::Kind::OutOfResource, [&] { run(request_, console_); }), HasSubstr("the run needs"));
}

TEST_F(AddedStage, MustFollowItsInputsAndReadsNoOthers) {
  request_.config.stages[1].inputs = {stage::kFeatures};
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { run(request_, console_); }), HasSubstr("before one of its inputs"));
  request_.config.stages[1].inputs = {};
  EXPECT_THROW(run(request_, console_), std::logic_error);
}

}  // namespace
}  // namespace resurface
