#pragma once

#include "datasets/io/files.h"

namespace resurface {

// What the names of a file's companions start with: its stem, in characters that every format can hold. A stem that
// had to be changed also gets a tag, so that two names never become one.
std::string companionStemOf(const Path& file);

}  // namespace resurface
