// What the headings of a surveyor's table mean.
#pragma once

#include <map>

#include "datasets/io/text_table.h"

namespace resurface {

enum class Quantity {
  Name,
  Photo,
  Column,  // of a pixel
  Row,
  East,
  North,
  Height,
  Longitude,
  Latitude,
  EllipsoidalHeight,
  Accuracy,  // on all axes
  AccuracyAcross,
  AccuracyEast,
  AccuracyNorth,
  AccuracyUp,
  System,
};

struct Heading {
  size_t index;
  std::string text;
  double unit = 0;  // in metres; 0 if it states none
};

struct Headings {
  std::map<Quantity, Heading> columns;
  size_t count;
  Separator separator;

  [[nodiscard]] bool has(Quantity quantity) const { return columns.contains(quantity); }
  [[nodiscard]] bool hasGrid() const { return has(Quantity::East) && has(Quantity::North); }
  [[nodiscard]] bool hasDegrees() const { return has(Quantity::Longitude) && has(Quantity::Latitude); }
};

// In metres, and 0 for degrees.
std::optional<double> unitNamed(std::string_view text);

// Nothing unless the line names two horizontal coordinates. Headings that mean nothing to us are left out.
std::optional<Headings> headingsIn(std::string_view line);

}  // namespace resurface
