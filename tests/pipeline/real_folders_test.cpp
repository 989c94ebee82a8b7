// Folders as people bring them.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <regex>

#include "datasets/cameras/colmap_reader.h"
#include "datasets/clouds/point_table.h"
#include "datasets/photos/photo_file.h"
#include "datasets/pmvs/pmvs_set.h"
#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"
#include "pipeline/input/ingest.h"
#include "tests/exif_writer.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Folders : public Run {
 protected:
  Folders() {
    request_.data.input = scratch_ / "photos";
    request_.until = "vote";
    photos_ = renderAll(cameras_);
  }

  [[nodiscard]] Path put(size_t photo, const std::string& name) const {
    writePhoto(request_.data.input / name, photos_[photo]);
    return request_.data.input / name;
  }

  // Through ImageMagick.
  void convert(size_t photo, std::vector<std::string> how, const std::string& name) const {
    writePhoto(scratch_ / "source.png", photos_[photo]);
    fs::create_directories(request_.data.input);
    how.insert(how.begin(), {"env", "-C", request_.data.input, "convert", scratch_ / "source.png"});
    how.push_back(name);
    const CommandResult result = runCommand(how);
    ASSERT_EQ(result.status, 0) << result.output;
  }

  std::string cloud() {
    go();
    return readFile(request_.data.output / "points.ply");
  }

  std::string cleanCloud() {
    for (size_t i = 0; i < 5; ++i) static_cast<void>(put(i, fmt::format("{}.png", i)));
    std::string bytes = cloud();
    fs::remove_all(request_.data.input);
    return bytes;
  }

  std::string reasonFor(const std::string& file) {
    const nlohmann::json skipped = report()["photos"]["skipped"];
    const auto found =
        std::find_if(skipped.begin(), skipped.end(), [&](const auto& entry) { return entry["file"] == file; });
    return found == skipped.end() ? "" : (*found)["reason"];
  }

  // Every photo has a camera, and the points are the scene's.
  void expectLikeSurface() {
    go();
    const SparseModel model = readWholeColmapModel(request_.data.output / "sparse", cameras_.size());
    ASSERT_EQ(model.registeredPhotos().size(), cameras_.size());
    EXPECT_LT(worstCentreError(model, cameras_), 0.02);
    EXPECT_LT(model.meanReprojectionError(), 0.3);
    EXPECT_GT(report()["stages"][7]["points"], 40000);
  }

  std::vector<Image<Rgb>> photos_;
};

TEST_F(Folders, OddNamesStraysAndCopiesChangeNoByte) {
  const std::string clean = cleanCloud();
  const Path in = request_.data.input = scratch_ / "mes photos/";
  const std::array names{"a/é \"1\" <&>.PNG", "b/é \"1\" <&>.PNG", "b/写真.Png", "c/d/it's.png", "z.png"};
  for (size_t i = 0; i < 5; ++i) static_cast<void>(put(i, names.at(i)));
  static_cast<void>(put(4, "a/copy of z.png"));
  for (const char* stray : {"._z.png", "Thumbs.db", "notes.txt", "__MACOSX/._z.png", "@eaDir/z.png/thumb.jpg"})
    writeFile(in / stray, "stray");
  request_.data.output = in / "first";
  request_.debug = true;
  EXPECT_TRUE(cloud() == clean);
  EXPECT_THAT(reasonFor("a/copy of z.png"), HasSubstr("copy of z.png, which is used"));
  request_.data = {scratch_ / "mes photos", in / "second"};
  EXPECT_TRUE(cloud() == clean);
  EXPECT_EQ(report()["photos"]["found"], 6);
}

TEST_F(Folders, LosslessFormatsChangeNoByte) {
  const std::string clean = cleanCloud();
  request_.replaces = true;
  convert(0, {}, "PNG48:0.png");
  convert(1, {"-depth", "16"}, "1.TIFF");
  convert(2, {"-depth", "16", "-evaluate", "Multiply", "0.062486"}, "2.tif");
  convert(3, {}, "3.ppm");
  convert(4, {"-define", "webp:lossless=true"}, "4.webp");
  EXPECT_TRUE(cloud() == clean);
}

TEST_F(Folders, LossyFormatsGiveALikeSurface) {
  convert(0, {"-interlace", "JPEG"}, "0.jpg");
  convert(1, {"-colorspace", "Gray"}, "1.jpeg");
  convert(2, {"-colorspace", "CMYK"}, "2.JPG");
  convert(3, {"+dither"}, "PNG8:3.png");
  writePhoto(scratch_ / "4.png", photos_[4]);
  ASSERT_EQ(runCommand({"heif-enc", "-q", "90", scratch_ / "4.png", "-o", request_.data.input / "4.HEIC"}).status, 0);
  for (const auto& [photo, name] : {std::pair{2, "2.JPG"}, {4, "4.HEIC"}}) {
    const Rgb found = decodePhoto(readFile(request_.data.input / name)).pixels.view()(3, 3);
    EXPECT_NEAR(found.r, photos_[photo].view()(3, 3).r, 12) << name;
    EXPECT_NEAR(found.b, photos_[photo].view()(3, 3).b, 12) << name;
  }
  writeFile(request_.data.input / "K.txt", "330 0 149.5\n0 330 112\n0 0 1\n");
  expectLikeSurface();
}

TEST_F(Folders, AllEightOrientationsHaveCamerasInTheStatedFrame) {
  // What stores an upright picture so that the orientation shows it upright again.
  const std::array<std::vector<std::string>, 8> storing{{{},
                                                         {"-flop"},
                                                         {"-rotate", "180"},
                                                         {"-flip"},
                                                         {"-transpose"},
                                                         {"-rotate", "270"},
                                                         {"-transverse"},
                                                         {"-rotate", "90"}}};
  cameras_ = scene::orbit(8, 300);
  photos_ = renderAll(cameras_);
  for (size_t i = 0; i < 8; ++i) {
    const Path file = request_.data.input / fmt::format("{}.jpg", i);
    convert(i, storing.at(i), file);
    writeFile(file, ExifWriter().whole(EXIF_IFD_0, EXIF_TAG_ORIENTATION, i + 1).insertInto(readFile(file)));
  }
  expectLikeSurface();
  const SparseModel model = readWholeColmapModel(request_.data.output / "sparse", 8);
  for (size_t i = 0; i < 8; ++i) {
    cv::Mat stated =
        cv::imread(request_.data.input / fmt::format("{}.jpg", i), cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
    if (i == 1 || i == 3 || i == 4 || i == 6) cv::flip(stated, stated, 1);
    std::vector<int> errors;
    for (const SparsePoint& point : model.points) {
      if (!model.camera(i).sees(point.position)) continue;
      const Vec2f at = model.camera(i).project(point.position)->as<float>();
      errors.push_back(magnitude(stated.at<cv::Vec3b>(clampTo(roundToInt(at.y), 0, stated.rows - 1),
                                                      clampTo(roundToInt(at.x), 0, stated.cols - 1))[1] -
                                 point.colour.g));
    }
    EXPECT_LT(median(errors), 8) << i;
    EXPECT_GT(model.camera(i).pose.centre.z, 4) << "up is down";
  }
}

TEST_F(Folders, OneMatrixServesTurnedAndResizedPhotos) {
  for (size_t i = 0; i < 5; ++i)
    convert(i,
            i == 1 ? std::vector<std::string>{"-rotate", "90"}
                   : (i == 3 ? std::vector<std::string>{"-resize", "400"} : std::vector<std::string>{}),
            fmt::format("{}.png", i));
  writeFile(request_.data.input / "K.txt",
            "\xEF\xBB\xBF"
            "330,0\t0\t149,5\r0\t330,0\t112\r\r0\t0\t1\r");
  expectLikeSurface();
}

TEST_F(Folders, AWrongFocalLengthOrGpsAtZeroDoesNoHarm) {
  cameras_ = scene::orbit(8, 300);
  photos_ = renderAll(cameras_);
  request_.replaces = true;
  for (const uint16_t millimetres : {0, 20, 80, 400, 60000}) {
    for (size_t i = 0; i < 8; ++i) {
      const Path file = put(i, fmt::format("{}.jpg", i));
      writeFile(file, ExifWriter()
                          .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, millimetres)
                          .position(0, 0, 0)
                          .insertInto(readFile(file)));
    }
    SCOPED_TRACE(millimetres);
    expectLikeSurface();
  }
}

TEST_F(Folders, BadFilesAreNamedAndTheRunGoesOn) {
  const std::string clean = cleanCloud();
  const Path in = request_.data.input;
  for (size_t i = 0; i < 5; ++i) static_cast<void>(put(i, fmt::format("{}.png", i)));
  convert(0, {"-interlace", "JPEG"}, "p.jpg");
  const std::string jpeg = encodeJpeg(photos_[0], 90);
  const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() * 9 / 10); };
  writeFile(in / "p.jpg", cut(readFile(in / "p.jpg")));
  writeFile(in / "cut.jpg", cut(jpeg));
  writeFile(in / "cut.png", cut(readFile(in / "0.png")));
  writeFile(in / "raw.CR2", "II*");
  writeFile(in / "huge.ppm", "P6 30000 30000 255\n");
  writeFile(in / "vast.ppm", "P6 900000 900000 255\n");
  writeFile(in / "huge.jpg", std::string(jpeg).replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\xF0\xF0\xF0"));
  EXPECT_TRUE(cloud() == clean);
  for (const char* name : {"p.jpg", "cut.jpg", "cut.png"}) EXPECT_THAT(reasonFor(name), HasSubstr("cut off")) << name;
  for (const char* name : {"huge.ppm", "vast.ppm", "huge.jpg"})
    EXPECT_THAT(reasonFor(name), HasSubstr("limit of 300 megapixels")) << name;
  EXPECT_THAT(reasonFor("raw.CR2"), HasSubstr("LibRaw"));
  EXPECT_EQ(decodePhoto(jpeg.substr(0, jpeg.size() - 2)).problem, "") << "only the end marker is missing";
}

TEST_F(Folders, CamerasMayBeScaledInMillimetresOrFaulty) {
  request_.data.input = scratch_ / "in";
  const auto fileOf = [&](int photo) { return scratch_ / fmt::format("in/txt/{:08}.txt", photo); };
  const std::string clean = cloud();
  writeFile(fileOf(1), std::regex_replace(std::regex_replace(readFile(fileOf(1)), std::regex("\\."), ","),
                                          std::regex("\n"), "\r\n\r\n"));
  EXPECT_TRUE(cloud() == clean);
  for (int i = 0; i < 5; ++i)
    writePmvsCamera(fileOf(i), {cameras_[i].intrinsics,
                                {cameras_[i].pose.rotation, cameras_[i].pose.centre * 1000 + Vec3d{4e9, 8e8, 5e9}}});
  writeFile(fileOf(0), "CONTOUR\n1 2 3 4\n5 6 nan 8\n9 10 11 12\n");
  go();
  EXPECT_THAT(reasonFor("00000000.jpg"), HasSubstr("00000000.txt, line 3"));
  const PointTable points = readPointTable(scratch_ / "out/points.ply");
  std::vector<double> distances;
  for (size_t i = 0; i < points.rowCount(); ++i) {
    const Vec3d at{points.columns[0].values[i], points.columns[1].values[i], points.columns[2].values[i]};
    distances.push_back(magnitude(scene::distanceToSurface((at - Vec3d{4e9, 8e8, 5e9}) / 1000)));
  }
  ASSERT_GT(distances.size(), 40000U);
  EXPECT_LT(quantile(distances, 0.9), 0.01);
}

TEST_F(Folders, AVideoGivesSharpWellSpacedFrames) {
  // It rests for 30 frames, then swings round; two frames of three are shaken.
  for (int frame = 0; frame < 120; ++frame) {
    const SineCosine around = sineCosine(radians(0.5 * std::max(frame - 30, 0)));
    const Vec3d centre{3 * around.sine, -3 * around.cosine, 2};
    const Path file = scratch_ / fmt::format("frames/{:03}.png", frame);
    writePhoto(file, scene::render({cameras_[0].intrinsics.resized(320, 240),
                                    {frameAlong(-centre, cross(-centre, Vec3d{0, 0, 1})), centre}}));
    cv::Mat shaken;
    cv::blur(cv::imread(file), shaken, {7, 1});
    if (frame % 3 != 0) cv::imwrite(file, shaken);
  }
  request_.data.input = scratch_ / "my: film.MP4";
  ASSERT_EQ(runCommand({"ffmpeg", "-i", scratch_ / "frames/%03d.png", "-crf", "15", "-pix_fmt", "yuv420p",
                        request_.data.input})
                .status,
            0);
  const RunReport result = go();
  EXPECT_GE(result.photos.size(), 10U);
  EXPECT_EQ(report()["photos"]["registered"], result.photos.size());
  for (const DatasetPhoto& photo : result.photos) EXPECT_EQ(std::stoi(photo.name) % 3, 0) << photo.name;
  EXPECT_GT(std::stoi(result.photos[1].name), 30);
  EXPECT_EQ(computed(), "--------");
  writeFile(request_.data.input, "not a film");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("ffmpeg cannot read"));
}

}  // namespace
}  // namespace resurface
