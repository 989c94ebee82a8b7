// Spends a depth map's pixels on the subject, and not on the frame.
#pragma once

#include "densify/depth/view_choice.h"
#include "features/photos/run_length_mask.h"

namespace resurface {

// Narrows the map to the mask and a margin, and makes it finer, up to the photo's own resolution. It gets no more
// pixels, and no longer side, than it had. A wide lens's views stay as they are.
void cropToMask(ViewPlan& plan, const RunLengthMask& mask);

}  // namespace resurface
