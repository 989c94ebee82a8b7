#include "datasets/photos/exif.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "datasets/io/text_table.h"
#include "datasets/photos/dji_xmp.h"
#include "datasets/photos/tiff_tags.h"
#include "datasets/photos/xmp.h"

namespace resurface {
namespace {

using Directory = TiffTags::Directory;

// As the EXIF standard numbers them.
constexpr int kMake = 0x10F, kModel = 0x110, kOrientation = 0x112;
constexpr int kFocalLength = 0x920A, kFocalLengthIn35mmFilm = 0xA405, kLensModel = 0xA434;
constexpr int kPixelXDimension = 0xA002, kPixelYDimension = 0xA003;
constexpr int kFocalPlaneXResolution = 0xA20E, kFocalPlaneResolutionUnit = 0xA210;
constexpr int kLatitudeRef = 1, kLatitude = 2, kLongitudeRef = 3, kLongitude = 4, kAltitudeRef = 5, kAltitude = 6;
constexpr int kHorizontalError = 0x1F, kDigitalZoomRatio = 0xA404, kXmp = 700;
constexpr int kDateTimeOriginal = 0x9003, kSubSecTimeOriginal = 0x9291;
constexpr int kInteroperabilityIndex = 1;
constexpr int kDjiCameraPitch = 9, kDjiCameraRoll = 11;  // in its maker notes
constexpr int kAppleAcceleration = 8;                    // likewise

constexpr std::string_view kExifMark{"Exif\0\0", 6};
constexpr std::string_view kXmpMark{"http://ns.adobe.com/xap/1.0/\0", 29};

// The limits are about 7 and 1080 mm in 35 mm terms. A value beyond them more likely comes from a wrong tag than a
// lens.
std::optional<double> unlessAbsurd(double relativeFocal) {
  return relativeFocal > 0.2 && relativeFocal < 30 ? std::optional(relativeFocal) : std::nullopt;
}

std::optional<double> focalFromTags(const TiffTags& tags, Vec2<int> size) {
  const auto number = [&](int tag) { return tags.number(Directory::Exif, tag); };
  if (const std::optional<double> focal = relativeFocalOf(number(kFocalLengthIn35mmFilm), size)) return focal;
  const double unit = number(kFocalPlaneResolutionUnit);
  const double millimetresPerUnit = unit == 3 ? 10 : (unit == 4 ? 1 : 25.4);
  const double focalPixels = number(kFocalLength) * number(kFocalPlaneXResolution) / millimetresPerUnit;
  return unlessAbsurd(focalPixels / greater(number(kPixelXDimension), number(kPixelYDimension)));
}

std::optional<GeoPosition> fixFromTags(const TiffTags& tags) {
  const auto number = [&](int tag, size_t index = 0) { return tags.number(Directory::Gps, tag, index); };
  const auto degrees = [&](int tag) { return number(tag, 0) + number(tag, 1) / 60 + number(tag, 2) / 3600; };
  const auto letter = [&](int tag) { return std::string(tags.text(Directory::Gps, tag))[0]; };
  return fixOf({degrees(kLatitude), degrees(kLongitude), number(kAltitude)}, letter(kLatitudeRef),
               letter(kLongitudeRef), static_cast<int>(clampTo(number(kAltitudeRef), 0.0, 4.0)));
}

std::optional<double> captureTimeFromTags(const TiffTags& tags) {
  namespace chrono = std::chrono;
  std::array<unsigned, 6> parts{};
  auto& [year, month, day, hour, minute, second] = parts;
  std::sscanf(std::string(tags.text(Directory::Exif, kDateTimeOriginal)).c_str(), "%4u:%2u:%2u %2u:%2u:%2u", &year,
              &month, &day, &hour, &minute, &second);
  const chrono::year_month_day date{chrono::year(static_cast<int>(year)), chrono::month(month), chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  const std::string_view digits = tags.text(Directory::Exif, kSubSecTimeOriginal);
  return 86400.0 * static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) + 3600.0 * hour +
         60.0 * minute + second +
         parseNumber("0." + std::string(digits.substr(0, digits.find_first_not_of("0123456789")))).value_or(0);
}

// DJI's pitch is 0 for a level view and -90 straight down; a positive roll lowers the right side.
Vec3d upOfGimbal(const TiffTags& tags, const Xmp& xmp) {
  std::optional<double> pitch = xmp.number("drone-dji:GimbalPitchDegree");
  double roll = xmp.number("drone-dji:GimbalRollDegree").value_or(0);
  if (!pitch && tags.text(Directory::Image, kMake) == "DJI") {
    pitch = tags.number(Directory::MakerNote, kDjiCameraPitch);
    roll = tags.number(Directory::MakerNote, kDjiCameraRoll);
  }
  // Drones without a sensor in the gimbal write zeros.
  if (!pitch || *pitch == 0 || !(magnitude(*pitch) <= 360 && magnitude(roll) <= 360)) return {};
  const auto [sinPitch, cosPitch] = sineCosine(radians(*pitch));
  const auto [sinRoll, cosRoll] = sineCosine(radians(roll));
  return {-sinRoll * cosPitch, -cosRoll * cosPitch, sinPitch};
}

// An iPhone records gravity in its own frame: x to the right of its screen, y to the top, and z out of it. The back
// camera's pixels are stored with the phone's left side down. If they have been rotated since, `shownUp` tells how.
Vec3d upOfPhone(const TiffTags& tags, Vec2<int> size, const Vec2d& shownUp) {
  const auto along = [&](size_t axis) { return tags.number(Directory::MakerNote, kAppleAcceleration, axis); };
  Vec3d up{along(1), along(0), along(2)};
  if (tags.text(Directory::Image, kMake) != "Apple" || !(magnitude(norm(up) - 1) < 0.1) ||
      tags.text(Directory::Exif, kLensModel).find("front") != std::string_view::npos)
    return {};
  const bool isTurned = size.y > size.x;
  if (isTurned) up = {-up.y, up.x, up.z};
  if (dot(Vec2d{up.x, up.y}, shownUp) < (isTurned ? 0 : -0.5)) up = {-up.x, -up.y, up.z};
  return normalized(up);
}

SensorTags sensorsFromTags(const TiffTags& tags, const Xmp& xmp, const std::optional<GeoPosition>& fix,
                           const Vec3d& phoneUp) {
  const auto rtk = [&](const char* name) { return xmp.number(name).value_or(0); };
  const auto plausible = [](double metres) { return metres > 0 && metres < 1e5 ? metres : 0; };
  const double ofRtk = plausible(greater(rtk("drone-dji:RtkStdLat"), rtk("drone-dji:RtkStdLon")));
  const auto firstOf = [&](std::initializer_list<double> figures) {
    const auto* found = std::ranges::find_if(figures, [&](double metres) { return plausible(metres) > 0; });
    return found == figures.end() ? 0 : *found;
  };
  // An altitude of exactly 0 is what phones write when they have none.
  const bool hasAltitude = (fix ? fix->altitude : tags.number(Directory::Gps, kAltitude)) != 0;
  return {firstOf({ofRtk, rtk("Camera:GPSXYAccuracy"), tags.number(Directory::Gps, kHorizontalError)}),
          hasAltitude ? firstOf({rtk("drone-dji:RtkStdHgt"), rtk("Camera:GPSZAccuracy")}) : INFINITY,
          norm(phoneUp) > 0 ? phoneUp : upOfGimbal(tags, xmp)};
}

// What follows `mark` in the APP1 segment that starts with it, up to the end of the file if `isOpenEnded`. A JPEG
// starts with segments, each a marker of two bytes and a length that counts itself.
std::string_view segmentOf(std::string_view jpeg, std::string_view mark, bool isOpenEnded) {
  constexpr char kStartOfScan = '\xDA';
  if (jpeg.starts_with(mark)) return jpeg.substr(mark.size());
  for (size_t at = jpeg.find('\xFF', 2); at < jpeg.size() && at + 4 <= jpeg.size() && jpeg[at + 1] != kStartOfScan;) {
    const size_t length = static_cast<uint8_t>(jpeg[at + 2]) << 8U | static_cast<uint8_t>(jpeg[at + 3]);
    if (jpeg[at + 1] == '\xE1' && jpeg.substr(at + 4).starts_with(mark))
      return jpeg.substr(at + 4 + mark.size(), isOpenEnded ? jpeg.size() : length - 2 - mark.size());
    at = jpeg.find('\xFF', jpeg[at + 1] == '\xFF' ? at + 1 : at + 2 + length);
  }
  return {};
}

// Google's Photo Sphere tags. A partial panorama names the size of the whole beside its own.
bool isWholeSphere(const Xmp& xmp) {
  const auto isWhole = [&](const char* own, const char* full) {
    const std::optional<double> size = xmp.number(own);
    return !size || xmp.number(full).value_or(*size) == *size;
  };
  return xmp.text("GPano:ProjectionType") == "equirectangular" &&
         isWhole("GPano:CroppedAreaImageWidthPixels", "GPano:FullPanoWidthPixels") &&
         isWhole("GPano:CroppedAreaImageHeightPixels", "GPano:FullPanoHeightPixels");
}

// Makers write "Fisheye", "FISH-EYE" and "Fish Eye".
bool namesFisheye(std::string_view lensModel) {
  std::string letters;
  for (const unsigned char letter : lensModel) {
    if (std::isalpha(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters.find("fisheye") != std::string::npos;
}

Exif exifOfTags(const TiffTags& tags, const Xmp& xmp, bool withOrientation, Vec2<int> size) {
  const double stated = withOrientation ? tags.number(Directory::Image, kOrientation) : 1;
  const int orientation = stated >= 1 && stated <= 8 ? static_cast<int>(stated) : 1;
  const double zoom = tags.number(Directory::Exif, kDigitalZoomRatio);
  const bool isZoomed = zoom > 1.01;
  std::optional<GeoPosition> fix = fixFromTags(tags);
  if (!fix) fix = fixInXmp(xmp);
  return {fmt::format("{}\n{}\n{:f}\n{:f}{}", tags.text(Directory::Image, kMake), tags.text(Directory::Image, kModel),
                      tags.number(Directory::Exif, kFocalLength), tags.number(Directory::Exif, kFocalLengthIn35mmFilm),
                      isZoomed ? fmt::format("\n{:f}", zoom) : ""),
          isZoomed ? std::nullopt : focalFromTags(tags, size),
          upOfOrientation(orientation),
          fix,
          orientation,
          tags.text(Directory::Interoperability, kInteroperabilityIndex) == "R03",
          sensorsFromTags(tags, xmp, fix, upOfPhone(tags, size, upOfOrientation(orientation))),
          isWholeSphere(xmp),
          namesFisheye(tags.text(Directory::Exif, kLensModel)),
          isZoomed ? std::nullopt : calibrationInXmp(xmp),
          captureTimeFromTags(tags),
          greater(tags.number(Directory::Exif, kPixelXDimension), tags.number(Directory::Exif, kPixelYDimension))};
}

}  // namespace

// The 35 mm equivalent focal length gives the same angle across the diagonal of a 36 by 24 mm frame. A photo that is
// clearly wider than that frame, such as 16:9, was cropped from a 4:3 sensor, and its tag is the whole sensor's.
std::optional<double> relativeFocalOf(double equivalentMillimetres, Vec2<int> size) {
  const double aspect = 1.0 * lesser(size.x, size.y) / greater(size.x, size.y);
  const double diagonal = norm(Vec2d{1, aspect < 0.6 ? 0.75 : aspect});
  return unlessAbsurd(equivalentMillimetres / 36 * (diagonal / norm(Vec2d{1, 24.0 / 36})));
}

Vec2d upOfOrientation(int orientation) {
  if (orientation == 3 || orientation == 4) return {0, 1};
  if (orientation == 5 || orientation == 6) return {-1, 0};
  if (orientation == 7 || orientation == 8) return {1, 0};
  return {0, -1};
}

// Since EXIF 3.0, an altitude reference of 1 is below the ellipsoid and 3 below sea level.
std::optional<GeoPosition> fixOf(const GeoPosition& magnitudes, char latitudeRef, char longitudeRef, int altitudeRef) {
  if (magnitudes.latitude == 0 && magnitudes.longitude == 0) return std::nullopt;
  const auto negatedIf = [](bool isNegative, double value) { return isNegative ? -magnitude(value) : value; };
  return GeoPosition{negatedIf(latitudeRef == 'S', magnitudes.latitude),
                     negatedIf(longitudeRef == 'W', magnitudes.longitude),
                     negatedIf(altitudeRef == 1 || altitudeRef == 3, magnitudes.altitude)};
}

Exif readBareExif(std::string_view bytes, bool withOrientation, Vec2<int> size, std::string_view xmp) {
  const TiffTags tags(bytes);
  return exifOfTags(tags, Xmp(xmp.empty() ? tags.bytes(Directory::Image, kXmp) : xmp), withOrientation, size);
}

Exif readExif(std::string_view fileBytes, Vec2<int> size) {
  return exifOfTags(TiffTags(segmentOf(fileBytes, kExifMark, true)), Xmp(segmentOf(fileBytes, kXmpMark, false)), true,
                    size);
}

}  // namespace resurface
