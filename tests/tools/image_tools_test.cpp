#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/io/word_reader.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "features/keypoints/detect.h"
#include "geometry/solvers/fundamental.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Tool : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return scratch_ / name; }
  cv::Mat read(const std::string& name) const { return cv::imread(at(name), cv::IMREAD_UNCHANGED); }

  static void succeed(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "tool");
    const CommandResult result = runProgram(arguments);
    EXPECT_EQ(result.status, 0) << result.output;
  }

  Scratch scratch_;
};

TEST_F(Tool, BlurKeepsDepthAndChannels) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3}) {
    cv::Mat picture(37, 53, type);
    cv::RNG(1).fill(picture, cv::RNG::UNIFORM, 0, picture.depth() == CV_8U ? 256 : 65536);
    cv::imwrite(at("in.png"), picture);
    succeed({"blur", at("in.png"), at("out.png"), "--sigma", "2"});
    ASSERT_EQ(read("out.png").type(), type);
    cv::Mat expected;
    picture.convertTo(expected, CV_64F);
    cv::GaussianBlur(expected, expected, {13, 13}, 2, 2, cv::BORDER_REPLICATE);
    expected.convertTo(expected, type);
    EXPECT_LE(cv::norm(read("out.png"), expected, cv::NORM_INF), 1);
  }
}

TEST_F(Tool, AllTakeOnePixel) {
  cv::imwrite(at("in.png"), cv::Mat(1, 1, CV_16U, cv::Scalar(40000)));
  for (const char* name : {"blur", "harris", "canny"}) {
    succeed({name, at("in.png"), at("out.png")});
    EXPECT_EQ(read("out.png").total(), 1U);
  }
  succeed({"structure-tensor", at("in.png"), at("t")});
  EXPECT_EQ(read("t-m12.png").at<uint8_t>(0), 128);
  succeed({"match", at("in.png"), at("in.png"), at("out.txt"), "--draw", at("out.png")});
  EXPECT_EQ(readFile(at("out.txt")), "");
}

TEST_F(Tool, StructureTensorOfARampIsItsSlopeSquared) {
  cv::Mat ramp(30, 30, CV_8UC3);
  ramp.forEach<cv::Vec3b>(
      [](cv::Vec3b& pixel, const int* place) { pixel = cv::Vec3b::all(2 * place[1] + 3 * place[0]); });
  cv::imwrite(at("in.png"), ramp);
  succeed({"structure-tensor", at("in.png"), at("t"), "--format", "pfm"});
  for (const auto& [name, product] : {std::pair{"t-m11.pfm", 4}, {"t-m12.pfm", 6}, {"t-m22.pfm", 9}}) {
    EXPECT_NEAR(read(name).at<float>(15, 15) * 255 * 255, 3 * product, 0.01);
  }
}

TEST_F(Tool, HarrisDimsAllButCornersAndCannyOutlines) {
  cv::Mat picture(60, 60, CV_8UC3, cv::Scalar::all(50));
  picture(cv::Rect(15, 15, 30, 30)) = cv::Scalar::all(200);
  cv::imwrite(at("in.png"), picture);
  succeed({"harris", at("in.png"), at("out.png"), "--sigma", "1", "--kappa", "0.05", "--corners", at("corners.txt")});
  EXPECT_EQ(read("out.png").at<cv::Vec3b>(15, 15), cv::Vec3b::all(255));
  EXPECT_EQ(read("out.png").at<cv::Vec3b>(30, 15), cv::Vec3b::all(80));
  EXPECT_EQ(std::ranges::count(readFile(at("corners.txt")), '\n'), 4);
  succeed({"canny", at("in.png"), at("out.png"), "--low", "50", "--high", "150"});
  EXPECT_NEAR(cv::countNonZero(read("out.png")), 4 * 30, 8);
}

TEST_F(Tool, MatchesFollowAKnownShiftAndFeaturesAreDrawn) {
  writePhoto(at("a.png"), scene::render(scene::orbit(1, 320)[0]));
  cv::imwrite(at("b.png"), read("a.png")(cv::Rect(24, 9, 280, 220)));
  succeed({"match", at("a.png"), at("b.png"), at("out.txt"), "--draw", at("out.png")});
  EXPECT_EQ(read("out.png").cols, 600);
  int all = 0;
  int right = 0;
  for (WordReader lines(at("out.txt"), "matches"); !lines.atEnd(); ++all) {
    const std::array<Vec2d, 2> ends{{{lines.number(), lines.number()}, {lines.number(), lines.number()}}};
    right += norm(ends[0] - ends[1] - Vec2d{24, 9}) < 1 ? 1 : 0;
  }
  EXPECT_GT(right, greater(300, all * 95 / 100));

  for (const char* method : {"ransac", "vote"}) {
    succeed({"match", at("a.png"), at("b.png"), at("out.txt"), "--ratio", "1", "--vote", "--epipolar", method,
             "--fundamental", at("f.txt")});
    EXPECT_GT(std::ranges::count(readFile(at("out.txt")), '\n'), right * 9 / 10);
    const Mat3d fundamental = WordReader(at("f.txt"), "a matrix").matrix();
    EXPECT_LT(epipolarResidual(fundamental, {{124, 109}, {100, 100}}).sampsonSquared(), 0.25);
  }

  succeed({kHasSurf ? "surf" : "sift", at("a.png"), at("out.txt"), "--features", "50", "--draw", at("out.png")});
  EXPECT_EQ(std::ranges::count(readFile(at("out.txt")), '\n'), 51);
  EXPECT_GT(cv::norm(read("out.png"), read("a.png"), cv::NORM_INF), 100);
}

TEST_F(Tool, BadParametersAreNamedAndNothingIsWritten) {
  cv::imwrite(at("in.png"), cv::Mat::zeros(8, 8, CV_8U));
  writeFile(at("text.png"), "not an image");
  const auto expectRefusal = [&](const std::vector<std::string>& arguments, const char* cause) {
    const CommandResult result = runProgram(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(at("out.png")));
  };
  for (const char* sigma : {"0", "-1", "nan", "1e9"})
    expectRefusal({"tool", "blur", at("in.png"), at("out.png"), "--sigma", sigma}, "sigma");
  expectRefusal({"tool", "harris", at("in.png"), at("out.png"), "--kappa", "0.3"}, "kappa");
  expectRefusal({"tool", "canny", at("in.png"), at("out.png"), "--low", "90", "--high", "20"}, "low threshold");
  expectRefusal({"tool", "canny", at("text.png"), at("out.png")},
                "text.png: it is empty, cut off, damaged or not an image");
  expectRefusal({"tool", "blur", at("missing.png"), at("out.png")}, "missing.png");
  expectRefusal({"tool", "blur", at("in.png"), at("out.xyz")}, "names no image format");
}

}  // namespace
}  // namespace resurface
