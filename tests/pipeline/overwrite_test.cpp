// No command harms a file that is not its own.
#include <fmt/core.h>

#include <map>

#include "datasets/io/file_digest.h"
#include "datasets/io/manifest.h"
#include "datasets/photos/photo_file.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Overwrite : public Run {
 protected:
  // The program, working in the scratch folder.
  CommandResult program(std::vector<std::string> words) {
    words.insert(words.begin(), {"env", "-C", scratch_ / "", programPath()});
    return runCommand(words);
  }

  void succeeds(const std::vector<std::string>& words) {
    const CommandResult result = program(words);
    EXPECT_EQ(result.status, 0) << result.output;
  }

  Manifest contents(const Path& folder = "") {
    Manifest files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch_ / folder))
      files[entry.path().lexically_relative(scratch_ / folder)] = entry.is_directory() ? 0 : digestOfFile(entry);
    return files;
  }

  // What it says, as it fails and changes nothing.
  std::string refusal(const std::vector<std::string>& words) {
    const Manifest before = contents();
    const CommandResult result = program(words);
    EXPECT_EQ(result.status, 2) << result.output;
    EXPECT_TRUE(contents() == before) << testing::PrintToString(words);
    return result.output;
  }

  void copyPhoto(int photo, const Path& to) {
    writeFile(scratch_ / to, readFile(scratch_ / fmt::format("in/visualize/{:08}.jpg", photo)));
  }
};

TEST_F(Overwrite, CompanionsReplaceOnlyTheirOwnEarlierSelves) {
  go();
  copyPhoto(0, "ph2/statue_0.jpg");
  EXPECT_THAT(refusal({"export", "out", "ph2/statue.obj"}), HasSubstr("statue_0.jpg must stay"));
  for (const auto& [output, companion] :
       {std::pair{"model.obj", "model.mtl"}, {"b.out", "b.out.list.txt"}, {"t.json", "t-points.ply"}}) {
    writeFile(scratch_ / companion, "the user's");
    EXPECT_THAT(refusal({"export", "out", output}), HasSubstr(companion + std::string(" must stay")));
    fs::remove(scratch_ / companion);
    writeFile(scratch_ / output, "named, and so given up");
    succeeds({"export", "out", output});
    succeeds({"export", "out", output, "--scale", "00000000.jpg", "00000001.jpg", "2"});
  }
  writeFile(scratch_ / "model_0.jpg", "retouched");
  EXPECT_THAT(refusal({"export", "out", "model.obj"}), HasSubstr("was changed since"));
}

TEST_F(Overwrite, SimilarNamesShareNoCompanion) {
  go();
  const std::array names{"дом.json", "кот.json", "my model.obj", "my_model.obj", "my#model.obj"};
  size_t apart = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    succeeds({"export", "out", fmt::format("together/{}", names.at(i))});
    succeeds({"export", "out", fmt::format("{}/{}", i, names.at(i))});
    apart += contents(std::to_string(i)).size();
  }
  EXPECT_EQ(contents("together").size(), apart);
}

TEST_F(Overwrite, ARunsFilesItsPhotosAndGivenCamerasStayThoughNamed) {
  request_.until = "vote";
  go();
  fs::create_directory_symlink("out/sparse", scratch_ / "link");
  for (const char* name : {"out/sparse/images.txt", "out/sparse/new.txt", "out/stages/fuse/result", "out/report.html",
                           "out/options.toml", "link/cameras.txt", "in/txt/00000001.txt", "in/visualize/00000001.jpg"})
    EXPECT_THAT(refusal({"export", "out", name, "--format", "xyz"}), HasSubstr("must stay")) << name;
  EXPECT_THAT(refusal({"export", "out", "out/stages/new", "--what", "cameras"}), HasSubstr("belongs to the run"));
  writeFile(scratch_ / "theirs/bundle.out", "# Bundle file v0.3\n0 0\n");
  EXPECT_THAT(refusal({"export", "out", "theirs/bundle.out"}), HasSubstr("gives a set its cameras"));
  for (const auto& [name, text] : {std::pair{"nerf/transforms.json", R"({"fl_x": 500, "frames": []})"},
                                   {"scan/frame_00000.json", R"({"cameraPoseARFrame": []})"}}) {
    writeFile(scratch_ / name, text);
    EXPECT_THAT(refusal({"export", "out", name, "--format", "xyz"}), HasSubstr("gives a set its cameras")) << name;
  }
  succeeds({"export", "out", "out/beside.xyz"});
}

TEST_F(Overwrite, AnEmptyNameIsNotTheWorkingFolder) {
  writeFile(scratch_ / "report.html", "the user's");
  writeFile(scratch_ / "sparse/cameras.txt", "the user's");
  const std::string photo = "in/visualize/00000000.jpg";
  for (const std::vector<std::string>& words : {std::vector<std::string>{"run", "in", "-o", ""},
                                                {"render", ""},
                                                {"export", "out", "", "--what", "cameras"},
                                                {"tool", "surf", photo, ""},
                                                {"tool", "structure-tensor", photo, ""}})
    EXPECT_THAT(refusal(words), HasSubstr("is empty"));
}

TEST_F(Overwrite, ToolsWriteNoTextOverAPhoto) {
  copyPhoto(0, "a.jpg");
  copyPhoto(1, "b.jpg");
  copyPhoto(2, "t-m12.png");
  writeFile(scratch_ / "p.txt", "0 0\n1 1\n");
  for (const std::vector<std::string>& words : {std::vector<std::string>{"tool", "sift", "a.jpg", "b.jpg"},
                                                {"tool", "match", "a.jpg", "b.jpg", "b.jpg"},
                                                {"tool", "harris", "a.jpg", "c.png", "--corners", "a.jpg"},
                                                {"tool", "vote", "p.txt", "q.txt", "--curves", "b.jpg"},
                                                {"tool", "structure-tensor", "a.jpg", "t"}})
    EXPECT_THAT(refusal(words), HasSubstr("must stay"));
  copyPhoto(0, "frames/0.jpg");
  copyPhoto(1, "drawn/0.png");
  EXPECT_THAT(refusal({"tool", "segment", "frames", "drawn", "--box", "50", "50", "200", "200"}),
              HasSubstr("0.png must stay"));
  succeeds({"tool", "blur", "a.jpg", "b.jpg"});
  for (const char* sigma : {"1", "2"}) succeeds({"tool", "structure-tensor", "a.jpg", "u", "--sigma", sigma});
}

TEST_F(Overwrite, ASecondExportIntoAFolderLeavesNothingOfTheFirst) {
  request_.until = "sparse";
  go();
  succeeds({"export", "out", "twice", "--format", "colmap-binary", "--undistort"});
  fs::remove(scratch_ / "in/visualize/00000004.jpg");
  go();
  for (const char* folder : {"twice", "once"}) succeeds({"export", "out", folder, "--format", "colmap", "--undistort"});
  EXPECT_TRUE(contents("twice") == contents("once"));
  writeFile(scratch_ / "twice/sparse/cameras.bin", "another program's");
  EXPECT_THAT(program({"export", "out", "twice", "--format", "pmvs"}).output, HasSubstr("such as sparse/cameras.bin"));
  EXPECT_EQ(readFile(scratch_ / "twice/sparse/cameras.bin"), "another program's");
}

TEST_F(Overwrite, AFolderExportedBeforeThereWereManifestsTakesAnotherExport) {
  request_.until = "sparse";
  go();
  succeeds({"export", "out", "old", "--format", "colmap"});
  fs::remove(manifestPath(scratch_ / "old"));
  succeeds({"export", "out", "old", "--format", "colmap", "--scale", "00000000.jpg", "00000001.jpg", "2"});
}

TEST(Manifest, HoldsAnyNameAndNoneOutsideItsFolder) {
  const Scratch scratch;
  const Manifest files{{"a b/\xFF%41\n.jpg", 1}, {"дом", UINT64_MAX}};
  writeManifest(scratch / "m", files);
  EXPECT_EQ(readManifest(scratch / "m"), files);
  writeFile(scratch / "m", R"({"format": 1, "files": {"file://../../etc/x": "2"}})");
  EXPECT_EQ(readManifest(scratch / "m"), (Manifest{{"etc/x", 2}}));
  for (const char* text :
       {"", "[]", R"({"format": 2, "files": {"file:///a": "1"}})", R"({"format": 1, "files": {"": 3}})"}) {
    writeFile(scratch / "m", text);
    EXPECT_TRUE(readManifest(scratch / "m").empty()) << text;
  }
}

}  // namespace
}  // namespace resurface
