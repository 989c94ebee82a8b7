#include "datasets/vectors/polygon_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/crs/coordinate_system.h"
#include "datasets/io/limits.h"
#include "datasets/rasters/gdal_errors.h"
#include "datasets/vectors/ogr_objects.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

[[noreturn]] void refusePolygons(const Path& path, std::string_view cause) {
  throw Error(Error::Kind::BadInput,
              fmt::format("{} {}. Give polygons as GeoJSON, GeoPackage, Shapefile, KML or DXF.", path.string(), cause));
}

// A drawing has closed lines in place of polygons.
std::vector<std::vector<Vec2d>> ringsOf(OGRGeometryH geometry) {
  std::vector<std::vector<Vec2d>> rings;
  for (std::vector<OGRGeometryH> parts{geometry}; !parts.empty();) {
    OGRGeometryH part = parts.back();
    parts.pop_back();
    const int members = libGdal().OGR_G_GetGeometryCount(part);
    for (int i = 0; i < members; ++i) parts.push_back(libGdal().OGR_G_GetGeometryRef(part, i));
    std::vector<Vec2d> ring(members > 0 ? 0 : libGdal().OGR_G_GetPointCount(part));
    for (int i = 0; i < std::ssize(ring); ++i) ring[i] = {libGdal().OGR_G_GetX(part, i), libGdal().OGR_G_GetY(part, i)};
    if (ring.size() < 4) continue;
    if (norm(ring.front() - ring.back()) < 1e-6 * norm(ring.front() - ring[ring.size() / 2]))
      rings.push_back(std::move(ring));
  }
  return rings;
}

std::string nameOf(OGRFeatureH feature, size_t number) {
  for (const char* field : {"name", "label", "title", "id"}) {
    const int index = libGdal().OGR_F_GetFieldIndex(feature, field);
    if (std::string name = index < 0 ? "" : libGdal().OGR_F_GetFieldAsString(feature, index); !name.empty())
      return name;
  }
  return std::to_string(number);
}

// GeoJSON that names no system counts as degrees, which its numbers may rule out.
OgrOwned systemOfLayer(OGRLayerH layer, const NamedPolygon& first) {
  OGRSpatialReferenceH own = libGdal().OGR_L_GetSpatialRef(layer);
  const Vec2d& corner = first.rings[0][0];
  const bool isPlace = own != nullptr && (libGdal().OSRIsProjected(own) != 0 ||
                                          (libGdal().OSRIsGeographic(own) != 0 && magnitude(corner.x) <= 360 &&
                                           magnitude(corner.y) <= 90 &&
                                           !std::string_view(libGdal().OSRGetName(own)).starts_with("Undefined")));
  return {isPlace ? libGdal().OSRClone(own) : nullptr, libGdal().OSRDestroySpatialReference};
}

bool carryOver(std::span<NamedPolygon> polygons, OGRSpatialReferenceH from, OGRSpatialReferenceH to) {
  const OgrOwned way(libGdal().OCTNewCoordinateTransformation(from, to), libGdal().OCTDestroyCoordinateTransformation);
  bool isDone = way != nullptr;
  for (NamedPolygon& polygon : polygons) {
    for (std::vector<Vec2d>& ring : polygon.rings) {
      for (Vec2d& corner : ring)
        isDone = isDone && libGdal().OCTTransform(way.get(), 1, &corner.x, &corner.y, nullptr) != 0;
    }
  }
  return isDone;
}

}  // namespace

std::vector<NamedPolygon> readPolygons(const Path& path, const std::string& source, const std::string& target) {
  // Other drivers, and names that are no files, could reach for the network.
  constexpr std::array<const char*, 7> kDrivers{"GeoJSON", "GPKG", "ESRI Shapefile", "LIBKML", "KML", "DXF", nullptr};
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) refusePolygons(path, "is no file");
  requireSizeAtMost(path, limits::kListBytes);
  const GdalErrors errors;
  const OgrOwned dataset = ownedDataset(
      libGdal().GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR, kDrivers.data(), nullptr, nullptr));
  if (!dataset)
    refusePolygons(path, errors.first().empty() ? "is of no known format" : "is damaged: " + printable(errors.first()));
  const OgrOwned to = spatialReferenceOf(target);
  std::vector<NamedPolygon> polygons;
  for (int i = 0; i < libGdal().GDALDatasetGetLayerCount(dataset.get()); ++i) {
    OGRLayerH layer = libGdal().GDALDatasetGetLayer(dataset.get(), i);
    const size_t first = polygons.size();
    while (const OgrOwned feature{libGdal().OGR_L_GetNextFeature(layer), libGdal().OGR_F_Destroy}) {
      OGRGeometryH geometry = libGdal().OGR_F_GetGeometryRef(feature.get());
      if (geometry == nullptr) continue;
      const OgrOwned straight(libGdal().OGR_G_GetLinearGeometry(geometry, 1, nullptr), libGdal().OGR_G_DestroyGeometry);
      NamedPolygon polygon{nameOf(feature.get(), polygons.size() + 1), ringsOf(straight.get())};
      if (!polygon.rings.empty()) polygons.push_back(std::move(polygon));
    }
    if (polygons.size() == first) continue;
    const OgrOwned from = source.empty() ? systemOfLayer(layer, polygons[first])
                                         : spatialReferenceOf(CoordinateSystem::named(source).definition);
    if (from && to && !carryOver(std::span(polygons).subspan(first), from.get(), to.get()))
      refusePolygons(path, "cannot be carried into the run's coordinate system");
  }
  if (polygons.empty()) refusePolygons(path, "holds no polygon and no closed line");
  return polygons;
}

}  // namespace resurface
