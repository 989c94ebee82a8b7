#include "datasets/control/control_file.h"

#include "datasets/crs/reprojection.h"
#include "datasets/photos/dji_xmp.h"
#include "datasets/photos/photo_file.h"
#include "tests/support.h"

namespace resurface {
namespace {

ControlFile controlIn(const std::string& text) {
  const Scratch scratch;
  writeFile(scratch / "list.txt", text);
  return readControlFile(scratch / "list.txt");
}

TEST(ControlFile, ReadsAListHoweverItWasSaved) {
  for (const char* text :
       {"EPSG:32611\n500.5 4000 7 10 20.25 a.jpg p1\n500.5 4000 7 30 40 b.jpg p1 extra\n",
        "\xEF\xBB\xBF"
        "EPSG:32611\t\t\r\n\r\n# site\r\n500.5\t4000\t7\t10\t20.25\ta.jpg\tp1\r\n500.5 4000 7\t30 40\tb.jpg\tp1",
        "EPSG:32611;;;\nx;y;z;column;row;photo;name\n500,5;4000;7;10;20,25;a.jpg;p1\n;;;\n500,5;4000;7;30;40;b.jpg;"
        "p1\n",
        "\"EPSG:32611\",,\n500.5, 4000, 7, 10, 20.25, \"a.jpg\", p1\n500.5,4000,7,30,40,b.jpg,p1\n"}) {
    const ControlFile file = controlIn(text);
    EXPECT_EQ(file.system, "EPSG:32611") << text;
    ASSERT_EQ(file.points.size(), 1U) << text;
    const ControlPoint& point = file.points[0];
    EXPECT_EQ(point.name, "p1");
    EXPECT_EQ(norm(point.position - Vec3d{500.5, 4000, 7}), 0);
    ASSERT_EQ(point.marks.size(), 2U);
    EXPECT_EQ(point.marks[0].photo, "a.jpg");
    EXPECT_EQ(norm(point.marks[0].pixel - Vec2d{10, 20.25}), 0);
  }
}

TEST(ControlFile, ReadsPointsWithoutNamesMarksOrHeights) {
  const ControlFile file = controlIn(
      "WGS84 UTM 54N\n1 2 NaN 5 6 a.jpg\n1 2 NaN 7 8 b.jpg\n12 3 4 5 0.02 0.05\nnail\t3\t4\t6\n3\t4\t6\t1\t1\tmy "
      "photo.jpg\tnail\n");
  EXPECT_EQ(file.system, "WGS84 UTM 54N");
  ASSERT_EQ(file.points.size(), 3U);
  EXPECT_TRUE(std::isnan(file.points[0].position.z));
  EXPECT_EQ(file.points[0].marks.size(), 2U);
  EXPECT_EQ(file.points[1].name, "12");
  EXPECT_EQ(file.points[1].accuracy.value().y, 0.05);
  EXPECT_EQ(file.points[2].marks.at(0).photo, "my photo.jpg");
}

TEST(ControlFile, NamesTheLineAtFault) {
  for (const char* line : {"1 2 3 4 x a.jpg q", "1 2 9 4 5 b.jpg p", "q 1 2", "q 1 2 #N/A", "q 1 2 3 -1"}) {
    EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { controlIn(std::string("local\n1 2 3 4 5 a.jpg p\n") + line); }),
                HasSubstr("list.txt, line 3"))
        << line;
  }
}

// The central meridian of zone 11 is at 117 west, where the scale is 0.9996, and 45 north is 4984944.378 m from the
// equator.
TEST(ControlFile, EachFormOfItsHeaderGivesTheSamePlace) {
  for (const char* header : {"EPSG:32611", "WGS84 UTM 11N", "+proj=utm +zone=11 +datum=WGS84 +units=m +no_defs"}) {
    const GeoPosition found = Reprojection::toGeodetic(CoordinateSystem::named(header),
                                                       std::array{Vec3d{500000, 0.9996 * 4984944.378, 12}})[0];
    EXPECT_EQ(CoordinateSystem::named(header).epsg(), 32611);
    EXPECT_NEAR(found.latitude, 45, 1e-8);
    EXPECT_NEAR(found.longitude, -117, 1e-8);
    EXPECT_EQ(found.altitude, 12);
  }
  EXPECT_EQ(Reprojection::toGeodetic(CoordinateSystem::named("EPSG:4326"), std::array{Vec3d{-117, 45, 1}})[0].latitude,
            45);
}

TEST(DjiXmp, GivesTheFactorysCalibration) {
  const std::string tags =
      R"(<d drone-dji:CalibratedFocalLength="3000" drone-dji:CalibratedOpticalCenterX="2000" )"
      R"(drone-dji:CalibratedOpticalCenterY="1500" drone-dji:DewarpData=" 2020-01-02;2990,2980,-4,23,-0.25,0.1,0.001,0.002,-0.03" )";
  EXPECT_EQ(calibrationInXmp(Xmp(tags + R"(drone-dji:DewarpFlag="0"/>)")),
            (Intrinsics{4000, 3000, 2990, 2980, 1995.5, 1522.5, {-0.25, 0.1, 0.001, 0.002, -0.03}}));
  EXPECT_EQ(calibrationInXmp(Xmp(tags + R"(drone-dji:DewarpFlag="1"/>)")), Intrinsics::centred(4000, 3000, 3000));
  EXPECT_FALSE(calibrationInXmp(Xmp()));
}

// The values are as ExifTool prints them.
TEST(DjiXmp, OfAPhantom4RtkIsRead) {
  if (sharedData("odd/rtk").empty()) GTEST_SKIP() << "../shared/data is absent";
  const Path file = std::ranges::min(std::vector<Path>(std::filesystem::directory_iterator(sharedData("odd/rtk")), {}));
  const Exif exif = decodePhoto(readFile(file), file).exif;
  EXPECT_NEAR(exif.position.value().latitude, 24 + 40 / 60.0 + 49.00 / 3600, 3e-6);
  EXPECT_NEAR(exif.position.value().longitude, 120 + 57 / 60.0 + 6.13 / 3600, 3e-6);
  EXPECT_EQ(exif.sensors.heightError, 0.02382);
  EXPECT_EQ(exif.calibration.value().fx, 3657.02);
  EXPECT_EQ(exif.calibration.value().distortion.k1, -0.267098);
}

}  // namespace
}  // namespace resurface
