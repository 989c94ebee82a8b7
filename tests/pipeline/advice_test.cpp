// Sets that fail in the usual ways get the right diagnosis, on the terminal and in the report.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/photos/photo_file.h"
#include "geometry/camera/rotation.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Advice : public testing::Test {
 protected:
  Path add(const Camera& camera, uint32_t pattern = 0) {
    Path path = scratch_ / fmt::format("in/{}.jpg", count_++);
    writePhoto(path, scene::render(camera, pattern));
    return path;
  }

  std::vector<std::string> advice(int status) {
    const CommandResult result = runProgram(
        {"run", scratch_ / "in", "-o", scratch_ / "out", "--until", "sparse", "--set", "features.count=2000"});
    EXPECT_EQ(result.status, status) << result.output;
    std::vector<std::string> all = nlohmann::json::parse(readFile(scratch_ / "out/report.json"))["advice"];
    for (const std::string& text : all) {
      EXPECT_THAT(result.output, HasSubstr("advice: " + text));
      EXPECT_THAT(readFile(scratch_ / "out/report.html"), HasSubstr(text));
    }
    return all;
  }

  Scratch scratch_;
  std::vector<Camera> cameras_ = scene::orbit(6, 480);
  int count_ = 0;
};

TEST_F(Advice, IsAbsentForGoodPhotos) {
  for (const Camera& camera : cameras_) add(camera);
  EXPECT_THAT(advice(0), testing::IsEmpty());
}

TEST_F(Advice, OnNoOverlap) {
  for (size_t i = 0; i < 4; ++i) add(scene::orbit(4, 480)[i], i);
  EXPECT_THAT(advice(1), ElementsAre(AllOf(HasSubstr("Too little overlap"), HasSubstr("0.jpg and 1.jpg"))));
}

TEST_F(Advice, OnACameraTurningOnTheSpot) {
  for (int i = -3; i < 3; ++i) {
    Camera camera = cameras_[2];
    camera.pose.rotation = fromRotationVector({0.01 * i, 0.07 * i, 0}) * camera.pose.rotation;
    add(camera);
  }
  EXPECT_THAT(advice(1), ElementsAre(HasSubstr("No parallax")));
}

TEST_F(Advice, OnHalfThePhotosOutOfFocusOrShaken) {
  for (size_t i = 0; i < cameras_.size(); ++i) {
    const Path path = add(cameras_[i]);
    if (i % 2 == 0) continue;
    cv::Mat photo = cv::imread(path);
    if (i == 3) cv::blur(photo, photo, {13, 1});
    if (i != 3) cv::GaussianBlur(photo, photo, {}, 2.5);
    cv::imwrite(path, photo);
  }
  EXPECT_THAT(advice(0), testing::Contains(HasSubstr("Blurred photos, 3 of 6: 1.jpg, 3.jpg, 5.jpg.")));
}

TEST_F(Advice, OnAGroupThatDoesNotConnect) {
  for (size_t i = 0; i < 4; ++i) add(cameras_[i]);
  for (size_t i = 0; i < 3; ++i) add(scene::orbit(20, 480)[i], 1);
  EXPECT_THAT(advice(0), ElementsAre(AllOf(HasSubstr("group of 3 photos (4.jpg, 5.jpg, 6.jpg)"),
                                           HasSubstr("between 3.jpg and 4.jpg"))));
}

}  // namespace
}  // namespace resurface
