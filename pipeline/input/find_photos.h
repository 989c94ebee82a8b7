#pragma once

#include "datasets/dataset.h"

namespace resurface {

// The input's photos. Throws if there are none.
Dataset findPhotos(const DatasetRequest& request, const FrameExtractor& framesOf);

}  // namespace resurface
