// What the user has set in the viewer for later runs: DIR/edits.json. docs/viewing.md gives the format.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>

#include "datasets/io/files.h"
#include "pipeline/project/named_poses.h"

namespace resurface {

struct Edits {
  struct Bar {
    std::array<std::string, 2> ends;  // names of marked points
    double metres;
  };

  std::set<std::string> leftOut;
  std::map<std::string, std::map<std::string, Vec2d>> marks;  // by point, then by photo
  std::vector<Bar> bars;
  // The frame that the user has levelled and turned the model into, or drawn the crop in. If it is empty, the crop is
  // in the result's.
  NamedPoses poses;
  bool levels = false;                       // whether the model is to be laid onto those poses
  std::optional<std::array<Vec3d, 2>> crop;  // the low and the high corner
};

Path editsFileOf(const Path& folder);

// A folder without the file has no edits. Both throw if it is damaged.
nlohmann::json readEditsJson(const Path& folder);
Edits readEdits(const Path& folder);

uint64_t digestOf(const Edits& edits);
// One for each member of the file, by its name.
std::map<std::string, uint64_t> digestsOf(const Edits& edits);

// Applies a JSON merge patch (RFC 7386), so that what another tab has changed stays; a placement is replaced whole.
// Throws, and changes nothing, if the result is no valid file.
void patchEdits(const Path& folder, const nlohmann::json& patch);

}  // namespace resurface
