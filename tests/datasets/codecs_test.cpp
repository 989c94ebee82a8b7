// Our JPEG and PNG against OpenCV's, and the libraries that are loaded only on demand.
#include "datasets/photos/codecs.h"

#include <fmt/core.h>

#include "datasets/io/module.h"
#include "datasets/render/scene.h"
#include "tests/support.h"

namespace resurface {
namespace {

cv::Mat randomSamples(int type) {
  cv::Mat samples(45, 67, type);
  cv::RNG(type + 1).fill(samples, cv::RNG::UNIFORM, 0, samples.depth() == CV_8U ? 256 : 65536);
  return samples;
}

void expectSameSamples(const cv::Mat& found, const cv::Mat& wanted) {
  ASSERT_FALSE(wanted.empty());
  ASSERT_EQ(found.type(), wanted.type());
  ASSERT_EQ(found.size(), wanted.size());
  EXPECT_EQ(cv::norm(found, wanted, cv::NORM_INF), 0);
}

TEST(Codecs, ReadEveryKindOfPngAsOpenCvDoes) {
  const Scratch scratch;
  cv::Mat samples = randomSamples(CV_16UC4);
  samples.row(3) = cv::Scalar(0, 0, 0, 65535);
  cv::imwrite(scratch / "source.png", samples);
  const std::string grey = "-alpha off -colorspace gray";
  const std::string palette = "-alpha off -depth 8 -colors ";
  const std::string keyed = " -transparent black";
  // ImageMagick's options, then the colour type and bit depth that the header must show.
  const std::vector<std::tuple<std::string, int, int>> kinds{{grey + " -monochrome", 0, 1},
                                                             {grey + " -depth 2", 0, 2},
                                                             {grey + " -depth 4", 0, 4},
                                                             {grey + " -depth 8", 0, 8},
                                                             {grey, 0, 16},
                                                             {grey + " -depth 8" + keyed, 0, 8},
                                                             {"-alpha off -depth 8", 2, 8},
                                                             {"-alpha off", 2, 16},
                                                             {"-alpha off -depth 8" + keyed, 2, 8},
                                                             {palette + "12", 3, 4},
                                                             {palette + "200", 3, 8},
                                                             {"-colorspace gray -depth 8", 4, 8},
                                                             {"-colorspace gray", 4, 16},
                                                             {"-depth 8", 6, 8},
                                                             {"", 6, 16}};
  for (const auto& [options, colourType, bits] : kinds) {
    for (const std::string interlace : {"none", "PNG"}) {
      const std::string command =
          fmt::format("convert $0 {} -interlace {} -define png:color-type={} -define png:bit-depth={} $1", options,
                      interlace, colourType, bits);
      SCOPED_TRACE(command);
      ASSERT_EQ(runCommand({"sh", "-c", command, scratch / "source.png", scratch / "a.png"}).status, 0);
      const std::string bytes = readFile(scratch / "a.png");
      ASSERT_EQ(bytes.at(24), bits);
      ASSERT_EQ(bytes.at(25), colourType);
      expectSameSamples(decodePngSamples(bytes), cv::imread(scratch / "a.png", cv::IMREAD_UNCHANGED));
      EXPECT_TRUE(decodePngSamples(bytes.substr(0, bytes.size() / 2)).empty());
    }
  }
  ASSERT_EQ(runCommand({"convert", scratch / "source.png", "PNG8:" + (scratch / "a.png").string()}).status, 0);
  const cv::Mat transparentPalette = decodePngSamples(readFile(scratch / "a.png"));
  EXPECT_EQ(transparentPalette.channels(), 4);
  expectSameSamples(transparentPalette, cv::imread(scratch / "a.png", cv::IMREAD_UNCHANGED));
}

TEST(Codecs, WritePngAndJpegAsOpenCvDoes) {
  const Scratch scratch;
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4}) {
    const cv::Mat samples = randomSamples(type);
    writeImage(scratch / "ours.png", samples);
    expectSameSamples(cv::imread(scratch / "ours.png", cv::IMREAD_UNCHANGED), samples);
    writeImage(scratch / "ours.jpg", samples);
    cv::imwrite(scratch / "theirs.jpg", samples);
    EXPECT_TRUE(readFile(scratch / "ours.jpg") == readFile(scratch / "theirs.jpg")) << type;
    expectSameSamples(decodeJpegSamples(readFile(scratch / "ours.jpg")),
                      cv::imread(scratch / "ours.jpg", cv::IMREAD_UNCHANGED));
  }
  EXPECT_THAT(
      errorOf(Error::Kind::BadInput, [&] { writeImage(scratch / "wide.jpg", cv::Mat::zeros(1, 70000, CV_8U)); }),
      HasSubstr("cannot hold a 70000x1 image"));
}

TEST(LazyLibraries, AreLoadedOnlyForWhatNeedsThem) {
  const Scratch scratch;
  const auto loadedBy = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"env", "LD_DEBUG=files", programPath()});
    const CommandResult result = runCommand(arguments);
    EXPECT_EQ(result.status, 0);
    return result.output;
  };
  const auto namesOne = testing::ContainsRegex("file=lib(gdal|proj|heif|raw|opencv_imgcodecs)");
  scene::writeSet(scratch / "set", scene::orbit(4, 160));
  std::filesystem::create_directories(scratch / "masks");
  for (const char* name : {"00000000.png", "00000001.jpg"})
    writeImage(scratch / "masks" / name, cv::Mat(120, 160, CV_8U, 255));
  EXPECT_THAT(loadedBy({"run", scratch / "set", "-o", scratch / "out", "--masks", scratch / "masks", "--debug"}),
              testing::Not(namesOne));
  EXPECT_THAT(loadedBy({"tool", "blur", scratch / "masks/00000000.png", scratch / "a.tif"}), namesOne);
}

TEST(LazyLibraries, AMissingOneIsNamed) {
  EXPECT_THAT(errorOf(Error::Kind::OutOfResource, [&] { tableOfModule("absent", "a test"); }),
              HasSubstr("a test needs libresurface_absent.so"));
}

}  // namespace
}  // namespace resurface
