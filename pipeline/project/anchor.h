// Photos that are added to a finished run must not move its frame, or its regions and its scale would be lost. The
// earlier poses are kept in DIR/stages/anchor.json, and every later model in that folder is laid onto them.
#pragma once

#include <map>

#include "datasets/dataset.h"
#include "pipeline/report/report.h"

namespace resurface {

struct Anchor {
  WorldFrame frame;
  std::map<std::string, Pose> poses;  // by the photo's name
};

Path anchorFileOf(const Path& folder);

// Nothing if the folder has none. Throws if it is damaged.
std::optional<Anchor> readAnchor(const Path& folder);

// Writes the anchor if the folder holds estimated cameras, and their report passes the test. Returns whether it did.
bool anchorIf(const Path& folder, const std::function<bool(const RunReport&)>& isWanted);

// The test is that the dataset has most of their photos, and some new ones.
bool anchorIfPhotosWereAdded(const Path& folder, const Dataset& dataset);

}  // namespace resurface
