#pragma once

#include <any>
#include <map>
#include <typeindex>

#include "datasets/io/files.h"
#include "densify/depth/depth_maps.h"
#include "densify/fusion/fusion.h"
#include "densify/surface/surface.h"
#include "densify/texture/texture.h"
#include "features/keypoints/detect.h"
#include "geometry/voting/point_voting.h"
#include "matching/pairs/pair_matching.h"
#include "matching/sfm/structure_from_motion.h"
#include "pipeline/input/ingest_options.h"
#include "pipeline/stages/stage_type.h"

namespace resurface {

// How the input is read. These reach the stages through the dataset.
struct InputOptions {
  bool ignoreCalibration = false;
  std::string masks;
  std::string control{};
  std::string crs{};

  void fields(OptionVisitor& field) {
    field("ignore_calibration", ignoreCalibration, "as --ignore-calibration");
    field("masks", masks, {}, "as --masks");
    field("control", control, {}, "as --control");
    field("crs", crs, {}, "as --crs");
  }
};

// The stages of a run, and their options. Nothing else that a user can set, but the input, changes the result.
struct Config {
  InputOptions input;
  FeatureOptions features;
  MatchOptions match;
  SparseOptions sparse;
  DepthOptions depth;
  FuseOptions fuse;
  VoteOptions vote;
  MeshOptions mesh;
  TextureOptions texture{.faces = 0, .megapixels = 0};  // a run's budgets grow with its mesh
  IngestOptions ingest{};
  StageList stages = standardStages();
  std::map<std::type_index, std::any> others{};

  // The options of a stage that has no member above.
  template <class Options>
  Options& of() {
    return std::any_cast<Options&>(others.try_emplace(typeid(Options), Options{}).first->second);
  }
  template <class Options>
  [[nodiscard]] Options of() const {
    return others.contains(typeid(Options)) ? std::any_cast<Options>(others.at(typeid(Options))) : Options{};
  }

  // "STAGE.OPTION=VALUE"
  void set(std::string_view assignment);
  // A TOML file with a table per stage.
  void load(const Path& file);
  // Every option, as load() reads it.
  [[nodiscard]] std::string toToml() const;
};

struct OptionText {
  std::string name;  // STAGE.OPTION
  std::string value;
  std::string help;
  bool isText = false;
};

// The options of one stage, or of all.
std::vector<OptionText> listOptions(Config config, std::string_view stage);
std::vector<OptionText> listOptions(const Config& config);

// The text that a cache key is made from.
std::string textOf(const std::vector<OptionText>& options);

}  // namespace resurface
