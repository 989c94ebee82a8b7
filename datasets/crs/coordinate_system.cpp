#include "datasets/crs/coordinate_system.h"

#include <fmt/core.h>

#include <GeographicLib/UTMUPS.hpp>
#include <charconv>

#include "datasets/crs/proj_objects.h"
#include "datasets/io/files.h"
#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

std::string utmCode(int zone, bool isNorth) {
  return fmt::format("EPSG:{}", GeographicLib::UTMUPS::EncodeEPSG(zone, isNorth));
}

std::string asProjTakesIt(const std::string& text) {
  constexpr std::string_view kUtm = "wgs84 utm ";
  const std::string lower = lowerCase(text);
  if (int zone = 0; lower.starts_with(kUtm)) {
    const std::string_view half = std::from_chars(&lower[kUtm.size()], &lower[lower.size()], zone).ptr;
    if (zone >= 1 && zone <= 60 && (half == "n" || half == "s")) return utmCode(zone, half == "n");
  }
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos) return "EPSG:" + text;
  const bool isProjString = text.find("proj=") != std::string::npos || text.find("init=") != std::string::npos;
  return isProjString && text.find('[') == std::string::npos ? text + " +type=crs" : text;
}

// Without the way to WGS 84 that it may be bound to.
ProjOwned<> unbound(PJ_CONTEXT* context, const PJ* crs) {
  return ProjOwned<>(libProj().proj_get_type(crs) == PJ_TYPE_BOUND_CRS ? libProj().proj_get_source_crs(context, crs)
                                                                       : libProj().proj_clone(context, crs));
}

// Programs show a system by its code, which a PROJ string lacks. 70 is PROJ's confidence in an equivalent of another
// name.
std::optional<std::string> equivalentCode(PJ_CONTEXT* context, const PJ* crs) {
  if (libProj().proj_get_type(crs) != PJ_TYPE_PROJECTED_CRS) return std::nullopt;
  int* confidences = nullptr;
  const ProjOwned<PJ_OBJ_LIST> found(libProj().proj_identify(context, crs, "EPSG", nullptr, &confidences));
  const bool isSure = found && libProj().proj_list_get_count(found.get()) == 1 && confidences[0] >= 70;
  libProj().proj_int_list_destroy(confidences);
  if (!isSure) return std::nullopt;
  return fmt::format(
      "EPSG:{}", libProj().proj_get_id_code(ProjOwned<>(libProj().proj_list_get(context, found.get(), 0)).get(), 0));
}

// In metres or radians; 0 if there is no such axis.
double unitOfAxis(PJ_CONTEXT* context, const PJ* crs, int axis) {
  double unit = 0;
  if (const ProjOwned<> axes(libProj().proj_crs_get_coordinate_system(context, crs)); axes)
    libProj().proj_cs_get_axis_info(context, axes.get(), axis, nullptr, nullptr, nullptr, &unit, nullptr, nullptr,
                                    nullptr);
  return unit;
}

// Returns false unless it places points on the Earth.
bool readAxes(PJ_CONTEXT* context, const PJ* crs, CoordinateSystem& system) {
  using Kind = CoordinateSystem::Kind;
  ProjOwned<> plan = unbound(context, crs);
  if (libProj().proj_get_type(plan.get()) == PJ_TYPE_COMPOUND_CRS) {
    const ProjOwned<> vertical =
        unbound(context, ProjOwned<>(libProj().proj_crs_get_sub_crs(context, plan.get(), 1)).get());
    if (libProj().proj_get_type(vertical.get()) != PJ_TYPE_VERTICAL_CRS) return false;
    system.heights = libProj().proj_get_name(vertical.get());
    system.heightUnit = unitOfAxis(context, vertical.get(), 0);
    plan = unbound(context, ProjOwned<>(libProj().proj_crs_get_sub_crs(context, plan.get(), 0)).get());
  } else if (const double unit = unitOfAxis(context, plan.get(), 2); unit > 0) {
    system.heights = "ellipsoidal height";
    system.heightUnit = unit;
  }
  system.unit = unitOfAxis(context, plan.get(), 0);
  const PJ_TYPE type = libProj().proj_get_type(plan.get());
  if (type == PJ_TYPE_GEOCENTRIC_CRS) system.kind = Kind::Geocentric;
  if (type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS) system.kind = Kind::Geographic;
  return system.kind != Kind::Projected || type == PJ_TYPE_PROJECTED_CRS;
}

}  // namespace

ProjOwned<PJ_CONTEXT> openProj() {
  ProjOwned<PJ_CONTEXT> context(libProj().proj_context_create());
  libProj().proj_log_func(context.get(), nullptr, [](void* /*data*/, int /*level*/, const char* /*message*/) {});
  if (libProj().proj_context_get_database_path(context.get()) != nullptr) return context;
  throw Error(Error::Kind::OutOfResource,
              "PROJ cannot open proj.db, its list of coordinate systems. Install proj-data, or name its folder in "
              "PROJ_DATA.");
}

CoordinateSystem CoordinateSystem::named(const std::string& text) {
  const auto refuse = [&](std::string_view cause) {
    return Error(Error::Kind::BadInput, fmt::format("\"{}\" {}. Give a code such as EPSG:32611, a PROJ string or WKT.",
                                                    printable(text.substr(0, 100)), cause));
  };
  if (text.size() > limits::kCoordinateSystemBytes || nestsTooDeeply(text))
    throw refuse("is longer, or nests deeper, than the limit for a coordinate system");
  const ProjOwned<PJ_CONTEXT> context = openProj();
  const std::string given = asProjTakesIt(text);
  const ProjOwned<> crs(libProj().proj_create(context.get(), given.c_str()));
  // For any other word, PROJ would take the first system whose name contains it.
  const bool isName = given.find_first_of(":=[{") == std::string::npos;
  if (!crs || libProj().proj_is_crs(crs.get()) == 0 ||
      (isName && lowerCase(libProj().proj_get_name(crs.get())) != lowerCase(given)))
    throw refuse("is not a coordinate system that PROJ knows");
  if (const auto code = given.ends_with("+type=crs") ? equivalentCode(context.get(), crs.get()) : std::nullopt)
    return named(*code);
  const auto asWkt = [&](PJ_WKT_TYPE version) {
    constexpr std::array<const char*, 2> kOptions{"MULTILINE=NO", nullptr};
    const char* wkt = libProj().proj_as_wkt(context.get(), crs.get(), version, kOptions.data());
    return std::string(wkt == nullptr ? "" : wkt);
  };
  CoordinateSystem system{asWkt(PJ_WKT2_2019), libProj().proj_get_name(crs.get()), asWkt(PJ_WKT1_GDAL)};
  if (system.wkt1.empty()) system.wkt1 = system.definition;
  if (system.name.starts_with("unknown")) system.name = printable(text.substr(0, 100));
  if (const char* code = libProj().proj_get_id_code(crs.get(), 0);
      code != nullptr && given.find('[') == std::string::npos)
    system.definition = fmt::format("{}:{}", libProj().proj_get_id_auth_name(crs.get(), 0), code);
  if (!readAxes(context.get(), crs.get(), system)) throw refuse("gives no position on the Earth");
  return system;
}

CoordinateSystem CoordinateSystem::utmAt(const GeoPosition& position) {
  using GeographicLib::UTMUPS;
  return named(
      utmCode(UTMUPS::StandardZone(position.latitude, position.longitude, UTMUPS::UTM), position.latitude >= 0));
}

std::string nameOfUnit(double metres) {
  if (metres == 1) return "metre";
  if (magnitude(metres - 0.3048) < 1e-9) return "foot";
  return magnitude(metres - 1200.0 / 3937) < 1e-9 ? "US survey foot" : fmt::format("unit of {:.7g} m", metres);
}

// 2005 is WKT's type for heights above a geoid, whose datum is not known here.
std::string CoordinateSystem::wkt1WithHeightsIn(double metres) const {
  if (!heights.empty() || !wkt1.starts_with("PROJCS") || (unit == 1 && metres == 1)) return wkt1;
  return fmt::format(
      R"(COMPD_CS["unknown",{0},VERT_CS["height in {1}",VERT_DATUM["unknown",2005],UNIT["{1}",{2}],AXIS["Up",UP]]])",
      wkt1, nameOfUnit(metres), metres);
}

std::string CoordinateSystem::title() const {
  return definition.find('[') == std::string::npos ? fmt::format("{} ({})", name, definition) : name;
}

int CoordinateSystem::epsg() const {
  constexpr std::string_view kPrefix = "EPSG:";
  return definition.starts_with(kPrefix) ? std::stoi(definition.substr(kPrefix.size())) : 0;
}

}  // namespace resurface
