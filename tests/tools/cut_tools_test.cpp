#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/io/word_reader.h"
#include "tests/support.h"

namespace resurface {
namespace {

double overlapOf(const cv::Mat& mask, const cv::Mat& truth) {
  return 1.0 * cv::countNonZero(mask & truth) / cv::countNonZero(mask | truth);
}

cv::Mat withNoise(const cv::Mat& clean, double sigma, int seed) {
  cv::Mat noise(clean.size(), CV_16SC(clean.channels()));
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, sigma);
  cv::Mat noisy;
  cv::add(clean, noise, noisy, cv::noArray(), CV_8U);
  return noisy;
}

class CutTools : public OnEachDevice {
 protected:
  std::string at(const std::string& name) const { return scratch_ / name; }
  cv::Mat read(const std::string& name) const { return cv::imread(at(name), cv::IMREAD_UNCHANGED); }

  static CommandResult tool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "tool");
    arguments.insert(arguments.end(), {"--device", gpu::nameOf(device())});
    return runProgram(arguments);
  }
  static void expectSuccess(const std::vector<std::string>& arguments) {
    const CommandResult result = tool(arguments);
    EXPECT_EQ(result.status, 0) << result.output;
  }

  // A reddish disc on green stripes, both in noise that a threshold could not see through. Returns its mask.
  cv::Mat drawDisc(const std::string& name, cv::Point centre, int zoom = 1) const {
    cv::Mat3b photo(120 * zoom, 160 * zoom, {90, 130, 90});
    for (int y = 0; y < photo.rows; y += 20) photo.rowRange(y, y + 8) = cv::Vec3b(150, 150, 60);
    cv::Mat1b mask(photo.size(), 0);
    cv::circle(mask, centre * zoom, 25 * zoom, 255, cv::FILLED);
    photo.setTo(cv::Vec3b(90, 100, 140), mask);
    std::filesystem::create_directories(Path(at(name)).parent_path());
    cv::imwrite(at(name), withNoise(photo, 18, centre.x));
    return mask;
  }

  Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(On, CutTools, testing::Values(Device::Cpu, Device::Cuda),
                         [](const auto& test) { return gpu::nameOf(test.param); });

TEST_P(CutTools, SegmentFindsADiscFromABoxOrEitherKindOfStrokes) {
  const cv::Mat truth = drawDisc("in.png", {70, 60});
  expectSuccess({"segment", at("in.png"), at("out.png"), "--box", "35", "-5", "110", "95"});
  EXPECT_GT(overlapOf(read("out.png"), truth), 0.97);
  for (const auto& [paper, object, background] :
       {std::array<cv::Scalar, 3>{{{0, 0, 0, 255}, {0, 0, 255, 255}, {255, 0, 0, 255}}},
        {{{128, 128, 128, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}}},
        {{{0, 0, 0, 0}, {255, 255, 255, 255}, {0, 0, 0, 255}}}}) {
    cv::Mat strokes(truth.size(), CV_8UC4, paper);
    cv::line(strokes, {55, 55}, {85, 65}, object, 5);
    cv::line(strokes, {130, 5}, {140, 110}, background, 5);
    cv::imwrite(at("strokes.png"), strokes);
    expectSuccess({"segment", at("in.png"), at("out.png"), "--strokes", at("strokes.png")});
    EXPECT_GT(overlapOf(read("out.png"), truth), 0.97) << paper;
  }
}

TEST_P(CutTools, SegmentTakesALargePhotoThroughThePyramid) {
  const cv::Mat truth = drawDisc("in.png", {70, 60}, 8);
  expectSuccess({"segment", at("in.png"), at("out.png"), "--box", "300", "200", "840", "760"});
  EXPECT_GT(overlapOf(read("out.png"), truth), 0.99);
}

TEST_P(CutTools, SegmentFollowsTheDiscOutOfItsBox) {
  std::vector<cv::Mat> truths(12);
  for (int i = 0; i < 12; ++i) truths[i] = drawDisc(fmt::format("film/{}.png", i), {40 + 7 * i, 50 + 2 * i});
  expectSuccess({"segment", at("film"), at("masks"), "--box", "8", "18", "72", "82"});
  for (int i = 0; i < 12; ++i) EXPECT_GT(overlapOf(read(fmt::format("masks/{}.png", i)), truths[i]), 0.96) << i;
}

TEST_P(CutTools, StereoFindsASquareBeforeAWall) {
  cv::Mat3b wall(80, 140);
  cv::RNG(1).fill(wall, cv::RNG::UNIFORM, 0, 256);
  cv::GaussianBlur(wall, wall, {}, 1);
  const cv::Rect square(50, 20, 40, 40);
  std::array<cv::Mat, 2> photos{wall.colRange(0, 120).clone(), wall.colRange(3, 123).clone()};
  for (int i = 0; i < 2; ++i) {
    cv::flip(wall(square), photos.at(i)(square - cv::Point(11 * i, 0)), -1);
    cv::imwrite(at(fmt::format("{}.png", i)), withNoise(photos.at(i), 2, i + 1));
  }
  expectSuccess({"stereo", at("0.png"), at("1.png"), at("out.pfm"), "--disparities", "16"});
  cv::Mat1f truth(80, 120, 3);
  truth(square) = 11;
  EXPECT_LT(cv::countNonZero(read("out.pfm") != truth), 400);  // the square hides 320 pixels from the right photo
}

TEST_P(CutTools, DenoiseSmoothsFillsAndKeepsAnEdge) {
  cv::Mat3b clean(40, 50, {60, 120, 200});
  clean.colRange(0, 20) = cv::Vec3b(180, 40, 90);
  cv::Mat noisy = withNoise(clean, 15, 1);
  cv::Mat1b known(clean.size(), 255);
  known(cv::Rect(10, 15, 25, 8)) = 0;
  noisy.setTo(0, known == 0);
  cv::imwrite(at("in.png"), noisy);
  cv::imwrite(at("known.png"), known);
  expectSuccess({"denoise", at("in.png"), at("out.png"), "--mask", at("known.png")});
  EXPECT_GT(cv::PSNR(read("out.png"), clean), cv::PSNR(withNoise(clean, 15, 1), clean) + 8);
}

TEST_P(CutTools, RefuseMismatchedSizesAndOneSidedHints) {
  drawDisc("in.png", {70, 60});
  drawDisc("film/0.png", {70, 60});
  cv::imwrite(at("small.png"), cv::Mat::zeros(8, 9, CV_8U));
  cv::imwrite(at("black.png"), cv::Mat::zeros(120, 160, CV_8U));
  cv::imwrite(at("red.png"), cv::Mat3b(120, 160, {0, 0, 255}));
  const auto expectRefusal = [&](const std::vector<std::string>& arguments, const char* cause) {
    const CommandResult result = tool(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(at("out.png")));
  };
  expectRefusal({"segment", at("in.png"), at("out.png")}, "--box");
  expectRefusal({"segment", at("in.png"), at("out.png"), "--strokes", at("small.png")}, "small.png is 9x8");
  expectRefusal({"segment", at("in.png"), at("out.png"), "--strokes", at("black.png")},
                "black.png has no strokes on the object");
  expectRefusal({"segment", at("in.png"), at("out.png"), "--strokes", at("red.png")}, "no strokes on the background");
  expectRefusal({"segment", at("in.png"), at("out.png"), "--box", "0", "0", "160", "120"}, "holds all of");
  expectRefusal({"segment", at("in.png"), at("out.png"), "--box", "50", "50", "40", "90"}, "holds none of");
  expectRefusal({"segment", at("film"), at("film"), "--box", "9", "9", "99", "99"}, "could replace its frames");
  expectRefusal({"stereo", at("in.png"), at("small.png"), at("out.png"), "--disparities", "4"}, "small.png is 9x8");
  expectRefusal({"denoise", at("in.png"), at("out.png"), "--mask", at("small.png")}, "small.png is 9x8");
  expectRefusal({"denoise", at("in.png"), at("out.png"), "--mask", at("black.png")}, "every pixel as missing");
}

TEST_P(CutTools, ReachTheirScoresOnThePublicSets) {
  const Path stereo = sharedData("stereo");
  const Path segment = sharedData("segment");
  if (stereo.empty() || segment.empty()) GTEST_SKIP() << "../shared/data/stereo or segment is absent";
  for (const auto& [set, scale, count, limit] : {std::tuple{"tsukuba", 16, "16", 2.5}, {"teddy", 4, "60", 8.0}}) {
    expectSuccess(
        {"stereo", stereo / set / "imL.png", stereo / set / "imR.png", at("out.pfm"), "--disparities", count});
    cv::Mat truth;
    cv::imread(stereo / set / "groundtruth.png", cv::IMREAD_GRAYSCALE).convertTo(truth, CV_32F, 1.0 / scale);
    const cv::Mat scored = cv::imread(stereo / set / "nonocc.png", cv::IMREAD_GRAYSCALE) == 255;
    EXPECT_LE(100.0 * cv::countNonZero((cv::abs(read("out.pfm") - truth) > 1) & scored) / cv::countNonZero(scored),
              limit);
  }
  double sum = 0;
  for (const std::string name : {"banana1", "book", "flower", "llama", "memorial", "sheep", "teddy"}) {
    std::vector<std::string> arguments{"segment", segment / (name + ".jpg"), at("out.png"), "--box"};
    for (WordReader box(segment / (name + ".box"), "a box"); !box.atEnd();) arguments.emplace_back(box.word());
    expectSuccess(arguments);
    sum += overlapOf(read("out.png"), cv::imread(segment / (name + ".truth.png"), cv::IMREAD_GRAYSCALE));
  }
  EXPECT_GE(sum / 7, 0.88);
}

}  // namespace
}  // namespace resurface
