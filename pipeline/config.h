#pragma once

#include <array>

#include "datasets/files.h"
#include "densify/depth/depth_maps.h"
#include "densify/fusion.h"
#include "densify/surface/surface.h"
#include "features/detect.h"
#include "geometry/voting/point_voting.h"
#include "matching/pair_matching.h"
#include "matching/structure_from_motion.h"

namespace resurface {

// In the order that they run.
inline constexpr std::array<std::string_view, 8> kStageNames{"ingest", "features", "match", "sparse",
                                                             "depth",  "fuse",     "vote",  "mesh"};

// The options of every stage. Nothing else that a user can set, but the input, changes the result.
struct Config {
  FeatureOptions features;
  MatchOptions match;
  SparseOptions sparse;
  DepthOptions depth;
  FuseOptions fuse;
  VoteOptions vote;
  MeshOptions mesh;

  // "STAGE.OPTION=VALUE"
  void set(std::string_view assignment);
  // A TOML file with a table per stage.
  void load(const Path& file);
};

struct OptionText {
  std::string name;  // STAGE.OPTION
  std::string value;
  std::string help;
};

std::vector<OptionText> listOptions(Config config, std::string_view stage);

}  // namespace resurface
