// Digests (hashes) of files' contents.
#pragma once

#include "datasets/io/files.h"

namespace resurface {

// Reads the file piece by piece, so it may be larger than memory.
uint64_t digestOfFile(const Path& path);

// Equals digestOfFile for a file with these bytes.
uint64_t digestOfContents(std::string_view bytes);

}  // namespace resurface
