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
  SurveyTable table = controlTableAt(scratch / "list.txt");
  return readControlFile(table);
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

TEST(ControlFile, ReadsATableByItsHeadings) {
  for (const char* text :
       {"Name,Easting,Northing,Elevation\n101,500123.5,4000.25,7\n",
        "Point,Northing,Easting,Elevation,Code\n101,4000.25,500123.5,7,20\nTotal,4000.25,500123.5,7,\n",
        "Site survey 2026\nsep=;\nZ [m];X [m];Y [m];Remark;ID\n7;500 123,5;4.000,25;;101\n",
        "Name,X,Y,Z,Remark\n-,m,m,m,\n101,500123.5,4000.25,7,\"two\nlines\"\n", "x y z name\n500123.5 4000.25 7 101\n",
        "# Label\tX/Easting\tY/Northing\tZ/Altitude\n101\t500123.5\t4000.25\t7\n",
        "\"Name\",\"Note\",\"E\",\"N\",\"H\"\r101,\"nail, north\",\"500,123.5\",4000.25,7\r"}) {
    const ControlFile file = controlIn(text);
    ASSERT_EQ(file.points.size(), 1U) << text;
    EXPECT_EQ(file.points[0].name, "101") << text;
    EXPECT_EQ(norm(file.points[0].position - Vec3d{500123.5, 4000.25, 7}), 0) << text;
    EXPECT_FALSE(file.points[0].accuracy) << text;
  }
}

TEST(ControlFile, ColumnsMayComeInAnyOrder) {
  std::array<std::pair<std::string, std::string>, 7> columns{{{"Name", "7"},
                                                              {"Easting", "1"},
                                                              {"Northing", "2"},
                                                              {"Height (ft)", "3"},
                                                              {"Horizontal accuracy (cm)", "2"},
                                                              {"Vertical accuracy", "0.5"},
                                                              {"Remark", ""}}};
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    std::swap(columns[random.below(columns.size())], columns[random.below(columns.size())]);
    const char separator = std::array{',', ';', '\t'}.at(trial % 3);
    std::string headings;
    std::string row;
    for (const auto& [heading, cell] : columns) {
      headings += heading + separator;
      row += cell + separator;
    }
    const ControlFile file = controlIn(headings.append("\n").append(row));
    ASSERT_EQ(file.points.size(), 1U) << headings;
    EXPECT_EQ(norm(file.points[0].position - Vec3d{1, 2, 3}), 0) << headings;
    EXPECT_EQ(norm(file.points[0].accuracy.value() - Vec2d{0.02, 0.5}), 0) << headings;
    EXPECT_EQ(file.heightUnit, 0.3048);
  }
}

TEST(ControlFile, ReadsARowOfUnitsAMinusSignAndInchMarks) {
  const ControlFile file = controlIn("Name,X,Y,Z,Remark\n,ft,ft,ft,\na,\u22121,2,3,5/8\" rebar\nb,4,5,6,1/2\" pipe\n");
  ASSERT_EQ(file.points.size(), 2U);
  EXPECT_EQ(file.points[0].position.x, -1);
  EXPECT_EQ(file.heightUnit, 0.3048);
}

TEST(ControlFile, TakesADatumShiftForItsSystemAndReadsUtf16) {
  const std::string system = "+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7";
  std::string wide = "\xFF\xFE";
  for (const char letter : system + "\r\np 1 2 3\r\n") wide += {letter, '\0'};
  const ControlFile file = controlIn(wide);
  EXPECT_EQ(file.system, system);
  EXPECT_EQ(file.points.size(), 1U);
}

TEST(ControlFile, RefusesAnEmptyCellAndWhatHasTwoReadings) {
  for (const auto& [text, cause] : {std::pair("Name,X,Y,Z,Accuracy\np,1,2,,0.02\n", "the cell \"Z\" of p is empty"),
                                    {"p,1,,3,0.02\n", "cell 3 is empty"},
                                    {"Name,X,Y,Z\np,1,5,2,3\n", "5 cells under 4 headings"},
                                    {"500.5,4000.5,7.5,101\n", "the first number or the last"},
                                    {"1,500.5,4000.5,7.5,20\n", "an accuracy or a code"}})
    EXPECT_THAT(errorOf(Error::Kind::BadInput, [text = text] { controlIn(text); }), HasSubstr(cause));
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
