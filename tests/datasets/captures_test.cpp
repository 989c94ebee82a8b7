// The layouts of scanning apps. Each holds one camera, written out by its maker's documentation: it stands at
// (1, 2, 3) in a world with y up, and looks along -x.
#include <fmt/core.h>

#include "datasets/captures/depth_file.h"
#include "datasets/dataset.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Captures : public testing::Test {
 protected:
  void addPhoto(const std::string& name) const {
    writePhoto(scratch_ / name, Image<Rgb>(8, 6, Buffer<Rgb>::zeros(Device::Cpu, 48)));
  }

  // One row of samples.
  void addMap(const std::string& name, const std::vector<int>& values = {1000}, int white = 65535) const {
    Picture picture{{}, white == 255 ? Picture::Depth::Bits8 : Picture::Depth::Bits16};
    Image<float>& samples = picture.channels.emplace_back(Device::Cpu, values.size(), 1);
    for (size_t i = 0; i < values.size(); ++i) samples.pixels.data()[i] = static_cast<float>(1.0 * values[i] / white);
    writePicture(scratch_ / name, picture);
  }

  [[nodiscard]] Dataset open(bool ignoreCalibration = false) const {
    return openDataset({scratch_ / "", scratch_ / "out", ignoreCalibration});
  }

  static std::vector<std::string> namesIn(const Dataset& dataset) {
    std::vector<std::string> names;
    for (const DatasetPhoto& photo : dataset.photos) names.push_back(photo.name);
    return names;
  }

  // A point 2 m ahead, 0.2 m to the right and 0.1 m up, with a focal length of 500 and the centre at (320, 240).
  static void expectTheCamera(const Dataset& dataset) {
    const Camera camera{dataset.photos.at(0).intrinsics.value(), dataset.capture.frames.at(0).pose};
    EXPECT_LT(norm(camera.project({-1, 2.1, 2.8}).value() - Vec2d{370, 215}), 1e-9);
  }

  Scratch scratch_;
};

TEST_F(Captures, OfThreeDScannerApp) {
  for (const int frame : {0, 1, 2}) {
    writeFile(
        scratch_ / fmt::format("frame_0000{}.json", frame),
        R"({"cameraPoseARFrame": [0,0,1,1, 0,1,0,2, -1,0,0,3, 0,0,0,1], "intrinsics": [500,0,320, 0,500,240, 0,0,1],
                  "projectionMatrix": [1.5625,0,0,0, 0,2.0833333,0,0, 0,0,-1,0, 0,0,-1,0]})");
  }
  for (const char* name : {"frame_00000.jpg", "frame_00010.jpg", "thumb_00000.jpg", "textured_output.jpg"})
    addPhoto(name);
  for (const char* name : {"depth_00000.png", "depth_00001.png", "conf_00001.png"}) addMap(name);
  const Dataset dataset = open();
  EXPECT_THAT(namesIn(dataset), ElementsAre("frame_00000.jpg", "frame_00010.jpg"));
  expectTheCamera(dataset);
  EXPECT_EQ(dataset.photos[0].intrinsics.value().height, 480);
  EXPECT_FALSE(dataset.photos[0].pose) << "a device's pose is no given camera";
  EXPECT_THAT(dataset.photos[1].problem, HasSubstr("frame_00010.json"));
  ASSERT_EQ(dataset.capture.frames.size(), 2U);
  EXPECT_EQ(dataset.capture.frames[1].photo, "");
  EXPECT_EQ(dataset.capture.frames[1].confidence.filename(), "conf_00001.png");

  const Dataset bare = open(true);
  EXPECT_EQ(namesIn(bare), namesIn(dataset));
  EXPECT_TRUE(bare.capture.frames.empty() && !bare.capture.hasDevicePoses && bare.photos[1].problem.empty());
}

TEST_F(Captures, OfPolycamTakeTheOriginalPhotosAndTheCorrectedPoses) {
  const auto cameraWith = [](int focal, int height) {
    return fmt::format(R"({{"blur_score": 80, "width": 640, "height": 480, "fx": {0}, "fy": {0}, "cx": 320, "cy": 240,
        "t_00": 0, "t_01": 0, "t_02": 1, "t_03": 1, "t_10": 0, "t_11": 1, "t_12": 0, "t_13": {1},
        "t_20": -1, "t_21": 0, "t_22": 0, "t_23": 3}})",
                       focal, height);
  };
  addPhoto("thumbnail.jpg");
  for (const std::string time : {"999", "1000"}) {
    addPhoto("keyframes/images/" + time + ".jpg");
    addPhoto("keyframes/corrected_images/" + time + ".jpg");
    addMap("keyframes/depth/" + time + ".png");
    writeFile(scratch_ / ("keyframes/cameras/" + time + ".json"), cameraWith(500, 7));
    writeFile(scratch_ / ("keyframes/corrected_cameras/" + time + ".json"), cameraWith(490, 2));
  }
  const Dataset dataset = open();
  EXPECT_THAT(namesIn(dataset), ElementsAre("999.jpg", "1000.jpg"));
  EXPECT_EQ(dataset.photos[0].path.parent_path().filename(), "images");
  expectTheCamera(dataset);
  EXPECT_TRUE(dataset.capture.hasDevicePoses);
}

TEST_F(Captures, OfNerfstudioAreADevicesOnlyIfTheyHaveItsDepth) {
  const auto write = [&](std::string_view more) {
    writeFile(scratch_ / "transforms.json",
              fmt::format(R"({{"fl_x": 500, "fl_y": 500, "w": 640, "h": 480, "frames": [{{"file_path": "./images/a.jpg",
                  "cx": 320.5, "cy": 240.5, "transform_matrix": [[0,0,1,1], [0,1,0,2], [-1,0,0,3], [0,0,0,1]]{}}}]}})",
                          more));
  };
  for (const char* name : {"images/a.jpg", "images/b.jpg", "images_2/a.jpg"}) addPhoto(name);
  write("");
  const Dataset given = open();
  EXPECT_THAT(namesIn(given), ElementsAre("a.jpg", "b.jpg"));
  EXPECT_THAT(given.photos[1].problem, HasSubstr("no given camera"));
  expectTheCamera(given);
  EXPECT_TRUE(given.photos[0].pose && !given.capture.hasDevicePoses);

  write(R"(, "depth_file_path": "depth/1.png", "mask_path": "cut/1.png")");
  const Dataset tracked = open();
  EXPECT_TRUE(!tracked.photos[0].pose && tracked.capture.hasDevicePoses);
  EXPECT_EQ(tracked.photos[0].mask, scratch_ / "cut/1.png");
  EXPECT_EQ(tracked.capture.frames[0].depth, scratch_ / "depth/1.png");

  write(",");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { static_cast<void>(open()); }), HasSubstr("transforms.json"));
  EXPECT_THAT(namesIn(open(true)), ElementsAre("a.jpg", "b.jpg"));
}

TEST_F(Captures, WithADepthFolderNeedAPoseForEachFrame) {
  addPhoto("1.jpg");
  for (const char* name : {"depth/1.png", "depth/2.png", "confidence/1.png"}) addMap(name);
  EXPECT_THAT(namesIn(open()), ElementsAre("1.jpg"));
  EXPECT_THAT(open().warnings, ElementsAre(HasSubstr("poses.txt")));
  const auto problem = [&] { return errorOf(Error::Kind::BadInput, [&] { static_cast<void>(open()); }); };
  const std::string line = "0 0 -1 1  0 -1 0 2  -1 0 0 3\n";
  writeFile(scratch_ / "poses.txt", line);
  EXPECT_THAT(problem(), HasSubstr("K.txt"));
  writeFile(scratch_ / "K.txt", "500 0 320 0 500 240 0 0 1");
  EXPECT_THAT(problem(), AllOf(HasSubstr("1 poses"), HasSubstr("2 frames")));
  writeFile(scratch_ / "poses.txt", line + "2 0 0 0 0 1 0 0 0 0 1 0\n");
  EXPECT_THAT(problem(), AllOf(HasSubstr("line 2"), HasSubstr("no rotation")));
  writeFile(scratch_ / "poses.txt", line + "1 0 0 4\n0 1 0 5\n0 0 1 6\n0 0 0 1\n");
  const Dataset dataset = open();
  expectTheCamera(dataset);
  EXPECT_EQ(dataset.capture.frames.at(1).pose.centre.z, 6);
}

TEST_F(Captures, DepthIsInMillimetresAndConfidenceInEitherCode) {
  addMap("depth.png", {0, 1250, 65535, 40000});
  for (const std::vector<int>& grades : {std::vector{0, 1, 2, 2}, {0, 127, 255, 255}}) {
    addMap("conf.png", grades, 255);
    const std::vector<SensorPixel> pixels =
        readSensorDepth(scratch_ / "depth.png", scratch_ / "conf.png").pixels.download();
    EXPECT_THAT((std::array{pixels[0].depth, pixels[1].depth, pixels[2].depth, pixels[3].depth}),
                ElementsAre(0, 1.25, 0, 40));
    EXPECT_THAT((std::array{pixels[0].confidence, pixels[1].confidence, pixels[2].confidence}),
                ElementsAre(Confidence::Low, Confidence::Medium, Confidence::High));
  }
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { readSensorDepth(scratch_ / "conf.png", {}); }),
              HasSubstr("16 bits"));
}

TEST_F(Captures, ReadTheArraysThatNumPyWrites) {
  for (const char* type : {"float32", "float64", "uint16"}) {
    runCommand({"/usr/bin/python3", "-c",
                "import numpy, sys; numpy.save(sys.argv[1], numpy.arange(6, dtype=sys.argv[2]).reshape(2, 3) * 500)",
                scratch_ / "d.npy", type});
    const SensorDepth map = readSensorDepth(scratch_ / "d.npy", {});
    ASSERT_EQ(map.width, 3);
    EXPECT_EQ(map.view()(1, 1).depth, 2) << type;
  }
}

}  // namespace
}  // namespace resurface
