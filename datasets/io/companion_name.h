// Names for the files that accompany an exported one, such as an OBJ's materials and textures.
#pragma once

#include "datasets/io/files.h"

namespace resurface {

// The start of the companions' names: the file's stem, in characters that every format can hold. A stem that had to be
// changed also gets a hash, so that different stems stay different.
std::string companionStemOf(const Path& file);

}  // namespace resurface
