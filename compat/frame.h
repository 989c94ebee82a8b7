// The world frame as release fd99df0 offered it. New programs use RunFolder::worldFrame.
#pragma once

#include "pipeline/store/run_folder.h"

namespace resurface {

struct Frame {
  Vec3d origin{};
  Vec3d up{0, 0, 1};
  std::optional<GeoPosition> place{};
};

}  // namespace resurface
