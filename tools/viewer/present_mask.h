// The mask that the next run would take for a photo.
#pragma once

#include "tools/viewer/followed_folder.h"

namespace resurface {

struct PresentMask {
  Path file;
  std::string source;  // "saved", "input" or "subject"
};

std::optional<PresentMask> presentMaskOf(const ShownRun& run, size_t photo);

}  // namespace resurface
