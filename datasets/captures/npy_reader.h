// NumPy's .npy files, of format 1.
#pragma once

#include "datasets/io/files.h"
#include "gpu/memory/image.h"

namespace resurface {

// An array of rows of float32, float64 or uint16. A third axis must have one entry.
Image<float> readNpyImage(const Path& path);

}  // namespace resurface
