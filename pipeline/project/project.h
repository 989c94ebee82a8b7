// All that the user gave for one reconstruction. A run reads it once, so what is saved meanwhile waits for the next
// run.
#pragma once

#include "pipeline/project/edits.h"
#include "pipeline/project/project_record.h"
#include "pipeline/project/saved_scale.h"

namespace resurface {

struct Project {
  Dataset dataset;  // the photos, with their masks and any given cameras, and the control points
  ProjectFlags flags{};
  Edits edits{};
  std::optional<Anchor> anchor{};
  std::optional<SavedScale> scale{};
  std::set<std::string> absentPhotos{};  // that it has had, and that are removed or left out now
};

// The parts of a project that only some stages depend on.
enum class ProjectPart {
  Masks,
  DeferredMasks,
  Measurements,  // control points, markers and scale bars, which move the cameras
  Level,         // the level set by hand, and the anchor, which move the model as a whole
  Crop,
  Mesh
};

using ProjectParts = std::set<ProjectPart>;

uint64_t digestOf(const Project& project, ProjectPart part);

}  // namespace resurface
