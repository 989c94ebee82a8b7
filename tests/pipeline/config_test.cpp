#include "pipeline/stages/config.h"

#include "tests/support.h"

namespace resurface {
namespace {

TEST(Config, TakesBackEveryValueThatItLists) {
  Config changed;
  changed.features.kind = "sift";
  changed.align.alignPatches = false;
  changed.depth.sources = 5;
  changed.mesh.cell = 2.1;
  Config copy;
  for (const std::string& stage : namesOf(standardStages())) {
    for (const OptionText& option : listOptions(changed, stage)) copy.set(option.name + "=" + option.value);
  }
  EXPECT_EQ(copy.features.kind, "sift");
  EXPECT_FALSE(copy.align.alignPatches);
  EXPECT_EQ(copy.depth.sources, 5);
  EXPECT_EQ(copy.mesh.cell, 2.1);
}

TEST(Config, SaysWhatIsWrongWithASetting) {
  const auto problemWith = [](const char* assignment) {
    return errorOf(Error::Kind::BadInput, [&] { Config().set(assignment); });
  };
  EXPECT_THAT(problemWith("mesh.cell"), HasSubstr("STAGE.OPTION=VALUE"));
  EXPECT_THAT(problemWith("mesh.size=2"), HasSubstr("no such option"));
  EXPECT_THAT(problemWith("mesh.cell=nan"), HasSubstr("from 1 to 32"));
  EXPECT_THAT(problemWith("depth.sources=2.5"), HasSubstr("whole number"));
  EXPECT_THAT(problemWith("features.kind=orb"), HasSubstr("sift"));
}

TEST(Config, LoadsTomlAndNamesABadLine) {
  const Scratch scratch;
  Config config;
  writeFile(scratch / "a.toml",
            "\xEF\xBB\xBF[mesh]\r\ncell = 3\r\nsmoothness = 0.1\r\n[features]\r\nkind = 'sift'\r\n[sparse]\r\nrematch "
            "= false\r\n");
  config.load(scratch / "a.toml");
  EXPECT_EQ(std::tuple(config.mesh.cell, config.mesh.smoothness, config.features.kind, config.align.rematch),
            std::tuple(3, 0.1, "sift", false));
  for (const char* text : {"[mesh]\ncell = 100", "[mesh]\ncell = = 2", "\ncell = 2"}) {
    writeFile(scratch / "a.toml", text);
    EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { config.load(scratch / "a.toml"); }), HasSubstr("a.toml, line 2"));
  }
}

}  // namespace
}  // namespace resurface
