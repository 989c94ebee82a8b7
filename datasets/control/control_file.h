// Ground control points: OpenDroneMap's gcp_list.txt, or a plain table. docs/surveys.md gives the format.
#pragma once

#include <optional>
#include <vector>

#include "datasets/control/survey_table.h"
#include "datasets/io/files.h"
#include "gpu/base/linear.h"

namespace resurface {

struct ControlMark {
  std::string photo;
  Vec2d pixel;
};

struct ControlPoint {
  std::string name;
  Vec3d position;                   // z is NaN if the point has no height
  std::optional<Vec2d> accuracy{};  // standard deviations across and in height, in metres
  std::vector<ControlMark> marks{};
};

struct ControlFile {
  Path path;           // empty if the set has none
  std::string system;  // as the first line names it; empty if there is no such line
  std::vector<ControlPoint> points{};
  // A file that the user did not name must not fail the run, so its faults are only noted.
  bool isNamed = true;
  std::string fault{};
  double heightUnit = 0;  // in metres; 0 unless a heading states it
};

// Throws for a line that it cannot read, or can read in two ways, and for a name that stands for two places.
ControlFile readControlFile(SurveyTable& table);
SurveyTable controlTableAt(const Path& path, bool prefersDegrees = false);

}  // namespace resurface
