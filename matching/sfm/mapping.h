// A model, and how each photo came into it.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

enum class Entry : uint32_t { None, Seed, Resection, ResectionWithZoom, RelativePose };

struct PhotoEntry {
  Entry entry = Entry::None;
  uint32_t parent = 0;  // the photo that it was linked to
  uint32_t inliers = 0;
};

struct Mapping {
  SparseModel model;
  std::vector<PhotoEntry> entries;  // per photo
};

}  // namespace resurface
