// The fixed list of stages that release fd99df0 had. New programs use standardStages, or the list of their Config.
#pragma once

#include "pipeline/stages/stage_type.h"

namespace resurface {

inline constexpr std::array<std::string_view, 9> kStageNames{"ingest", "features", "match", "sparse", "depth",
                                                             "fuse",   "vote",     "mesh",  "texture"};
inline constexpr size_t kPhotosPerBlockOfPairs = 16;

inline size_t positionOf(std::string_view stage) { return positionIn(standardStages(), stage); }

}  // namespace resurface
