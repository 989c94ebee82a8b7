// Files by their contents.
#pragma once

#include "datasets/io/files.h"

namespace resurface {

// Reads the file piece by piece, so it may be larger than memory.
uint64_t digestOfFile(const Path& path);

// The same digest, of a file that is in memory.
uint64_t digestOfContents(std::string_view bytes);

}  // namespace resurface
