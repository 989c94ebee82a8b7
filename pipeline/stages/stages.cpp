#include "pipeline/stages/stages.h"

#include <fmt/core.h>
#include <malloc.h>

#include "gpu/launch/async.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/stages/pipeline_stage.h"
#include "pipeline/store/photo_spill.h"

namespace resurface {
Stages::Stages(Workspace& workspace, const Project& project, const Config& config)
    : workspace_(workspace), project_(project), config_(config), decoded_(project.dataset) {
  decoded_.spillInto(
      photoSpill(project.dataset, workspace.decodedPhotos(), [&workspace] { return workspace.isShared; }));
  for (const StageType& type : config.stages) {
    const auto isEarlier = [&](std::string_view name) { return positionIn(config.stages, name) < stages_.size(); };
    if (isEarlier(type.name) || !std::ranges::all_of(type.inputs, isEarlier))
      throw Error(Error::Kind::BadInput,
                  fmt::format("the stage {} is listed twice, or before one of its inputs. Mend the list.", type.name));
    stages_.push_back(type.create(*this, type));
  }
}

// The writers read the stages' caches, and a stage's caches hold values of earlier ones.
Stages::~Stages() {
  workspace_.writers.clear();
  while (!stages_.empty()) stages_.pop_back();
}

std::vector<DatasetPhoto> Stages::photos() {
  std::vector<DatasetPhoto> usable;
  for (const uint32_t index : resultOf<PhotoSet>(stage::kIngest).datasetIndices)
    usable.push_back(decoded_.dataset().photos[index]);
  return usable;
}

std::vector<Vec2<int>> Stages::photoSizes() {
  const SparseModel& start = resultOf<PhotoSet>(stage::kIngest).start;
  std::vector<Vec2<int>> sizes;
  for (size_t photo = 0; photo < start.shots.size(); ++photo)
    sizes.push_back({start.intrinsicsOf(photo).width, start.intrinsicsOf(photo).height});
  return sizes;
}

std::vector<uint64_t> Stages::keys() const {
  const StageList& list = config_.stages;
  const uint64_t photos = digestOf(project_.dataset);
  std::map<ProjectPart, uint64_t> parts;
  std::map<std::pair<size_t, ProjectParts>, uint64_t> known;
  // The key that a stage would have if the project lacked the ignored parts.
  const std::function<uint64_t(size_t, ProjectParts)> keyOf = [&](size_t stage, ProjectParts ignored) {
    const StageType& type = list[stage];
    ignored.merge(type.ignores(config_));
    uint64_t& key = known[{stage, ignored}];
    if (key != 0) return key;
    std::string inputs = fmt::format("{}", photos);
    for (const ProjectPart part : type.reads(config_)) {
      if (!parts.contains(part)) parts[part] = digestOf(project_, part);
      inputs += fmt::format(" {}", ignored.contains(part) ? 0 : parts[part]);
    }
    for (const std::string_view input : type.inputs)
      inputs += fmt::format(" {}", keyOf(positionIn(list, input), ignored));
    return key = stages_[stage]->keyFor(inputs + textOfOptions(config_, type));
  };
  std::vector<uint64_t> keys(list.size());
  for (size_t stage = 0; stage < keys.size(); ++stage) keys[stage] = keyOf(stage, {});
  return keys;
}

void Stages::releaseAfter(std::string_view stage) {
  const StageList& list = config_.stages;
  const size_t done = positionIn(list, stage);
  for (const std::string_view input : list.at(done).inputs) {
    const auto reads = [&](const StageType& later) { return std::ranges::count(later.inputs, input) > 0; };
    if (std::ranges::none_of(std::span(list).subspan(done + 1), reads)) at(positionIn(list, input)).afterLastReader();
  }
  // Or what threads freed would stay in their arenas. It takes a while, so the next stage does not wait for it.
  workspace_.writers.push_back(gpu::runAsync([] { malloc_trim(0); }));
}

}  // namespace resurface
