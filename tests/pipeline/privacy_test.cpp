// What users pass on must not say who or where they are. ExifTool is the witness for the photos.
#include <fmt/core.h>

#include "datasets/photos/jpeg_metadata.h"
#include "datasets/photos/photo_file.h"
#include "pipeline/export/export.h"
#include "tests/exif_writer.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Privacy : public testing::Test {
 protected:
  static constexpr const char* kSecrets = R"(carol|SERIAL77|47\.123|8\.76[45])";

  Privacy() {
    int count = 0;
    for (const Camera& camera : scene::orbit(4, 200)) {
      const Vec3d at = camera.pose.centre * 10;
      const std::string jpeg = ExifWriter()
                                   .position(47.1234 + at.y / 111170, 8.765 - at.x / 75900, 500 + at.z)
                                   .text(EXIF_IFD_EXIF, EXIF_TAG_BODY_SERIAL_NUMBER, "SERIAL77")
                                   .insertInto(encodeJpeg(scene::render(camera), 95));
      writeFile(photos_ / fmt::format("{}.jpg", count++), jpeg + "a trailer by carol");
    }
    fs::create_symlink(home_ / "gone.jpg", photos_ / "unreadable.jpg");
  }

  [[nodiscard]] CommandResult asCarol(std::vector<std::string> words) const {
    words.insert(words.begin(), {"env", "HOME=" + home_.string(), programPath()});
    return runCommand(words);
  }

  // The lines of a file, or of its tags, that give something away.
  [[nodiscard]] std::string leaksIn(const Path& path) const {
    const char* script = R"({ grep -rhaoE "$1|$2" "$3"; exiftool -r -n -q -GPSPosition "$3"; } 2>/dev/null)";
    return runCommand({"bash", "-c", script, "_", kSecrets, scratch_ / "", path}).output;
  }

  Scratch scratch_;
  Path home_ = scratch_ / "home/carol";
  Path photos_ = home_ / "my photos";
  Path out_ = home_ / "out";
};

TEST_F(Privacy, TheReportsPageAndExportsHoldNoPathNameOrPlace) {
  ASSERT_EQ(asCarol({"run", photos_, "-o", out_}).status, 0);
  EXPECT_THAT(readFile(out_ / "report.json"), AllOf(HasSubstr("geodetic_origin"), HasSubstr(urlOf(photos_))));
  const std::string page = readFile(out_ / "report.html");
  const size_t begin = page.find("<script id=\"report\"");
  writeFile(scratch_ / "embedded", page.substr(begin, page.find("</script>", begin) - begin));
  EXPECT_EQ(leaksIn(scratch_ / "embedded"), "");
  EXPECT_THAT(page, AllOf(HasSubstr("\"./../my%20photos/0.jpg\""), HasSubstr("unreadable.jpg")));

  for (const std::string& format : exportFormatNames()) {
    if (format == "las" || format == "laz" || format == "geotiff") continue;  // maps
    std::vector<std::string> words{"export", out_, scratch_ / "passed on" / format, "--format", format};
    if (format == "svg") words.insert(words.end(), {"--at", "5cm"});  // the site has no walls
    ASSERT_EQ(asCarol(words).status, 0) << format;
    const Path frame = scratch_ / "passed on" /
                       (fs::is_directory(scratch_ / "passed on" / format) ? format + "/frame.json" : format + ".json");
    EXPECT_EQ(leaksIn(frame), "") << format;
  }
  EXPECT_EQ(leaksIn(scratch_ / "passed on/nerfstudio/images"), "");
  EXPECT_EQ(runCommand({"grep", "-rl", "carol", scratch_ / "passed on"}).output, "");

  ASSERT_EQ(asCarol({"export", out_, scratch_ / "placed", "--format", "nerfstudio", "--keep-location"}).status, 0);
  EXPECT_THAT(leaksIn(scratch_ / "placed/frame.json"), HasSubstr("47.123"));
  EXPECT_THAT(leaksIn(scratch_ / "placed/images"), AllOf(HasSubstr(" -8.76"), testing::Not(HasSubstr("SERIAL"))));
}

TEST_F(Privacy, AFailedRunsPageHoldsNoPathAndACoordinateSystemKeepsThePlace) {
  writeFile(home_ / "survey/points.txt", "local\n0 0 0 5 5 0.jpg p\n");
  EXPECT_EQ(asCarol({"run", photos_, "-o", out_, "--control", home_ / "survey/points.txt"}).status, 2);
  EXPECT_THAT(readFile(out_ / "report.html"),
              AllOf(HasSubstr("\"points.txt cannot place"), testing::Not(HasSubstr("carol"))));

  const Path mapped = scratch_ / "mapped";
  ASSERT_EQ(asCarol({"run", photos_, "-o", mapped, "--crs", "EPSG:32629", "--until", "sparse"}).status, 0);
  EXPECT_THAT(readFile(mapped / "report.html"), AllOf(HasSubstr("geodetic_origin"), testing::Not(HasSubstr("carol"))));
  ASSERT_EQ(asCarol({"export", mapped, scratch_ / "cameras", "--format", "colmap"}).status, 0);
  EXPECT_THAT(readFile(scratch_ / "cameras/frame.json"), HasSubstr("to_wgs84"));
}

TEST_F(Privacy, AJpegKeepsItsPixelsWithoutItsTagsAndTakesNewOnes) {
  const Path progressive = scratch_ / "progressive.jpg";
  ASSERT_EQ(
      runCommand({"convert", photos_ / "0.jpg", "-interlace", "JPEG", "-set", "comment", "carol", progressive}).status,
      0);
  for (const Path& file : {photos_ / "0.jpg", progressive}) {
    EXPECT_NE(leaksIn(file), "");
    const std::string bare = withoutMetadata(readFile(file));
    EXPECT_TRUE(encodeJpeg(decodePhoto(bare).pixels, 100) == encodeJpeg(decodePhoto(readFile(file)).pixels, 100));
    writeFile(scratch_ / "bare.jpg", bare);
    EXPECT_EQ(leaksIn(scratch_ / "bare.jpg"), "");
    writeFile(scratch_ / "bare.jpg", withGpsTags(bare, {-33.25, 151.125, -2.5}));
    EXPECT_EQ(runCommand({"exiftool", "-n", "-s3", "-GPSPosition", "-GPSAltitude", scratch_ / "bare.jpg"}).output,
              "-33.25 151.125\n-2.5\n");
  }
}

TEST_F(Privacy, ACameraListsAbsolutePathsDoNotBecomeNames) {
  writeFile(scratch_ / "list/bundle.out",
            "2 0\n200 0 0\n1 0 0 0 1 0 0 0 1\n0 0 0\n200 0 0\n1 0 0 0 1 0 0 0 1\n1 0 0\n");
  writeFile(scratch_ / "list/list.txt", fmt::format("{0}/0.jpg\n{0}/1.jpg\n", photos_.string()));
  const Dataset dataset = openDataset({scratch_ / "list", {}});
  EXPECT_EQ(dataset.photos.at(1).name, "1.jpg");
  EXPECT_EQ(dataset.photos.at(1).path, photos_ / "1.jpg");
}

}  // namespace
}  // namespace resurface
