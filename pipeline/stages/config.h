#pragma once

#include <any>
#include <map>
#include <set>
#include <typeindex>

#include "datasets/io/files.h"
#include "densify/depth/depth_maps.h"
#include "densify/fusion/fusion.h"
#include "densify/surface/surface.h"
#include "densify/texture/texture.h"
#include "features/keypoints/detect.h"
#include "geometry/voting/point_voting.h"
#include "matching/pairs/pair_matching.h"
#include "pipeline/alignment/alignment.h"
#include "pipeline/input/ingest_options.h"
#include "pipeline/stages/stage_type.h"

namespace resurface {

// How the input is read. These reach the stages through the dataset.
struct InputOptions {
  bool ignoreCalibration = false;
  std::string masks;

  void fields(OptionVisitor& field) {
    field("ignore_calibration", ignoreCalibration, "as --ignore-calibration");
    field("masks", masks, {}, "as --masks");
  }
};

struct SparseOptions {
  bool polish = true;
  bool warps = true;
  bool otherGroups = true;
  bool rigs = true;

  void fields(OptionVisitor& field) {
    field("polish", polish, "correct small errors of given poses for the surface; sparse/ keeps them as given");
    field("warps", warps, "correct what the cameras leave over, such as rolling shutter, for the surface");
    field("other_groups", otherGroups, "give each group that stays apart a model of its own, in groups/");
    field("rigs", rigs, "adjust subfolders whose cameras keep one relative pose as a rig");
  }
};

// The stages of a run, and their options. Nothing else that a user can set, but the input, changes the result.
struct Config {
  InputOptions input;
  ProjectFlags project;
  FeatureOptions features;
  MatchOptions match;
  AlignOptions align;
  SparseOptions sparse;
  DepthOptions depth;
  FuseOptions fuse;
  VoteOptions vote;
  MeshOptions mesh;
  TextureOptions texture{.faces = 0, .megapixels = 0};  // a run's budgets grow with its mesh
  IngestOptions ingest{};
  StageList stages = standardStages();
  std::map<std::type_index, std::any> others{};  // the options of stages that have no member above
  std::set<std::string> assigned{};              // the names that set() was given, even with their defaults

  template <class Options>
  Options& of() {
    if (auto* member = memberOf<Options>(*this)) return *member;
    return std::any_cast<Options&>(others.try_emplace(typeid(Options), Options{}).first->second);
  }
  template <class Options>
  [[nodiscard]] Options of() const {
    if (const auto* member = memberOf<const Options>(*this)) return *member;
    return others.contains(typeid(Options)) ? std::any_cast<Options>(others.at(typeid(Options))) : Options{};
  }

  // "STAGE.OPTION=VALUE"
  void set(std::string_view assignment);
  // A TOML file with a table per stage.
  void load(const Path& file);
  // Every option, as load() reads it.
  [[nodiscard]] std::string toToml() const;

 private:
  template <class Options, class Self>
  static Options* memberOf(Self& self) {
    Options* found = nullptr;
    const auto consider = [&]<class Member>(Member& member) {
      if constexpr (std::is_same_v<Member, Options>) found = &member;
    };
    std::apply([&](auto&... members) { (consider(members), ...); },
               std::tie(self.ingest, self.features, self.match, self.align, self.sparse, self.depth, self.fuse,
                        self.vote, self.mesh, self.texture));
    return found;
  }
};

template <class Options>
StageOptions optionsOf(std::string_view heading = {}) {
  return {typeid(Options), [](Config& config, OptionVisitor& visitor) { config.of<Options>().fields(visitor); },
          heading};
}

struct OptionText {
  std::string name;  // STAGE.OPTION
  std::string value;
  std::string help;
  bool isText = false;
};

// The options under one heading, or all.
std::vector<OptionText> listOptions(Config config, std::string_view heading);
std::vector<OptionText> listOptions(const Config& config);

// A stage's own options, as the text that its cache key is made from.
std::string textOfOptions(Config config, const StageType& stage);

}  // namespace resurface
