// A coordinate reference system (CRS), as PROJ knows it. Whatever its authority says, x is the easting or longitude.
#pragma once

#include <string>

#include "geometry/frame/geodesy.h"

namespace resurface {

struct CoordinateSystem {
  enum class Kind { Projected, Geographic, Geocentric };

  std::string definition;  // an authority's code, such as EPSG:32611, or else WKT 2
  std::string name;
  std::string wkt1;  // as LAS asks for it; WKT 2 for a system that version 1 cannot hold
  Kind kind = Kind::Projected;
  double unit = 1;        // of x and y, in metres; for a geographic system, in radians
  std::string heights{};  // what z is measured from; empty if the system has two axes
  double heightUnit = 1;  // in metres

  // Takes a code, a PROJ string, WKT, a full name, or OpenDroneMap's "WGS84 UTM 54N". Throws if PROJ does not know it.
  static CoordinateSystem named(const std::string& text);
  static CoordinateSystem utmAt(const GeoPosition& position);

  // In metres. A system of two axes has its heights in the unit of x and y, or in metres if those are angles.
  [[nodiscard]] double unitOfHeights() const { return heights.empty() && kind == Kind::Projected ? unit : heightUnit; }
  // The same as `wkt1`, but a system of two axes that is not all in metres gains heights of this unit.
  [[nodiscard]] std::string wkt1WithHeightsIn(double metres) const;
  // The name, with the code if it has one.
  [[nodiscard]] std::string title() const;
  // 0 if it has none.
  [[nodiscard]] int epsg() const;
};

// Such as "US survey foot".
std::string nameOfUnit(double metres);

}  // namespace resurface
