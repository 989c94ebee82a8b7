#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "gpu/base/error.h"
#include "pipeline/stages/stage_type.h"

namespace resurface {

// A line for each stage, in the order that they run. Each class is in the file of its name.
constexpr std::array kStandardStages{
    describe<class IngestStage>,    // photos and lenses
    describe<class FeaturesStage>,  // keypoints and descriptors
    describe<class MatchStage>,     // verified pairs
    describe<class AlignStage>,     // cameras and tie points, in a frame of their own
    describe<class SparseStage>,    // those in the result's frame, and checked
    describe<class DepthStage>,     // depth maps
    describe<class FuseStage>,      // the points that they agree on
    describe<class VoteStage>,      // the points that form a surface
    describe<class MeshStage>,      // the mesh
    describe<class TextureStage>,   // the textured model
};

const StageList& standardStages() {
  static const StageList kList = [] {
    StageList list;
    for (const auto& describeOne : kStandardStages) list.push_back(describeOne());
    return list;
  }();
  return kList;
}

std::vector<std::string> namesOf(const StageList& stages) {
  std::vector<std::string> names;
  for (const StageType& type : stages) names.emplace_back(type.name);
  return names;
}

size_t positionIn(const StageList& stages, std::string_view name) {
  const size_t position = std::ranges::find(stages, name, &StageType::name) - stages.begin();
  if (position == stages.size() && !name.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("there is no stage \"{}\". Choose from {}.", name, fmt::join(namesOf(stages), ", ")));
  }
  return position;
}

}  // namespace resurface
