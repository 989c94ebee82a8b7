#include "geometry/frame/geodesy.h"

#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr double kEquatorRadius = 6378137;
constexpr double kFlattening = 1 / 298.257223563;
constexpr double kEccentricitySquared = kFlattening * (2 - kFlattening);

// Rows are east, north and up, in Earth-centred coordinates.
Mat3d frameAt(const GeoPosition& position) {
  const auto [sinLat, cosLat] = sineCosine(radians(position.latitude));
  const auto [sinLon, cosLon] = sineCosine(radians(position.longitude));
  return {
      {-sinLon, cosLon, 0}, {-sinLat * cosLon, -sinLat * sinLon, cosLat}, {cosLat * cosLon, cosLat * sinLon, sinLat}};
}

Vec3d earthCentred(const GeoPosition& position) {
  const Vec3d up = frameAt(position).z;
  const double toAxis = kEquatorRadius / std::sqrt(1 - kEccentricitySquared * up.z * up.z);
  return up * (toAxis + position.altitude) - Vec3d{0, 0, kEccentricitySquared * toAxis * up.z};
}

}  // namespace

Vec3d toLocal(const GeoPosition& origin, const GeoPosition& position) {
  return frameAt(origin) * (earthCentred(position) - earthCentred(origin));
}

std::optional<GeoPosition> middleOf(std::span<const std::optional<GeoPosition>> fixes) {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<double> altitudes;
  for (const std::optional<GeoPosition>& fix : fixes) {
    if (!fix) continue;
    latitudes.push_back(fix->latitude);
    longitudes.push_back(fix->longitude);
    altitudes.push_back(fix->altitude);
  }
  if (latitudes.empty()) return std::nullopt;
  return GeoPosition{median(latitudes), median(longitudes), median(altitudes)};
}

std::vector<std::optional<Vec3d>> localPositions(std::span<const std::optional<GeoPosition>> fixes) {
  return localPositions(fixes, middleOf(fixes).value_or(GeoPosition{}));
}

std::vector<std::optional<Vec3d>> localPositions(std::span<const std::optional<GeoPosition>> fixes,
                                                 const GeoPosition& origin) {
  std::vector<std::optional<Vec3d>> positions(fixes.size());
  for (size_t i = 0; i < fixes.size(); ++i) {
    if (fixes[i]) positions[i] = toLocal(origin, *fixes[i]);
  }
  return positions;
}

}  // namespace resurface
