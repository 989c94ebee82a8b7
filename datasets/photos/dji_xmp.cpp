#include "datasets/photos/dji_xmp.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace resurface {

std::optional<Intrinsics> calibrationInXmp(const Xmp& xmp, bool isRaw) {
  const double focal = xmp.number("drone-dji:CalibratedFocalLength").value_or(0);
  // These are the middle of the photo, whatever their names say.
  const Vec2d middle{xmp.number("drone-dji:CalibratedOpticalCenterX").value_or(0),
                     xmp.number("drone-dji:CalibratedOpticalCenterY").value_or(0)};
  if (!(middle.x > 100 && middle.y > 100 && middle.x < 1e5 && middle.y < 1e5)) return std::nullopt;
  const auto isFocal = [&](double value) { return value > 0.3 * middle.x && value < 100 * middle.x; };
  if (!isFocal(focal)) return std::nullopt;
  const Intrinsics plain = Intrinsics::centred(static_cast<int>(std::lround(2 * middle.x)),
                                               static_cast<int>(std::lround(2 * middle.y)), focal);
  if (!isRaw && xmp.number("drone-dji:DewarpFlag") != 0) return plain;

  // A date, and after a semicolon fx, fy, the principal point from the middle, k1, k2, p1, p2 and k3.
  const std::string_view data = xmp.text("drone-dji:DewarpData");
  std::string list(data.substr(data.find(';') + 1));
  std::ranges::replace(list, ',', ' ');
  std::istringstream numbers(list);
  std::array<double, 9> values{};
  for (double& value : values) numbers >> value;
  const auto [fx, fy, cx, cy, k1, k2, p1, p2, k3] = values;
  const bool isPlausible = numbers && isFocal(fx) && isFocal(fy) && norm(Vec2d{cx, cy}) < 0.2 * middle.y &&
                           norm(Vec3d{k1, k2, k3}) < 2 && norm(Vec2d{p1, p2}) < 0.1;
  if (!isPlausible) return plain;
  return Intrinsics{plain.width, plain.height, fx, fy, plain.cx + cx, plain.cy + cy, {k1, k2, p1, p2, k3}};
}

std::optional<GeoPosition> fixInXmp(const Xmp& xmp) {
  const double latitude = xmp.number("drone-dji:GpsLatitude").value_or(0);
  // Older firmware misspells it.
  const double longitude =
      xmp.number("drone-dji:GpsLongitude").value_or(xmp.number("drone-dji:GpsLongtitude").value_or(0));
  const double altitude = xmp.number("drone-dji:AbsoluteAltitude").value_or(0);
  const bool isPlace = magnitude(latitude) <= 90 && magnitude(longitude) <= 180 && magnitude(altitude) < 1e5;
  if (!isPlace || (latitude == 0 && longitude == 0)) return std::nullopt;
  return GeoPosition{latitude, longitude, altitude};
}

}  // namespace resurface
