// Between the passes of an object that was turned over, only the object itself may match: its support did not turn
// with it.
#pragma once

#include "features/photos/run_length_mask.h"
#include "matching/sfm/structure_from_motion.h"

namespace resurface {

struct MaskedPasses {
  std::vector<int> passOfPhoto;  // -1 for none
  std::span<const RunLengthMask> masks;

  [[nodiscard]] bool mayMatch(const Observation& first, const Observation& second) const;
};

// Keeps the input's pairs within a pass, and matches those between passes anew, under the masks. Photos of no pass are
// in no pair. `lenses` is the start of the reconstruction.
std::vector<ViewPair> matchAcrossPasses(Device device, const SparseModel& lenses, const MatchedPhotos& input,
                                        const MaskedPasses& passes);

}  // namespace resurface
