// DIR/project.json: the part of a project that runs write. The viewer writes the rest: masks/, edits.json and
// scale.json.
#pragma once

#include "pipeline/project/named_poses.h"
#include "pipeline/project/photo_identity.h"
#include "pipeline/project/project_flags.h"

namespace resurface {

// The frame of an earlier result, which later models are laid onto so that a region keeps its meaning.
struct Anchor {
  WorldFrame frame;
  NamedPoses poses;
};

struct ProjectRecord {
  std::vector<KnownPhoto> photos;
  ProjectFlags flags;
  std::optional<Anchor> anchor;
  std::string masks{};  // the folder of --masks, which unlike the other flags is needed to find the photos
};

Path projectFileOf(const Path& folder);

// Nothing if the folder has none. Throws if it is damaged.
std::optional<ProjectRecord> readProjectRecord(const Path& folder);
void writeProjectRecord(const Path& folder, const ProjectRecord& record);

// The same for stages/anchor.json, in which release 4b49000 kept the anchor.
std::optional<Anchor> readSeparateAnchor(const Path& folder);

}  // namespace resurface
