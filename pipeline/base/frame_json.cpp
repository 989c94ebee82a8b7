#include "pipeline/base/frame_json.h"

#include <nlohmann/json.hpp>

namespace resurface {

// NOLINTBEGIN(readability-identifier-naming): the macro's own variables
NLOHMANN_JSON_SERIALIZE_ENUM(WorldFrame::Units, {{WorldFrame::Units::Arbitrary, "arbitrary"},
                                                 {WorldFrame::Units::Given, "given"},
                                                 {WorldFrame::Units::Metres, "metres"}})
NLOHMANN_JSON_SERIALIZE_ENUM(WorldFrame::CoordinateSystem,
                             {{WorldFrame::CoordinateSystem::Local, "local"},
                              {WorldFrame::CoordinateSystem::Given, "given"},
                              {WorldFrame::CoordinateSystem::EastNorthUp, "east_north_up"}})
NLOHMANN_JSON_SERIALIZE_ENUM(WorldFrame::Evidence, {{WorldFrame::Evidence::Convention, "convention"},
                                                    {WorldFrame::Evidence::LevelPhotos, "level_photos"},
                                                    {WorldFrame::Evidence::GivenCameras, "given_cameras"},
                                                    {WorldFrame::Evidence::Gps, "gps"},
                                                    {WorldFrame::Evidence::GimbalTags, "gimbal_tags"},
                                                    {WorldFrame::Evidence::RotationAxis, "rotation_axis"},
                                                    {WorldFrame::Evidence::Ground, "ground"},
                                                    {WorldFrame::Evidence::Walls, "walls"},
                                                    {WorldFrame::Evidence::Baseline, "baseline"},
                                                    {WorldFrame::Evidence::Support, "support"},
                                                    {WorldFrame::Evidence::Markers, "markers"},
                                                    {WorldFrame::Evidence::ScaleBars, "scale_bars"},
                                                    {WorldFrame::Evidence::ControlPoints, "control_points"},
                                                    {WorldFrame::Evidence::ByHand, "by_hand"},
                                                    {WorldFrame::Evidence::EarlierRun, "earlier_run"},
                                                    {WorldFrame::Evidence::SavedScale, "saved_scale"},
                                                    {WorldFrame::Evidence::DevicePoses, "device_poses"}})
// NOLINTEND(readability-identifier-naming)

std::string nameOf(WorldFrame::Evidence evidence) { return nlohmann::json(evidence); }

WorldFrame::Evidence evidenceNamed(const std::string& name) { return nlohmann::json(name); }

nlohmann::ordered_json frameToJson(const WorldFrame& frame) {
  using Triple = std::array<double, 3>;
  nlohmann::ordered_json json{{"coordinate_system", frame.coordinateSystem},
                              {"origin_from", frame.originFrom},
                              {"up", bitCast<Triple>(frame.up)},
                              {"up_from", frame.upFrom},
                              {"units", frame.units},
                              {"units_from", frame.unitsFrom},
                              {"local_origin", bitCast<Triple>(frame.localOrigin)}};
  if (frame.geodeticOrigin) json["geodetic_origin"] = bitCast<Triple>(*frame.geodeticOrigin);
  if (frame.gpsErrorMetres) json["gps_error_metres"] = *frame.gpsErrorMetres;
  return json;
}

WorldFrame frameFromJson(const nlohmann::json& json) {
  const auto tripleAt = [&](const char* name) { return json.at(name).get<std::array<double, 3>>(); };
  WorldFrame frame{json.at("coordinate_system"),
                   json.at("origin_from"),
                   bitCast<Vec3d>(tripleAt("up")),
                   json.at("up_from"),
                   json.at("units"),
                   json.at("units_from"),
                   bitCast<Vec3d>(tripleAt("local_origin"))};
  if (frame.coordinateSystem == WorldFrame::CoordinateSystem::EastNorthUp)
    frame.geodeticOrigin = bitCast<GeoPosition>(tripleAt("geodetic_origin"));
  if (json.contains("gps_error_metres")) frame.gpsErrorMetres = json.at("gps_error_metres").get<double>();
  return frame;
}

}  // namespace resurface
