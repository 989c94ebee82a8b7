// A rendered site at 45 north and 7 west, ten times the size of the built-in one, flown at 100 m with a distorted lens.

#include <fmt/core.h>

#include "datasets/crs/reprojection.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/site.h"
#include "geometry/camera/rotation.h"
#include "resurface/reconstruction.h"
#include "tests/exif_writer.h"
#include "tests/geotiff_reader.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Control : public Run {
 protected:
  static constexpr double kPixel = 100 / (1.1 * 400);  // metres on the ground
  // The first five are control points, and the rest check points.
  static constexpr std::array<Vec2d, 10> kPlaces{
      {{0, 0}, {9, 0}, {9, 6.8}, {0, 6.8}, {4.5, 3.4}, {2, 1.5}, {7, 1.2}, {7.5, 5}, {1.5, 5.5}, {4.5, 0.3}}};

  static std::vector<Camera> flight() {
    std::vector<Camera> cameras = site::flight(16, 400);
    for (Camera& camera : cameras) camera.intrinsics.distortion = {.k1 = -0.12, .k2 = 0.03};
    return cameras;
  }

  [[nodiscard]] Vec3d inSystem(const Vec3d& place, const std::string& system) const {
    std::array point{place * 10};
    Reprojection(site_, CoordinateSystem::named(system)).apply(point);
    return point[0];
  }

  // Each fix is off by `bias`, and by noise of this deviation.
  void fly(const Vec3d& bias, double noise, const std::string& xmp = "",
           const std::vector<Camera>& cameras = flight()) {
    fs::create_directory(request_.data.input = scratch_ / "site");
    request_.until = "sparse";
    Random random(5);
    int count = 0;
    for (const Camera& camera : cameras) {
      const Vec3d error = bias + Vec3d{gaussian(random), gaussian(random), gaussian(random)} * noise;
      const Vec3d fix = inSystem(camera.pose.centre + error / 10, "EPSG:4326");
      std::string jpeg = encodeJpeg(site::render(camera), 95);
      const std::string packet = std::string("http://ns.adobe.com/xap/1.0/") + '\0' + xmp;
      jpeg.insert(2, std::string{'\xFF', '\xE1', '\0', static_cast<char>(packet.size() + 2)} + packet);
      writeFile(scratch_ / fmt::format("site/{}.jpg", count++),
                ExifWriter()
                    .position(fix.y, -fix.x, fix.z)
                    .whole(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 37)
                    .whole(EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, widthAsShot_)
                    .whole(EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, widthAsShot_ * 3 / 4)
                    .insertInto(jpeg));
    }
  }

  // `spoil` may change each point's coordinates, by its number. The first mark of p1 is wrong.
  [[nodiscard]] std::string list(const std::string& header = "WGS84 UTM 29N",
                                 const std::function<void(size_t, Vec3d&)>& spoil = {}) const {
    std::string text = header + '\n';
    Random random(6);
    const std::vector<Camera> cameras = flight();
    for (size_t i = 0; i < kPlaces.size(); ++i) {
      const Vec3d place{kPlaces[i].x, kPlaces[i].y, site::heightAt(kPlaces[i])};
      Vec3d stated = header == "local" ? place * 10 : inSystem(place, system_);
      if (spoil) spoil(i, stated);
      for (size_t photo = 0; photo < cameras.size(); ++photo) {
        if (!cameras[photo].sees(place)) continue;
        Vec2d pixel = cameras[photo].project(place).value() + Vec2d{gaussian(random), gaussian(random)} * 0.2;
        if (i == 1 && photo == 3) pixel.y += 40;
        pixel = (pixel + Vec2d{0.5, 0.5}) * markScale_ - Vec2d{0.5, 0.5};
        text += fmt::format("{:.3f} {:.3f} {:.3f} {:.2f} {:.2f} {}.JPG p{}\n", stated.x, stated.y, stated.z, pixel.x,
                            pixel.y, photo, i);
      }
    }
    return text;
  }

  void checkWith(const std::string& names) { request_.config.set("sparse.check=" + names); }

  // The worst check point, across and in height, in ground pixels.
  Vec2d worstCheck(size_t count) {
    Vec2d worst{};
    const nlohmann::json points = report()["control"]["points"];
    for (const nlohmann::json& point : points) {
      if (point["role"] != "check") continue;
      const auto error = point["error_metres"].get<std::array<double, 3>>();
      worst = {greater(worst.x, std::hypot(error[0], error[1]) / kPixel),
               greater(worst.y, magnitude(error[2]) / kPixel)};
      --count;
    }
    EXPECT_EQ(count, 0U);
    RecordProperty("across", fmt::format("{:.2f}", worst.x));
    RecordProperty("height", fmt::format("{:.2f}", worst.y));
    return worst;
  }

  GeoPosition site_{45, -7, 200};
  std::string system_ = "EPSG:32629";
  uint16_t widthAsShot_ = 400;
  double markScale_ = 1;
};

TEST_F(Control, PointsPlaceAModelWhoseGpsIsOff) {
  fly({2, -2, 1}, 1);
  writeFile(scratch_ / "site/gcp_list.txt", list());
  checkWith("p5,p6,p7,p8,p9");
  go();
  const Vec2d worst = worstCheck(5);
  EXPECT_LT(worst.x, 1);
  EXPECT_LT(worst.y, 2);
  EXPECT_EQ(report()["control"]["rejected_marks"], nlohmann::json::parse(R"([{"name": "p1", "file": "3.jpg"}])"));
  EXPECT_NEAR(report()["survey"]["ground_resolution_metres"].get<double>(), kPixel, 0.1 * kPixel);

  // The report's errors are not its own invention: an export in the list's system has the terrain where it is.
  request_.until = "mesh";
  request_.config.depth.maxSize = 200;
  go();
  Reconstruction(scratch_ / "out").exportTo(scratch_ / "dsm.tif", {.what = "dsm"});
  EXPECT_THAT(runCommand({"gdalsrsinfo", "-o", "epsg", scratch_ / "dsm.tif"}).output, HasSubstr("EPSG:32629"));
  for (const Vec2d& place : std::span(kPlaces).subspan(4, 5)) {
    const Vec3d truth = inSystem({place.x, place.y, site::heightAt(place)}, "EPSG:32629");
    const std::string height = runCommand({"gdallocationinfo", "-valonly", "-geoloc", scratch_ / "dsm.tif",
                                           std::to_string(truth.x), std::to_string(truth.y)})
                                   .output;
    EXPECT_NEAR(std::stod(height), truth.z, 3 * kPixel);
  }
}

TEST_F(Control, RtkAloneMeetsTheCheckPoints) {
  fly({}, 0.02, R"(<rdf:Description drone-dji:RtkStdLon="0.02" drone-dji:RtkStdHgt="0.02"/>)");
  writeFile(scratch_ / "site/gcp_list.txt", list());
  checkWith("p0,p1,p2,p3,p4,p5,p6,p7,p8,p9");
  go();
  const Vec2d worst = worstCheck(10);
  EXPECT_LT(worst.x, 2);
  EXPECT_LT(worst.y, 4);
  EXPECT_EQ(report()["frame"]["origin_from"], "gps");
}

TEST_F(Control, AChangeOfDatumThatLacksItsGridIsRefusedWhereTheModelIsBetter) {
  site_ = {52, -1, 200};
  system_ = "EPSG:27700";
  if (DatumShift::between(CoordinateSystem::named("EPSG:4326"), CoordinateSystem::named(system_), site_)
          .missingGrid.empty())
    GTEST_SKIP() << "Britain's grid is installed";
  const auto exportTo = [&](const char* system) {
    return runProgram({"export", scratch_ / "out", scratch_ / "points.xyz", "--crs", system});
  };
  const auto runToPoints = [&] {
    request_.until = "vote";
    request_.config.depth.maxSize = 100;
    go();
  };
  fly({}, 1);
  runToPoints();
  EXPECT_THAT(exportTo("EPSG:27700").output, AllOf(HasSubstr("accurate to 2 m"), HasSubstr("Wrote")));
  EXPECT_EQ(nlohmann::json::parse(readFile(scratch_ / "points.xyz.json"))["datum_shift_accuracy_metres"], 2);

  // The points' own system lacks its geoid too.
  writeFile(scratch_ / "site/gcp_list.txt", list("EPSG:7405"));
  runToPoints();
  EXPECT_EQ(report()["frame"]["origin_from"], "control_points");
  for (const char* own : {"EPSG:7405", "EPSG:27700", "EPSG:4277"}) EXPECT_EQ(exportTo(own).status, 0) << own;
  EXPECT_THAT(exportTo("EPSG:32630").output, AllOf(HasSubstr("resurface: for lack of a grid"), HasSubstr("OSTN15")));
  EXPECT_EQ(runProgram({"export", scratch_ / "out", scratch_ / "p.xyz", "--crs", "EPSG:4277", "--units", "m"}).status,
            2);

  fs::remove(scratch_ / "site/gcp_list.txt");
  fly({}, 0.02, R"(<rdf:Description drone-dji:RtkStdLon="0.02" drone-dji:RtkStdHgt="0.02"/>)");
  fs::remove_all(scratch_ / "out");
  runToPoints();
  EXPECT_EQ(exportTo("EPSG:27700").status, 2);
  EXPECT_EQ(exportTo("EPSG:32630").status, 0);
}

TEST_F(Control, OneFlightLineIsLevel) {
  std::vector<Camera> line = site::flight(36, 400);
  line.resize(6);
  for (Camera& camera : line) camera.pose.centre = {camera.pose.centre.x, 0, 10};
  // The photos' longer side lies along the line, and then across it.
  for (int quarter = 0; quarter < 4; ++quarter) {
    fs::remove_all(scratch_ / "out");
    fly({}, 0.5, "", line);
    go();
    const auto cameras = Reconstruction(scratch_ / "out").cameras();
    ASSERT_EQ(cameras.size(), line.size());
    EXPECT_LT(angleBetween(cameras[2].camera.pose.rotation.z, line[2].pose.rotation.z), radians(3)) << quarter;
    EXPECT_EQ(report()["frame"]["origin_from"], "gps");
    for (Camera& camera : line) camera.pose.rotation = fromRotationVector({0, 0, kPi / 2}) * camera.pose.rotation;
  }
}

TEST_F(Control, MarksOfLargerPhotosAreResizedOrRefused) {
  markScale_ = 2;
  writeFile(request_.config.project.control = scratch_ / "points.txt", list());
  fly({}, 1);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("photos of about 800 pixels"));
  fs::remove_all(scratch_ / "out");
  widthAsShot_ = 800;
  fly({}, 1);
  checkWith("p5,p6,p7,p8,p9");
  go();
  EXPECT_LT(norm(worstCheck(5)), 2);
}

TEST_F(Control, HeightsLeaveInTheUnitThatTheyCameIn) {
  constexpr double kFoot = 1200.0 / 3937;
  site_ = {47, -92, 200};
  system_ = "EPSG:26849";
  fly({}, 1);
  request_.until = "mesh";
  request_.config.depth.maxSize = 150;
  const Vec3d truth = inSystem({kPlaces[4].x, kPlaces[4].y, site::heightAt(kPlaces[4])}, system_);
  ASSERT_NEAR(truth.z * kFoot, 200 + 10 * site::heightAt(kPlaces[4]), 0.01);
  for (const auto& [factor, unit] : {std::pair(1.0, "US survey foot"), {kFoot, "m"}}) {
    writeFile(scratch_ / "site/gcp_list.txt",
              list(system_, [factor = factor](size_t /*number*/, Vec3d& at) { at.z *= factor; }));
    EXPECT_THAT(go().doubts(), testing::IsEmpty());
    Reconstruction(scratch_ / "out").exportTo(scratch_ / "dsm.tif", {.what = "dsm"});
    const ReadRaster<float> dsm(scratch_ / "dsm.tif");
    EXPECT_NEAR(dsm.at({truth.x, truth.y}), truth.z * factor, 3 * kPixel / kFoot * factor);
    EXPECT_EQ(dsm.info["bands"][0]["unit"], unit);
  }
}

TEST_F(Control, ACheckPointThatIsFarOffRaisesADoubt) {
  fly({}, 1);
  writeFile(scratch_ / "site/gcp_list.txt",
            list(system_, [](size_t number, Vec3d& at) { at.z += number == 7 ? 17 : 0; }));
  checkWith("p7");
  EXPECT_THAT(go().doubts(), ElementsAre(testing::ContainsRegex("check point p7 is 1[67].* m off")));
}

TEST_F(Control, PositionsOverruleTheTagsAndTheirAccuracyIsHeldAgainstThem) {
  fly({30, 0, 0}, 1);
  const auto tableWithin = [&](double metres) {
    std::string text = "Photo,Latitude,Longitude,Ellipsoidal height,Accuracy\n";
    Random random(2);
    int count = 0;
    for (const Camera& camera : flight()) {
      const Vec3d fix = inSystem(camera.pose.centre + randomVector(random, metres / 10), "EPSG:4326");
      text += fmt::format("{},{:.9f},{:.9f},{:.3f},0.02\n", count++, fix.y, fix.x, fix.z);
    }
    return text;
  };
  writeFile(request_.config.project.positions = scratch_ / "ppk.csv", tableWithin(0.02));
  writeFile(scratch_ / "site/gcp_list.txt", list());
  checkWith("p0,p1,p2,p3,p4,p5,p6,p7,p8,p9");
  EXPECT_THAT(go().doubts(), testing::IsEmpty());
  EXPECT_LT(worstCheck(10).x, 2);

  fs::remove(scratch_ / "site/gcp_list.txt");
  checkWith("none");
  writeFile(scratch_ / "ppk.csv", tableWithin(6));
  EXPECT_THAT(go().doubts(), ElementsAre(HasSubstr("GPS positions")));
  writeFile(scratch_ / "ppk.csv", "EPSG:4326\nother.jpg -7 45 300\n");
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("none of the photos"));
}

TEST_F(Control, SubtitlesPlaceAVideo) {
  fly({}, 0);
  std::string subtitles;
  int second = 0;
  for (const Camera& camera : flight()) {
    const Vec3d fix = inSystem(camera.pose.centre, "EPSG:4326");
    subtitles +=
        fmt::format("{0}\n00:00:{1:02},000 --> 00:00:{0:02},000\n[latitude: {2}] [longitude: {3}] [abs_alt: {4}]\n\n",
                    second + 1, second, fix.y, fix.x, fix.z);
    ++second;
  }
  writeFile(scratch_ / "clip.SRT", subtitles);
  ASSERT_EQ(runCommand({"ffmpeg", "-framerate", "1", "-i", scratch_ / "site/%d.jpg", "-crf", "10", "-pix_fmt",
                        "yuv420p", request_.data.input = scratch_ / "clip.mp4"})
                .status,
            0);
  go();
  EXPECT_EQ(report()["frame"]["origin_from"], "gps");
  EXPECT_LT(report()["frame"]["gps_error_metres"].get<double>(), 0.5);
}

TEST_F(Control, FaultsAreNamed) {
  fly({}, 1);
  request_.config.project.control = scratch_ / "points.txt";
  const auto refusalOf = [&](const std::string& text) {
    writeFile(scratch_ / "points.txt", text);
    return errorOf(Error::Kind::BadInput, [&] { go(); });
  };
  const auto swap = [](size_t /*number*/, Vec3d& at) { std::swap(at.x, at.y); };
  EXPECT_THAT(refusalOf(list("EPSG:32629", swap)), AllOf(HasSubstr("points.txt"), HasSubstr("swapped")));
  EXPECT_THAT(refusalOf(list("local", swap)), HasSubstr("swapped"));
  EXPECT_THAT(refusalOf(list("EPSG:32630")), HasSubstr("km from the photos' GPS"));
  EXPECT_THAT(refusalOf(list("")), HasSubstr("names no coordinate system"));
  checkWith("p1,p3,p5,p6,p7,p8,p9");
  EXPECT_THAT(refusalOf(list("local")), HasSubstr("in a line"));
  checkWith("p0,p1,p3,p5,p6,p7,p8,p9");
  EXPECT_THAT(refusalOf(list("local")), HasSubstr("fewer than three"));
  checkWith("p11");
  EXPECT_THAT(refusalOf(list()), HasSubstr("no point \"p11\""));

  checkWith("none");
  writeFile(scratch_ / "points.txt", list("local", [](size_t number, Vec3d& at) { at.x += number == 6 ? 20 : 0; }));
  go();
  EXPECT_THAT(Reconstruction(scratch_ / "out").warnings(),
              testing::Contains(testing::ContainsRegex("p6 is (19|20).* m off")));
  EXPECT_LT(norm(Reconstruction(scratch_ / "out").cameras()[5].camera.pose.centre - flight()[5].pose.centre * 10), 2);

  // A list that was not asked for does not fail the run.
  request_.config.set("input.control=");
  writeFile(scratch_ / "site/gcp_list.txt", "EPSG:32629\nnonsense\n");
  EXPECT_THAT(go().doubts(), ElementsAre(HasSubstr("gcp_list.txt, line 2")));
}

}  // namespace
}  // namespace resurface
