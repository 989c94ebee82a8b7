#include <opencv2/imgcodecs.hpp>

#include "datasets/dataset.h"
#include "datasets/photos/exif.h"
#include "datasets/photos/image_header.h"
#include "datasets/photos/jpeg_strips.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "tests/exif_writer.h"
#include "tests/support.h"

namespace resurface {
namespace {

Exif exifOf(const ExifWriter& tags) {
  const Scratch scratch;
  writePhoto(scratch / "a.jpg", scene::render(scene::orbit(1, 64)[0]));
  return readExif(tags.insertInto(readFile(scratch / "a.jpg")));
}

TEST(Jpeg, InStripsHasThePixelsOfOneEncodedWhole) {
  // From less than a strip to more than the eight restart markers.
  for (const auto& [width, height] : {std::pair(37, 41), {64, 128}, {75, 1301}}) {
    const Image<uint8_t> noise = noiseImage(3 * width, height, 1);
    Image<Rgb> image(Device::Cpu, width, height);
    memcpy(image.pixels.data(), noise.pixels.data(), noise.pixels.bytes());
    const LoadedPhoto whole = decodePhoto(encodeJpeg(image, 90));
    const LoadedPhoto joined = decodePhoto(encodeJpegInStrips(image, 90));
    ASSERT_EQ(joined.problem, "");
    ASSERT_EQ(joined.pixels.height, height);
    EXPECT_EQ(memcmp(joined.pixels.pixels.data(), whole.pixels.pixels.data(), image.pixels.bytes()), 0);
  }
}

TEST(Exif, GivesTheFocalLengthEitherWay) {
  EXPECT_EQ(exifOf(ExifWriter().whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 27)).relativeFocal, 0.75);
  // 10 mm on a sensor of 4000 pixels at 5000 a centimetre, though the file has 64.
  ExifWriter sensor;
  sensor.ratios(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH, {{10, 1}})
      .ratios(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION, {{5000, 1}})
      .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT, 3)
      .whole(EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, 4000);
  EXPECT_EQ(exifOf(sensor).relativeFocal, 1.25);
}

TEST(Exif, IgnoresWhatIsMissingOrAbsurd) {
  EXPECT_FALSE(readExif("").relativeFocal);
  EXPECT_FALSE(exifOf(ExifWriter().whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 65535)).relativeFocal);
  EXPECT_FALSE(exifOf(ExifWriter().ratios(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH, {{5, 0}})).relativeFocal);
  EXPECT_FALSE(exifOf(ExifWriter().position(0, 0, 0)).position);
}

TEST(Exif, GivesPositionAndUp) {
  const Exif exif = exifOf(ExifWriter().position(46.5, 91.25, 198).whole(EXIF_IFD_0, EXIF_TAG_ORIENTATION, 6));
  EXPECT_DOUBLE_EQ(exif.position.value().latitude, 46.5);
  EXPECT_DOUBLE_EQ(exif.position.value().longitude, -91.25);
  EXPECT_DOUBLE_EQ(exif.position.value().altitude, 198);
  EXPECT_EQ(exif.up.x, -1);  // orientation 6: the first column is the top
}

TEST(Exif, KeepsADigitalZoomApartAndKnowsNoAltitude) {
  const auto zoomed = [](ExifLong percent) {
    return exifOf(ExifWriter()
                      .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 27)
                      .ratios(EXIF_IFD_EXIF, EXIF_TAG_DIGITAL_ZOOM_RATIO, {{percent, 100}}));
  };
  EXPECT_EQ(zoomed(0).cameraAndZoom, zoomed(100).cameraAndZoom);
  EXPECT_NE(zoomed(125).cameraAndZoom, zoomed(100).cameraAndZoom);
  EXPECT_FALSE(zoomed(125).relativeFocal);
  EXPECT_TRUE(exifOf(ExifWriter().position(46, 91, 12)).sensors.hasAltitude());
  EXPECT_FALSE(exifOf(ExifWriter().position(46, 91, 0)).sensors.hasAltitude());
}

TEST(Exif, ReadsGimbalAndRtkFromXmpInEachForm) {
  for (
      const std::string packet :
      {R"(<d drone-dji:GimbalPitchDegreeX="1" drone-dji:GimbalPitchDegree = '-60.0' drone-dji:RtkStdLat="+0.02"/>)",
       "<drone-dji:GimbalPitchDegree>\n -60 </drone-dji:GimbalPitchDegree><drone-dji:RtkStdLon>0.02</a>",
       R"(<!-- drone-dji:RtkStdLat="9" --><d xmlns:n="http://www.dji.com/drone-dji/1.0/" n:GimbalPitchDegree="&#45;60" )"
       R"(n:RtkStdLat="0.02"/>)",
       R"(<d drone-dji:GimbalPitchDegree="-60" Camera:GPSXYAccuracy="2/100"/>)"}) {
    const std::string segment = std::string("http://ns.adobe.com/xap/1.0/") + '\0' + packet;
    const SensorTags tags =
        readExif(std::string("\xFF\xD8\xFF\xE1") + '\0' + static_cast<char>(segment.size() + 2) + segment).sensors;
    EXPECT_LT(norm(tags.up - Vec3d{0, -0.5, -std::sqrt(0.75)}), 1e-9);
    EXPECT_EQ(tags.horizontalError, 0.02);
  }
}

// The values are those that ExifTool reads.
TEST(Exif, ReadsTheSensorsOfRealDrones) {
  if (sharedData("").empty()) GTEST_SKIP() << "../shared/data is absent";
  const SensorTags inMakerNotes = readExif(readFile(sharedData("beach") / "DJI_0018.JPG")).sensors;
  EXPECT_NEAR(angleBetween(inMakerNotes.up, Vec3d{0, 0, -1}), radians(0.1), 1e-5);
  const SensorTags inOtherByteOrder = readExif(readFile(sharedData("beach") / "DJI_0025.JPG")).sensors;
  EXPECT_LT(norm(inOtherByteOrder.up - Vec3d{0, 0, -1}), radians(0.2));
  const SensorTags inTiff = readBareExif(readFile(sharedData("odd") / "rtk/100_0005_0018.tif"), false).sensors;
  EXPECT_NEAR(angleBetween(inTiff.up, Vec3d{0, 0, -1}), radians(30), 1e-5);
  EXPECT_EQ(inTiff.horizontalError, 0.0097);
}

TEST(PhotoFile, KeepsRedGreenAndBlueInOrder) {
  const Rgb pixel = decodePhoto("P6 1 1 255\n\x0a\x14\x1e").pixels.view()(0, 0);
  EXPECT_EQ(std::tuple(pixel.r, pixel.g, pixel.b), std::tuple(10, 20, 30));
  EXPECT_THAT(decodePhoto("").problem, HasSubstr("empty"));
  EXPECT_THAT(decodePhoto("notes").problem, HasSubstr("not an image"));
}

TEST(PhotoFolder, ListsPhotosButNotTruthOutputOrStrayFiles) {
  const Scratch scratch;
  for (const char* name : {"b.JPG", "sub/a.png", "a.jpeg", "._a.jpeg", "notes.txt", "truth/c.png", "out/d.png"})
    writeFile(scratch / name, "");
  const auto named = [](const char* name) { return testing::Field(&DatasetPhoto::name, name); };
  EXPECT_THAT(openDataset({scratch / "", scratch / "out"}).photos,
              ElementsAre(named("a.jpeg"), named("b.JPG"), named("sub/a.png")));
}

TEST(PhotoFolder, ReadsKAsPeopleSaveIt) {
  const Scratch scratch;
  writeFile(scratch / "images/a.jpg", "");
  for (const char* text :
       {"800.5 0 320\n0 801 240\n0 0 1\n",
        "\xEF\xBB\xBF"
        "800.5\t0\t320\r\n\r\n0\t801\t240\r\n0\t0\t1",
        "# K\r8.005e+02 0 +320\r0 801 240\r0 0 1\r", "[[800.5, 0, 320],\n [0, 801, 240],\n [0, 0, 1]]"}) {
    writeFile(scratch / "images/K.txt", text);
    EXPECT_EQ(openDataset({scratch / "", {}}).photos.at(0).intrinsics, (Intrinsics{0, 0, 800.5, 801, 320, 240}))
        << text;
  }
  EXPECT_FALSE(openDataset({scratch / "", {}, true}).photos.at(0).intrinsics);
}

TEST(PhotoFolder, NamesTheLineOfABadK) {
  const Scratch scratch;
  for (const auto& [text, cause] : {std::pair{"800 0 320\n0 nan 240\n0 0 1", "line 2: \"nan\""},
                                    {"800 0 320\r\n0 800 240\r\n", "line 2: the file ends"},
                                    {"800 0 0\n0 800 0\n320 240 1", "below the diagonal"},
                                    {"800,5,0 0 320\n0 800 240\n0 0 1", "\"800,5,0\" is not"}}) {
    writeFile(scratch / "K.txt", text);
    EXPECT_THAT(errorOf(Error::Kind::BadInput,
                        [&] {
                          openDataset({scratch / "", {}});
                        }),
                AllOf(HasSubstr("K.txt"), HasSubstr(cause)));
  }
}

TEST(Scene, DepthsLieOnItsSurface) {
  Random random(1);
  int hits = 0;
  for (const Camera& camera : scene::orbit(40, 640)) {
    const Vec2d pixel{random.uniform(0, 639), random.uniform(0, 479)};
    const std::optional<double> depth = scene::depthAt(camera, pixel);
    if (!depth) continue;
    ++hits;
    EXPECT_NEAR(scene::distanceToSurface(camera.pose.centre + camera.ray(pixel) * *depth), 0, 1e-9);
  }
  EXPECT_GT(hits, 25);
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
  const Scratch scratch;
  writeFile(scratch / "a", "old");
  OutputFile(scratch / "a").write("new");
  EXPECT_EQ(readFile(scratch / "a"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

TEST(OutputFile, TakesTheLongestNameAndSaysWhenOneIsLonger) {
  const Scratch scratch;
  const std::string longest(255, 'a');
  writeFile(scratch / "a.partial", "the user's");
  writeFile(scratch / "a", "new");
  writeFile(scratch / longest, "long");
  EXPECT_EQ(readFile(scratch / "a.partial") + readFile(scratch / longest), "the user'slong");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { writeFile(scratch / (longest + 'a'), ""); }),
              HasSubstr("shorter name"));
}

std::vector<std::string> namesIn(const Dataset& dataset) {
  std::vector<std::string> names;
  for (const DatasetPhoto& photo : dataset.photos)
    names.push_back(photo.name + (photo.mask.empty() ? "" : "+" + photo.mask.filename().string()));
  return names;
}

TEST(PhotoFolder, CountsTheFilesOfOneExposureOnce) {
  const Scratch scratch;
  for (const char* name :
       {"a.JPG", "a.CR2", "b.NEF", "JPG/c.jpg", "RAW/c.ARW", "d.HEIC", "d.MOV", "100/e.jpg", "101/e.dng", "f.mp4"})
    writeFile(scratch / "in" / name, "");
  writeFile(scratch / "frames/000007.jpg", "");
  EXPECT_THAT(namesIn(openDataset({scratch / "in", {}}, [&](const Path&) { return scratch / "frames"; })),
              ElementsAre("100/e.jpg", "101/e.dng", "JPG/c.jpg", "a.JPG", "b.NEF", "d.HEIC", "f.mp4/000007.jpg"));
}

TEST(PhotoFolder, TakesMasksBesideThePhotosForMasks) {
  const Scratch scratch;
  for (const char* name :
       {"a.jpg", "a.jpg.mask.png", "b.jpg", "b_mask.png", "s/c.jpg", "s/c.mask.png", "d.jpg", "d.png", "clay_mask.jpg"})
    writeFile(scratch / name, "");
  EXPECT_THAT(
      namesIn(openDataset({scratch / "", {}})),
      ElementsAre("a.jpg+a.jpg.mask.png", "b.jpg+b_mask.png", "clay_mask.jpg", "d.jpg", "d.png", "s/c.jpg+c.mask.png"));
}

TEST(ImageHeader, GivesTheSizeThatOpenCvWrote) {
  const cv::Mat colour(37, 301, CV_8UC3, cv::Scalar(9, 99, 199));
  const cv::Mat withAlpha(37, 301, CV_8UC4, cv::Scalar(9, 99, 199, 50));
  const std::vector<int> lossy{cv::IMWRITE_WEBP_QUALITY, 80};
  const auto expectSize = [](const char* suffix, const cv::Mat& pixels, const std::vector<int>& settings = {}) {
    std::vector<uchar> bytes;
    ASSERT_TRUE(cv::imencode(suffix, pixels, bytes, settings));
    const Vec2<int> size = sizeInHeader(bytesOf(std::span(bytes))).value_or(Vec2<int>{});
    EXPECT_EQ(std::pair(size.x, size.y), std::pair(301, 37)) << suffix;
  };
  for (const char* suffix : {".png", ".tif", ".bmp", ".ppm", ".webp"}) expectSize(suffix, colour);
  expectSize(".webp", colour, lossy);
  expectSize(".webp", withAlpha, lossy);
  EXPECT_FALSE(sizeInHeader("P6\n# cut off"));
}

TEST(Photos, AreDecodedWithoutChangingOpenCvForTheHost) {
  EXPECT_EQ(decodePhoto(encodePng(noiseImage(8, 5, 1))).pixels.width, 8);
  EXPECT_EQ(cv::Mat::getDefaultAllocator(), cv::Mat::getStdAllocator());
}

}  // namespace
}  // namespace resurface
