// The scale that the user has measured in the viewer: DIR/scale.json. Exports take it, and the run's own files do not.
#pragma once

#include "datasets/io/files.h"
#include "pipeline/project/named_poses.h"

namespace resurface {

struct SavedScale {
  double factor = 1;    // from the units of these cameras to metres
  std::string cameras;  // a digest of their sparse/images.txt
  // Releases up to 4b49000 saved neither of these.
  NamedPoses poses{};
  WorldFrame::Evidence corrects = WorldFrame::Evidence::Convention;  // what had given those cameras their scale
};

Path scaleFileOf(const Path& folder);

// Nothing if the folder has none. Throws if it is damaged.
std::optional<SavedScale> readSavedScale(const Path& folder);
void writeSavedScale(const Path& folder, const SavedScale& scale);

}  // namespace resurface
