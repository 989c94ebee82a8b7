#pragma once

#include "gpu/launch/tasks.h"

namespace resurface {

// For a step that takes the whole from one percentage to another. It may be called even if `whole` is empty.
inline Progress progressWithin(Progress whole, size_t from, size_t to) {
  return [whole = std::move(whole), from, to](size_t done, size_t total) {
    if (whole) whole(from * total + (to - from) * done, 100 * total);
  };
}

}  // namespace resurface
