// A table of surveyed places: some lines about it, perhaps a coordinate system and headings, and then its rows.
#pragma once

#include "datasets/control/column_headings.h"
#include "datasets/io/files.h"
#include "gpu/base/linear.h"

namespace resurface {

// What a table says of its coordinates.
struct TableFrame {
  std::string system{};               // empty if no line plainly names one
  std::vector<std::string> titles{};  // other lines before the rows; one may be a system's name
  bool isInDegrees = false;           // x and y were read from a longitude and a latitude
  bool hasDegreesToo = false;         // it has those beside x and y
  double heightUnit = 0;              // in metres; 0 unless the heading states it
};

class SurveyTable {
 public:
  // `layout` tells the user what the file should hold. Where it has both, `prefersDegrees` takes the longitude, the
  // latitude and the ellipsoidal height.
  SurveyTable(Path path, std::string layout, bool prefersDegrees);

  // Calls `byHeadings` for each row below headings, whose cells the members below then give. Other lines go to
  // `byOrder`, which returns whether they are rows. Totals and comments are skipped.
  void read(const std::function<void()>& byHeadings, const std::function<bool(std::string_view)>& byOrder);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const TableFrame& frame() const { return frame_; }
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] bool has(Quantity quantity) const { return headings_ && headings_->has(quantity); }
  // Empty if there is no such column.
  [[nodiscard]] std::string text(Quantity quantity) const;
  // These fail for a cell that is empty or no number.
  [[nodiscard]] double number(Quantity quantity) const;
  // z is NaN where its cell says so, or there is no such column.
  [[nodiscard]] Vec3d position() const;
  // Standard deviations across and in height, in metres.
  [[nodiscard]] std::optional<Vec2d> accuracy() const;

  // Names the file and the line.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void readComment(std::string_view text);
  bool readHeadings(std::string_view line);
  bool readUnits();
  void readPreamble();
  void splitByHeadings();
  [[nodiscard]] Quantity heightColumn() const;

  Path path_;
  std::string layout_;
  bool prefersDegrees_;
  TableFrame frame_;
  std::optional<Headings> headings_;
  size_t rows_ = 0;
  int lineNumber_ = 0;
  std::string_view line_;
  Cells cells_;
};

// A number that can be a coordinate. Nothing for any other cell.
std::optional<double> coordinateIn(std::string_view cell);

}  // namespace resurface
