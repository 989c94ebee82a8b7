// The work for --subject: a mask for each photo, and cameras in the frame of the object.
#pragma once

#include "geometry/subject/passes.h"
#include "matching/sfm/across_passes.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/input/decoded_photos.h"

namespace resurface {

struct FoundObject {
  std::vector<RunLengthMask> masks;            // per photo, or none if there is no object
  std::vector<std::vector<uint32_t>> passes;   // the photos of each
  std::optional<std::vector<ViewPair>> pairs;  // that the cameras now rest on, if they were estimated again
};

// For each photo, the mask that the user gave, or one of width 0.
std::vector<RunLengthMask> ownMasksOf(const PhotoSet& set, std::span<const DatasetPhoto> files);

// If the object was turned over, this replaces `model`, unless its cameras were given. A photo that has one of
// `ownMasks` keeps it.
FoundObject findObject(Device device, const PhotoSet& set, const MatchedPhotos& input, const SfmOptions& options,
                       std::span<const RunLengthMask> ownMasks, Mapping& mapping, StageNotes& notes,
                       const Progress& progress);

// For --subject masked: the user's masks, and for each other photo one of the same subject.
std::vector<RunLengthMask> completeMasks(Device device, const PhotoSet& set, const SparseModel& model,
                                         const Photos& photos, std::vector<RunLengthMask> ownMasks, StageNotes& notes);

// For a run without --subject object.
void doubtIfTurnedOver(const PhotoSet& set, const SparseModel& model, StageNotes& notes);

// Stands the object on its first support, over the origin. Returns whether it has one.
bool standOnSupport(const FoundObject& object, SparseModel& model);

// Writes a PNG for each mask, under its photo's name, in place of what the folder's masks/ held.
void writeMasks(const Path& folder, const PhotoSet& set, std::span<const RunLengthMask> masks);

}  // namespace resurface
