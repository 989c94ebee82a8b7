// Where the photos were taken: OpenDroneMap's geo.txt, or a table from a PPK program.
#pragma once

#include "datasets/control/survey_table.h"

namespace resurface {

struct PhotoPosition {
  std::string photo;
  Vec3d position;  // z is NaN if there is no height
  std::optional<Vec2d> accuracy;
};

SurveyTable positionTableAt(const Path& path, bool prefersDegrees = false);

// Throws for a line that it cannot read.
std::vector<PhotoPosition> readPhotoPositions(SurveyTable& table);

}  // namespace resurface
