#include <opencv2/imgproc.hpp>

#include "datasets/render/scene.h"
#include "features/filters/blur.h"
#include "features/filters/canny.h"
#include "features/filters/corners.h"
#include "features/filters/grey.h"
#include "features/filters/integral_image.h"
#include "resurface/opencv.h"
#include "tests/support.h"

namespace resurface {
namespace {

const std::array<cv::Size, 7> kSizes{{{1, 1}, {1, 9}, {9, 1}, {31, 5}, {64, 32}, {131, 77}, {300, 203}}};

cv::Mat gaussianOf(const cv::Mat& image, double sigma) {
  const cv::Mat weights = cv::getGaussianKernel(2 * static_cast<int>(std::ceil(3 * sigma)) + 1, sigma);
  cv::Mat blurred;
  cv::sepFilter2D(image, blurred, -1, weights, weights, {-1, -1}, 0, cv::BORDER_REPLICATE);
  return blurred;
}

DEVICE_SUITE(Filters);

TEST_P(Filters, GreyAndIntegralAgreeWithOpenCv) {
  Image<Rgb> photo = scene::render(scene::orbit(1, 131)[0]);
  cv::Mat expected;
  cv::cvtColor(cv::Mat(photo.height, photo.width, CV_8UC3, photo.pixels.data()), expected, cv::COLOR_RGB2GRAY);
  EXPECT_LE(cv::norm(toOpenCv(toGrey(photo.copyTo(device()))), expected, cv::NORM_INF), 1);
  for (const cv::Size size : kSizes) {
    const Image<uint8_t> grey = noiseImage(size.width, size.height, 1);
    cv::integral(toOpenCv(grey), expected, CV_32S);
    EXPECT_EQ(integralImage(grey.copyTo(device())).pixels.download(),
              std::vector<uint32_t>(expected.begin<int>(), expected.end<int>()));
  }
}

TEST_P(Filters, BoxSumsStayExactWhereTheIntegralWraps) {
  Image<uint8_t> white(device(), 4200, 4200);
  white.pixels.fillBytes(255);
  const Image<uint32_t> sums = integralImage(white).copyTo(Device::Cpu);
  const ImageView<const uint32_t> at = sums.view();
  EXPECT_EQ(at(4200, 4200) - at(4000, 4200) - at(4200, 4000) + at(4000, 4000), 200U * 200 * 255);
}

TEST_P(Filters, BlurAgreesWithOpenCvAndTheCpu) {
  for (const cv::Size size : kSizes) {
    for (const double sigma : {0.25, 1.0, 2.0, 3.3, 12.0}) {
      const Image<float> image = toFloats(noiseImage(size.width, size.height, 2));
      const Image<float> blurred = blur(image.copyTo(device()), sigma);
      EXPECT_LT(cv::norm(toOpenCv(blurred), gaussianOf(toOpenCv(image), sigma), cv::NORM_INF), 1e-3) << size << sigma;
      EXPECT_TRUE(blurred.pixels.download() == blur(image, sigma).pixels.download()) << size << sigma;
    }
  }
}

TEST_P(Filters, StructureTensorSumsScharrProductsOverChannels) {
  for (const cv::Size size : kSizes) {
    std::vector<Image<float>> channels;
    std::array<cv::Mat, 3> expected;
    for (cv::Mat& sum : expected) sum = cv::Mat::zeros(size, CV_32F);
    for (uint32_t seed = 0; seed < 2; ++seed) {
      const cv::Mat channel = toOpenCv(toFloats(noiseImage(size.width, size.height, seed))) / 255;
      channels.push_back(fromOpenCv<float>(channel, device()));
      cv::Mat dx;
      cv::Mat dy;
      cv::Scharr(gaussianOf(channel, 0.8), dx, -1, 1, 0, 1.0 / 32, 0, cv::BORDER_REPLICATE);
      cv::Scharr(gaussianOf(channel, 0.8), dy, -1, 0, 1, 1.0 / 32, 0, cv::BORDER_REPLICATE);
      expected[0] += gaussianOf(dx.mul(dx), 0.8);
      expected[1] += gaussianOf(dx.mul(dy), 0.8);
      expected[2] += gaussianOf(dy.mul(dy), 0.8);
    }
    const StructureTensor tensor = structureTensor(channels, 0.8);
    EXPECT_LT(cv::norm(toOpenCv(tensor.xx), expected[0], cv::NORM_INF), 1e-6) << size;
    EXPECT_LT(cv::norm(toOpenCv(tensor.xy), expected[1], cv::NORM_INF), 1e-6) << size;
    EXPECT_LT(cv::norm(toOpenCv(tensor.yy), expected[2], cv::NORM_INF), 1e-6) << size;
    const cv::Mat trace = expected[0] + expected[2];
    const cv::Mat response = expected[0].mul(expected[2]) - expected[1].mul(expected[1]) - 0.1 * trace.mul(trace);
    EXPECT_LT(cv::norm(toOpenCv(harrisResponse(channels, {0.8, 0.1})), response, cv::NORM_INF), 1e-8) << size;
  }
}

TEST_P(Filters, HarrisFindsTheFourCornersOfARectangle) {
  cv::Mat picture = cv::Mat::zeros(60, 70, CV_32F);
  picture(cv::Rect(10, 20, 40, 25)) = 1;
  const Image<float> image = fromOpenCv<float>(picture, device());
  const std::vector<Peak> corners = peaksOf(harrisResponse(std::span(&image, 1), {1, 0.05}), 1e-5F);
  ASSERT_EQ(corners.size(), 4U);
  for (int i = 0; i < 4; ++i)
    EXPECT_LT(norm(corners[i].pixel.as<double>() - Vec2d{i % 2 == 0 ? 9.5 : 49.5, i < 2 ? 19.5 : 44.5}), 2.5);
}

TEST_P(Filters, CannyAgreesWithOpenCv) {
  const cv::Mat table =
      (cv::Mat_<double>(5, 5) << 2, 4, 5, 4, 2, 4, 9, 12, 9, 4, 5, 12, 15, 12, 5, 4, 9, 12, 9, 4, 2, 4, 5, 4, 2);
  for (const cv::Size size : kSizes) {
    const Image<uint8_t> grey = noiseImage(size.width, size.height, 3);
    cv::Mat smooth;
    cv::Mat expected;
    cv::filter2D(toOpenCv(grey), smooth, -1, table / 159, {-1, -1}, 0, cv::BORDER_REPLICATE);
    cv::Canny(smooth, expected, 30, 110, 3, true);
    EXPECT_EQ(cv::countNonZero(toOpenCv(cannyEdges(grey.copyTo(device()), {30, 110})) != expected), 0) << size;
    EXPECT_EQ(cv::countNonZero(toOpenCv(cannyEdges(fromOpenCv<uint8_t>(smooth, device()), {30, 110, 0})) != expected),
              0)
        << size;
  }
}

TEST_P(Filters, HysteresisFollowsASpiralToItsEnd) {
  // A faint band winds 14 times round the middle, and brightens only near its outer end.
  const auto spiral = [&](double endContrast) {
    cv::Mat picture(700, 700, CV_32F, cv::Scalar(100));
    for (int step = 0; step < 40000; ++step) {
      const double radius = 20 + 300.0 * step / 40000;
      const double angle = 14 * 2 * kPi * step / 40000;
      const cv::Point at(cv::Point2d(350 + radius * std::cos(angle), 350 + radius * std::sin(angle)));
      cv::circle(picture, at, 5, 130 + endContrast * greater(step - 39700, 0) / 300, cv::FILLED);
    }
    gaussianOf(picture, 1).convertTo(picture, CV_8U);
    return toOpenCv(cannyEdges(fromOpenCv<uint8_t>(picture, device()), {25, 120}));
  };
  EXPECT_EQ(cv::countNonZero(spiral(0)), 0);
  const cv::Mat edges = spiral(100);
  EXPECT_GT(cv::countNonZero(edges), 25000);  // both sides of the band are 15,000 pixels long
  EXPECT_GT(cv::countNonZero(edges(cv::Rect(330, 330, 40, 40))), 20);
}

}  // namespace
}  // namespace resurface
