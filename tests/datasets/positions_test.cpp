#include "datasets/control/flight_log.h"
#include "datasets/control/photo_positions.h"
#include "tests/support.h"

namespace resurface {
namespace {

TEST(PhotoPositions, AreReadFromGeoTxtAndFromPpkTables) {
  const Scratch scratch;
  for (const char* text : {"EPSG:4326\na.jpg -7.5 45.25 310 90 -89 0 0.02 0.04 remark\n",
                           "Image,Latitude,Longitude,Height,Ellipsoidal height,sdn,sde,sdu\n"
                           "a.jpg,45.25,-7.5,255,310,0.01,0.02,0.04\n",
                           "Photo;Lon (deg);Lat (deg);Alt (m);Horizontal accuracy;Vertical accuracy\n"
                           "a.jpg;-7,5;45,25;310;0,02;0,04\n"}) {
    writeFile(scratch / "geo.txt", text);
    SurveyTable table = positionTableAt(scratch / "geo.txt");
    const std::vector<PhotoPosition> rows = readPhotoPositions(table);
    ASSERT_EQ(rows.size(), 1U) << text;
    EXPECT_EQ(rows[0].photo, "a.jpg");
    EXPECT_EQ(norm(rows[0].position - Vec3d{-7.5, 45.25, 310}), 0) << text;
    EXPECT_EQ(norm(rows[0].accuracy.value() - Vec2d{0.02, 0.04}), 0) << text;
  }
}

TEST(FlightLog, ReadsEachDronesSpelling) {
  for (const std::string cue : {"[iso : 100] [latitude: 45.25] [longitude: -7.5] [rel_alt: 50.0 abs_alt: 310.0]",
                                "[latitude : 45.25] [longtitude : -7.5] [altitude: 310.0]",
                                "HOME(-7.4,45.2) 2026.01.01 10:00:00\r\nGPS(-7.5,45.25,17) BAROMETER:310.0",
                                "F/2.8, SS 100, GPS (-7.5, 45.25, 19), D 24.5m, H 310.00m, H.S 2.1m/s"}) {
    const GeoPosition found = FlightLog("1\r\n00:00:00,000 --> 00:00:01,000\r\n" + cue + "\r\n").at(0.5).value();
    EXPECT_THAT((std::array{found.latitude, found.longitude, found.altitude}), ElementsAre(45.25, -7.5, 310)) << cue;
  }
}

TEST(FlightLog, InterpolatesBetweenFixesAndNotAcrossGaps) {
  const FlightLog log(
      "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 10] [longitude: 20] [abs_alt: 30]\n\n"
      "2\n00:00:01,000 --> 00:00:02,000\n[latitude: 11] [longitude: 22] [abs_alt: 34]\n\n"
      "3\n00:00:02,000 --> 00:00:09,000\n[latitude: 0] [longitude: 0] [abs_alt: 34]\n\n"
      "4\n00:00:09,000 --> 00:00:10,000\n[latitude: 12] [longitude: 22] [abs_alt: 34]\n");
  const GeoPosition found = log.at(0.25).value();
  EXPECT_THAT((std::array{found.latitude, found.longitude, found.altitude}), ElementsAre(10.25, 20.5, 31));
  EXPECT_FALSE(log.at(5));
  EXPECT_FALSE(log.at(11));
  EXPECT_TRUE(FlightLog("1\n00:00:00,000 --> 00:00:01,000\nHello\n").isEmpty());
}

}  // namespace
}  // namespace resurface
