#include "datasets/render/scene.h"
#include "features/filters/grey.h"
#include "features/keypoints/detect.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Detector : public testing::TestWithParam<std::tuple<Device, std::string>> {
 protected:
  void SetUp() override {
    if (device() == Device::Cuda && gpu::whyCudaIsUnavailable()) GTEST_SKIP() << "no GPU";
    options_.kind = std::get<1>(GetParam());
    if (options_.kind == "surf" && !kHasSurf) GTEST_SKIP() << "built without SURF";
  }
  static Device device() { return std::get<0>(GetParam()); }
  Features detect(const Image<Rgb>& photo) { return detectFeatures(device(), std::span(&photo, 1), options_)[0]; }

  FeatureOptions options_;
};

INSTANTIATE_TEST_SUITE_P(On, Detector,
                         testing::Combine(testing::Values(Device::Cpu, Device::Cuda), testing::Values("surf", "sift")),
                         [](const auto& test) {
                           return gpu::nameOf(std::get<0>(test.param)) + "_" + std::get<1>(test.param);
                         });

Image<Rgb> blobImage(Vec2d centre, double sigma, double contrast) {
  Image<Rgb> photo(Device::Cpu, 256, 200);
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      const double falloff = std::exp(-square(norm(Vec2d{x - centre.x, y - centre.y}) / sigma) / 2);
      const auto grey = static_cast<uint8_t>(std::lround(128 + contrast * falloff));
      photo.view()(x, y) = {grey, grey, grey};
    }
  }
  return photo;
}

TEST_P(Detector, FindsABlobsPlaceSizeAndSign) {
  options_.count = 1;
  Random random(3);
  // The photo is doubled, kept or halved: the answer must be in its own pixels each time.
  for (const int maxSize : {512, 256, 128}) {
    options_.maxSize = maxSize;
    for (const double contrast : {-100, 100}) {
      const Vec2d centre{random.uniform(120, 136), random.uniform(92, 108)};
      const double sigma = 6;
      const Features found = detect(blobImage(centre, sigma, contrast));
      ASSERT_EQ(found.keypoints.size(), 1U);
      EXPECT_LT(norm(found.keypoints[0].position.as<double>() - centre), 0.25);
      // Both detectors name a scale somewhat below the blob's sigma.
      EXPECT_NEAR(found.keypoints[0].scale / sigma, 0.8, 0.15);
      EXPECT_EQ(found.darkCount, contrast < 0 ? 1U : 0U);
    }
  }
}

TEST_P(Detector, TurnsWithTheImage) {
  options_.maxSize = 321;
  options_.count = 300;
  Camera camera = scene::orbit(1, 321)[0];
  camera.intrinsics.height = 321;  // one more than a multiple of 32, so that the octaves' grids turn onto themselves
  const Image<Rgb> photo = scene::render(camera);
  Image<Rgb> turned(Device::Cpu, 321, 321);
  for (int y = 0; y < 321; ++y) {
    for (int x = 0; x < 321; ++x) turned.view()(320 - y, x) = photo.view()(x, y);
  }
  const Features before = detect(photo);
  const Features after = detect(turned);
  ASSERT_EQ(before.keypoints.size(), 300U);
  int alike = 0;
  for (size_t i = 0; i < before.keypoints.size(); ++i) {
    const auto [position, direction, scale, response] = before.keypoints[i];
    for (size_t j = 0; j < after.keypoints.size(); ++j) {
      if (norm(after.keypoints[j].position - Vec2f{320 - position.y, position.x}) > 0.1F) continue;
      double distance = 0;
      for (size_t k = 0; k < before.dimensions; ++k) {
        distance += square(before.descriptors[i * before.dimensions + k] - after.descriptors[j * after.dimensions + k]);
      }
      const bool sameDirection = dot(after.keypoints[j].direction, Vec2f{-direction.y, direction.x}) > 0.98F;
      alike += sameDirection && std::sqrt(distance) < 0.3 * kDescriptorLength ? 1 : 0;
    }
  }
  EXPECT_GE(alike, 255);  // a quarter turn is no whole number of SURF's direction bins
}

TEST_P(Detector, ParallelEqualsSerial) {
  options_.maxSize = 400;
  const std::vector<Image<Rgb>> photos = renderAll(scene::orbit(5, 320));
  const int threads = gpu::threadCount();
  gpu::setThreadCount(1);
  const std::vector<Features> serial = detectFeatures(Device::Cpu, photos, options_);
  gpu::setThreadCount(4);
  const std::vector<Features> acrossImages = detectFeatures(device(), photos, options_);
  for (size_t i = 0; i < photos.size(); ++i) {
    ASSERT_GT(serial[i].keypoints.size(), 200U);
    for (const Features& parallel : {acrossImages[i], detect(photos[i])}) {
      EXPECT_TRUE(bytesOf(std::span(parallel.keypoints)) == bytesOf(std::span(serial[i].keypoints)));
      EXPECT_EQ(parallel.descriptors, serial[i].descriptors);
    }
  }
  gpu::setThreadCount(threads);
}

TEST_P(Detector, FindsNothingInTinyOrBlankImages) {
  for (const int side : {1, 17, 100}) {
    const Image<Rgb> blank(side, side, Buffer<Rgb>::zeros(Device::Cpu, side * side));
    EXPECT_TRUE(detect(blank).keypoints.empty());
  }
}

}  // namespace
}  // namespace resurface
