#include "datasets/vectors/contour_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/rasters/gdal_errors.h"
#include "datasets/vectors/ogr_objects.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// In cells of the grid.
struct Contour {
  double level;
  std::vector<Vec2d> points;
};

// Keeps the points that are over a twentieth of a cell off the way past them, and no more than a few cells apart.
std::vector<Vec2d> thinnedLine(const std::vector<Vec2d>& points) {
  constexpr double kTolerance = 0.05;
  constexpr size_t kLongestRun = 24;
  std::vector<Vec2d> kept{points.front()};
  for (size_t from = 0, to = 2; to < points.size(); ++to) {
    const Vec2d way = points[to] - points[from];
    const auto strays = [&](const Vec2d& point) {
      const Vec2d side = point - points[from];
      return magnitude(side.x * way.y - side.y * way.x) >= kTolerance * norm(way);
    };
    if (to - from > kLongestRun || std::ranges::any_of(std::span(points).subspan(from + 1, to - from - 1), strays))
      kept.push_back(points[from = to - 1]);
  }
  kept.push_back(points.back());
  return kept;
}

std::vector<Contour> traced(const Image<float>& heights, double interval) {
  constexpr double kGap = -1e30;
  const auto take = [](double level, int count, double* xs, double* ys,
                       void* all) {   // NOLINT(readability-non-const-parameter)
    constexpr double kShortest = 16;  // cells; a smaller loop is noise
    std::vector<Vec2d> points;
    double length = 0;
    for (int i = 0; i < count; ++i) {
      length += i == 0 ? 0 : norm(Vec2d{xs[i], ys[i]} - points.back());
      points.push_back({xs[i], ys[i]});
    }
    if (length >= kShortest) static_cast<std::vector<Contour>*>(all)->push_back({level, thinnedLine(points)});
    return CE_None;
  };
  std::vector<Contour> contours;
  OgrOwned generator(libGdal().GDAL_CG_Create(heights.width, heights.height, 1, kGap, interval, 0, take, &contours),
                     libGdal().GDAL_CG_Destroy);
  std::vector<double> row(heights.width);
  for (int y = 0; y < heights.height; ++y) {
    for (int x = 0; x < heights.width; ++x) row[x] = std::isnan(heights.view()(x, y)) ? kGap : heights.view()(x, y);
    libGdal().GDAL_CG_FeedLine(generator.get(), row.data());
  }
  generator.reset();  // which ends the last lines
  std::ranges::stable_sort(contours, {}, &Contour::level);
  return contours;
}

OGRLayerH addLayer(GDALDatasetH dataset, std::string_view format, const ContourLayout& layout) {
  const OgrOwned system = spatialReferenceOf(format == "dxf" ? "" : layout.system);
  const std::string description = "DESCRIPTION=" + layout.remarks;
  std::vector<const char*> options;
  if (format != "dxf" && !layout.remarks.empty()) options.push_back(description.c_str());
  if (format == "geojson") options.push_back("SIGNIFICANT_FIGURES=12");
  // GeoJSON can name a system only by its code. Without one, GDAL converts to the standard's longitude and latitude.
  if (format == "geojson" && system && layout.system.find('[') != std::string::npos) options.push_back("RFC7946=YES");
  options.push_back(nullptr);
  OGRLayerH layer =
      libGdal().GDALDatasetCreateLayer(dataset, "contours", system.get(), wkbLineString25D, options.data());
  if (layer == nullptr || format == "dxf") return layer;
  for (const auto& [name, type] : {std::pair("elevation", OFTReal), {"index", OFTInteger}})
    libGdal().OGR_L_CreateField(layer, OgrOwned(libGdal().OGR_Fld_Create(name, type), libGdal().OGR_Fld_Destroy).get(),
                                1);
  return layer;
}

bool addContour(const Contour& contour, const ContourLayout& layout, bool hasFields, OGRLayerH layer) {
  const OgrOwned feature(libGdal().OGR_F_Create(libGdal().OGR_L_GetLayerDefn(layer)), libGdal().OGR_F_Destroy);
  const double level = std::stod(fmt::format("{:.12g}", contour.level));  // so that 3 times 0.1 is 0.3
  const bool isIndex = std::llround(level / layout.interval) % 5 == 0;
  if (hasFields) {
    libGdal().OGR_F_SetFieldDouble(feature.get(), 0, level);
    libGdal().OGR_F_SetFieldInteger(feature.get(), 1, isIndex ? 1 : 0);
  } else {
    libGdal().OGR_F_SetFieldString(feature.get(), libGdal().OGR_F_GetFieldIndex(feature.get(), "Layer"),
                                   isIndex ? "INDEX_CONTOURS" : "CONTOURS");
  }
  OGRGeometryH line = libGdal().OGR_G_CreateGeometry(wkbLineString25D);
  for (const Vec2d& point : contour.points)
    libGdal().OGR_G_AddPoint(line, layout.corner.x + point.x * layout.cell.x, layout.corner.y - point.y * layout.cell.y,
                             level);
  libGdal().OGR_F_SetGeometryDirectly(feature.get(), line);
  return libGdal().OGR_L_CreateFeature(layer, feature.get()) == OGRERR_NONE;
}

}  // namespace

size_t writeContours(const Path& path, std::string_view format, const ContourLayout& layout,
                     const Image<float>& heights) {
  const GdalErrors errors;
  const std::vector<Contour> contours = traced(heights, layout.interval);
  // Not all drivers notice a full disk, so they write to memory.
  const std::string name = fmt::format("/vsimem/{}/contours.{}", static_cast<const void*>(&errors), format);
  const std::unique_ptr<const char, decltype(libGdal().VSIUnlink)> inMemory(name.c_str(), libGdal().VSIUnlink);
  const char* driver = format == "gpkg" ? "GPKG" : (format == "dxf" ? "DXF" : "GeoJSON");
  OgrOwned dataset = ownedDataset(
      libGdal().GDALCreate(libGdal().GDALGetDriverByName(driver), name.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  OGRLayerH layer = dataset ? addLayer(dataset.get(), format, layout) : nullptr;
  if (layer != nullptr && format == "gpkg") libGdal().GDALDatasetStartTransaction(dataset.get(), 0);
  const bool isWhole = layer != nullptr && std::ranges::all_of(contours, [&](const Contour& contour) {
                         return addContour(contour, layout, format != "dxf", layer);
                       });
  if (layer != nullptr && format == "gpkg") libGdal().GDALDatasetCommitTransaction(dataset.get());
  dataset.reset();
  vsi_l_offset size = 0;
  const auto* bytes = reinterpret_cast<const char*>(libGdal().VSIGetMemFileBuffer(name.c_str(), &size, 0));
  if (!isWhole || bytes == nullptr || !errors.first().empty()) {
    throw Error(Error::Kind::OutOfResource, fmt::format("cannot write {}: GDAL says \"{}\". Try another format.",
                                                        path.filename().string(), printable(errors.first())));
  }
  writeFile(path, {bytes, size});
  return contours.size();
}

}  // namespace resurface
