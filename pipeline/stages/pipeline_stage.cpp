#include "pipeline/stages/pipeline_stage.h"

#include <fmt/core.h>

#include "pipeline/stages/diagnosis.h"

namespace resurface {

Box StageInputs::region() const {
  const Box asked = config().depth.regionAbout(stages_.frame().localOrigin);
  const Box& bounds = stages_.find<Stage<Cameras>>({&stage::kSparse, 1}).result().bounds;
  return {bounds.nearestTo(asked.low), bounds.nearestTo(asked.high)};
}

void StageInputs::failAsEmpty(std::string_view finding, std::initializer_list<std::string_view> suspects,
                              std::string_view remedy) const {
  if (const std::optional<std::string> cause = diagnoseMasks(photos()))
    throw Error(Error::Kind::NoReconstruction, *cause);
  const std::optional<std::string> options = diagnoseOptions(config(), suspects);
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
