// Input past the limits of docs/formats.md gets a refusal, under a cap on memory and CPU time.
#include <fmt/core.h>

#include "datasets/io/limits.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

class InputLimits : public Run {
 protected:
  InputLimits() {
    request_.until = "sparse";
    go();
  }

  // 1 GB of data and a minute of CPU time are far more than a refusal takes, and far less than such input would.
  static CommandResult capped(const std::vector<std::string>& arguments) {
    std::vector<std::string> words{"bash", "-c", "ulimit -d 1000000 -t 60 && exec \"$@\"", "_", programPath()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return runCommand(words);
  }

  CommandResult cappedRun(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(),
                 {"run", scratch_ / "in", "-o", out_, "--until", "ingest", "--threads", "2", "--device", "cpu"});
    return capped(flags);
  }

  CommandResult cappedExport() { return capped({"export", out_, scratch_ / "cameras", "--format", "colmap"}); }

  static void expectRefusal(const CommandResult& result, const std::string& file, const std::string& cause = "limit") {
    EXPECT_EQ(result.status, 2) << result.output.substr(0, 500);
    EXPECT_THAT(result.output.substr(0, 2000), AllOf(HasSubstr(file), HasSubstr(cause)));
  }

  // It takes no room on the disk.
  static void writeHugeFile(const Path& path) {
    writeFile(path, "");
    fs::resize_file(path, size_t{100} << 30U);
  }

  Path out_ = scratch_ / "out";
};

TEST_F(InputLimits, DeepNestingIsRefused) {
  const Path config = scratch_ / "deep.toml";
  writeFile(config, "[mesh]\n" + repeated("a.", 100000) + "a = 1\n");
  expectRefusal(cappedRun({"--config", config}), "deep.toml");
  writeFile(config, "[mesh]\n" + repeated("a.", limits::kConfigDots - 1) + "a = 1\n");
  expectRefusal(cappedRun({"--config", config}), "deep.toml", "do not nest");
  expectRefusal(cappedRun({"--crs", repeated("{\"a\":", 5000)}), "coordinate system");

  const std::string deep = R"({"format": 1, "a": )" + repeated("[", 300000) + repeated("]", 300000) + "}";
  writeFile(out_ / "edits.json", deep);
  expectRefusal(cappedRun(), "edits.json");
  fs::remove(out_ / "edits.json");
  writeFile(out_ / "scale.json", deep);
  expectRefusal(cappedExport(), "scale.json", "damaged");
  writeFile(out_ / "report.json", deep);
  expectRefusal(cappedExport(), "report.json");
}

TEST_F(InputLimits, HugeFilesAreRefusedUnread) {
  writeHugeFile(scratch_ / "huge");
  expectRefusal(cappedRun({"--config", scratch_ / "huge"}), "huge");
  expectRefusal(cappedRun({"--control", scratch_ / "huge"}), "huge");
  for (const char* name : {"edits.json", "scale.json", "report.json"}) {
    writeHugeFile(out_ / name);
    expectRefusal(cappedExport(), name);
    fs::remove(out_ / name);
  }
  // One such photo or camera costs only itself.
  writeHugeFile(scratch_ / "in/visualize/00000001.jpg");
  writeHugeFile(scratch_ / "in/txt/00000002.txt");
  const CommandResult result = cappedRun();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.output, AllOf(HasSubstr("00000001.jpg is larger than the limit"),
                                   HasSubstr("00000002.txt is larger than the limit")));
}

TEST_F(InputLimits, TooManyPointsOrBarsAreRefused) {
  std::string points = "local\n";
  for (size_t i = 0; i < limits::kControlPoints; ++i) points += fmt::format("p{0} {0} 0 0\n", i);
  writeFile(scratch_ / "points.txt", points);
  EXPECT_EQ(cappedRun({"--control", scratch_ / "points.txt"}).status, 0);
  writeFile(scratch_ / "points.txt", points + "last 1 2 3\n");
  expectRefusal(cappedRun({"--control", scratch_ / "points.txt"}), "points.txt");

  nlohmann::json edits{{"format", 1}};
  for (size_t i = 0; i <= limits::kScaleBars; ++i)
    edits["bars"][std::to_string(i)] = {{"ends", {"a", "b"}}, {"metres", 1}};
  writeFile(out_ / "edits.json", edits.dump());
  expectRefusal(cappedRun({"--control", "none"}), "edits.json");
}

}  // namespace
}  // namespace resurface
