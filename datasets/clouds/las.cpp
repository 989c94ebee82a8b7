#include "datasets/clouds/las.h"

#include <fmt/core.h>

#include <GeographicLib/LocalCartesian.hpp>
#include <GeographicLib/TransverseMercator.hpp>
#include <GeographicLib/UTMUPS.hpp>

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr uint16_t kHeaderBytes = 375;
constexpr uint16_t kPointBytes = 36;

struct UtmZone {
  int number;
  bool isNorth;

  [[nodiscard]] int epsg() const { return GeographicLib::UTMUPS::EncodeEPSG(number, isNorth); }

  [[nodiscard]] std::string wkt() const {
    return fmt::format(
        R"(PROJCS["WGS 84 / UTM zone {}{}",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
        R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]],)"
        R"(PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",{}],)"
        R"(PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],PARAMETER["false_northing",{}],)"
        R"(UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH],AUTHORITY["EPSG","{}"]])",
        number, isNorth ? 'N' : 'S', 6 * number - 183, isNorth ? 0 : 10000000, epsg());
  }
};

// Points across the equator or in the next zone stay in the origin's UTM zone.
UtmZone projectToUtm(const GeoPosition& origin, std::vector<Vec3d>& positions) {
  using GeographicLib::UTMUPS;
  const UtmZone zone{UTMUPS::StandardZone(origin.latitude, origin.longitude, UTMUPS::UTM), origin.latitude >= 0};
  const GeographicLib::LocalCartesian local(origin.latitude, origin.longitude, origin.altitude);
  positions = gpu::collect<Vec3d>(positions.size(), [&](size_t i, std::vector<Vec3d>& projected) {
    GeoPosition geodetic{};
    local.Reverse(positions[i].x, positions[i].y, positions[i].z, geodetic.latitude, geodetic.longitude,
                  geodetic.altitude);
    Vec2d grid{};
    GeographicLib::TransverseMercator::UTM().Forward(6 * zone.number - 183, geodetic.latitude, geodetic.longitude,
                                                     grid.x, grid.y);
    projected.push_back({grid.x + 500000, grid.y + (zone.isNorth ? 0 : 10000000), geodetic.altitude});
  });
  return zone;
}

std::string fixedText(std::string text, size_t size) {
  text.resize(size);
  return text;
}

std::string coordinateSystemRecord(const UtmZone& zone) {
  const std::string wkt = zone.wkt() + '\0';
  std::string record = std::string(2, '\0') + fixedText("LASF_Projection", 16);
  appendPacked(record, uint16_t{2112}, static_cast<uint16_t>(wkt.size()));
  return record + fixedText("", 32) + wkt;
}

}  // namespace

int writeLas(const Path& path, std::vector<Vec3d> positions, std::span<const Rgb> colours,
             const std::optional<GeoPosition>& origin) {
  const std::optional<UtmZone> zone = origin ? std::optional(projectToUtm(*origin, positions)) : std::nullopt;
  Vec3d low = positions.empty() ? Vec3d{} : positions[0];
  Vec3d high = low;
  for (const Vec3d& position : positions) {
    low = {lesser(low.x, position.x), lesser(low.y, position.y), lesser(low.z, position.z)};
    high = {greater(high.x, position.x), greater(high.y, position.y), greater(high.z, position.z)};
  }
  // The step is as fine as 32 bits allow, which is finer than the floats that the points were computed in.
  const Vec3d offset{std::floor(low.x), std::floor(low.y), std::floor(low.z)};
  double stepsPerUnit = 1e9;
  while (norm(high - offset) * stepsPerUnit > 2e9) stepsPerUnit /= 10;
  const auto quantised = [&](const Vec3d& position) {
    return ((position - offset) * stepsPerUnit + Vec3d{0.5, 0.5, 0.5}).as<int32_t>();
  };
  low = quantised(low).as<double>() / stepsPerUnit + offset;
  high = quantised(high).as<double>() / stepsPerUnit + offset;

  const std::string records = zone ? coordinateSystemRecord(*zone) : "";
  constexpr uint16_t kSystemIsWkt = 16;
  std::string bytes = "LASF";
  appendPacked(bytes, uint16_t{0}, kSystemIsWkt, std::array<char, 16>{}, uint8_t{1}, uint8_t{4});
  bytes += fixedText("OTHER", 32) + fixedText("resurface", 32);
  appendPacked(bytes, uint32_t{0}, kHeaderBytes, static_cast<uint32_t>(kHeaderBytes + records.size()),
               zone ? uint32_t{1} : 0, uint8_t{7}, kPointBytes, std::array<uint32_t, 6>{},
               Vec3d{1, 1, 1} / stepsPerUnit, offset, high.x, low.x, high.y, low.y, high.z, low.z,
               std::array<uint32_t, 5>{}, uint64_t{positions.size()}, std::array<uint64_t, 15>{positions.size()});
  OutputFile file(path);
  file.write(bytes + records);
  for (size_t i = 0; i < positions.size(); ++i) {
    constexpr uint8_t kFirstReturnOfOne = 0x11;
    const Vec3i colour = Vec3i{colours[i].r, colours[i].g, colours[i].b} * 257;
    const auto row =
        packed(quantised(positions[i]), uint16_t{0}, kFirstReturnOfOne, std::array<char, 15>{}, colour.as<uint16_t>());
    static_assert(sizeof(row) == kPointBytes);
    file.write({row.data(), row.size()});
  }
  file.commit();
  return zone ? zone->epsg() : 0;
}

}  // namespace resurface
