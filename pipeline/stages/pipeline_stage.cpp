#include "pipeline/stages/pipeline_stage.h"

#include <fmt/core.h>

#include "pipeline/stages/diagnosis.h"

namespace resurface {

void StageInputs::requireOptions(std::type_index options) const {
  const auto declares = [&](const StageType& stage) {
    return stage.options && stage.options->type == options &&
           (stage.name == type_.name || std::ranges::count(type_.inputs, stage.name) > 0);
  };
  if (std::ranges::none_of(stages_.config_.stages, declares))
    throw std::logic_error("a stage reads the options of one that is not among its inputs");
}

const Project& StageInputs::project() const {
  const ProjectParts needed{ProjectPart::Measurements, ProjectPart::Level, ProjectPart::Crop};
  if (std::ranges::includes(type_.reads(stages_.config_), needed)) return stages_.project_;
  throw std::logic_error("a stage reads more of the project than it declares");
}

void StageInputs::failAsEmpty(std::string_view finding, std::initializer_list<std::string_view> suspects,
                              std::string_view remedy) const {
  if (const std::optional<std::string> cause = diagnoseMasks(photos()))
    throw Error(Error::Kind::NoReconstruction, *cause);
  const std::optional<std::string> options = diagnoseOptions(stages_.config_, suspects);
  throw Error(Error::Kind::NoReconstruction,
              fmt::format("{}. {}{}.", finding, options ? *options + " If it is not that: " : "", remedy));
}

void StageInputs::requireSome(size_t count, std::string_view finding,
                              std::initializer_list<std::string_view> suspects) const {
  if (count > 0) return;
  failAsEmpty(fmt::format("the cameras are in sparse/, but {}", finding), suspects,
              "Add sharp photos, so that three or more see each part of a textured surface from a step apart");
}

void StageInputs::failIfCamerasAreMixedUp() const {
  if (!input<PhotoSet>().hasCameras()) return;
  if (const auto cause = diagnoseGivenCameras(input<PhotoSet>().start, input<FeatureSet>().photos))
    throw Error(Error::Kind::NoReconstruction, *cause);
}

}  // namespace resurface
