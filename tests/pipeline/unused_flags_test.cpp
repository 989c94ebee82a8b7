// A flag takes effect, is refused, or gets a warning.
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class UnusedFlags : public Run {
 protected:
  CommandResult runWith(std::vector<std::string> flags, const std::string& until = "sparse") {
    flags.insert(flags.begin(), {"run", scratch_ / "in", "-o", scratch_ / "out", "--until", until});
    return runProgram(flags);
  }
};

TEST_F(UnusedFlags, ThoseThatCannotApplyAreRefused) {
  EXPECT_THAT(runWith({"--tasks", "2"}).output, HasSubstr("needs --cluster"));
  EXPECT_THAT(runWith({"--cluster", "local", "--gpus", "2"}).output, HasSubstr("need --cluster slurm"));
  EXPECT_THAT(runWith({"--set", "sparse.bar_marks=a.jpg:1,1,2,2"}).output, HasSubstr("no length"));
  const CommandResult tensor = runProgram({"tool", "structure-tensor", scratch_ / "in/visualize/00000000.jpg",
                                           scratch_ / "t", "--format", "pfm", "--gain", "2"});
  EXPECT_THAT(tensor.output, HasSubstr("PFM keeps the values"));
  writeFile(scratch_ / "named.txt", "x y a b\n0 0 1 0\n1 0 1 0\n2 0 1 0\n");
  EXPECT_THAT(runProgram({"tool", "vote", scratch_ / "named.txt", scratch_ / "v.txt", "--normals"}).output,
              HasSubstr("names its columns"));
}

TEST_F(UnusedFlags, ThoseThatTheInputOverrulesAreNamed) {
  EXPECT_THAT(runWith({"--lens", "fisheye"}, "ingest").output, HasSubstr("warning: --lens is not used"));
}

TEST_F(UnusedFlags, ASceneOverridesTheObjectOfAConfigFile) {
  runWith({"--subject", "object"}, "ingest");
  fs::copy(scratch_ / "out/options.toml", scratch_ / "object.toml");
  runWith({"--config", scratch_ / "object.toml", "--subject", "scene"}, "ingest");
  EXPECT_THAT(readFile(scratch_ / "out/options.toml"),
              AllOf(HasSubstr("subject = \"scene\""), HasSubstr("watertight = false")));
}

}  // namespace
}  // namespace resurface
