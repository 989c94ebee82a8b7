#include "pipeline/stages/stages.h"

#include <fmt/core.h>
#include <malloc.h>

#include "pipeline/stages/pipeline_stage.h"

namespace resurface {
namespace {

const PhotoSet& photoSetOf(Stages& stages) { return stages.find<Stage<PhotoSet>>({&stage::kIngest, 1}).result(); }

}  // namespace

Stages::Stages(Workspace& workspace, const Dataset& dataset, const Config& config)
    : workspace_(workspace), config_(config), decoded_(dataset) {
  decoded_.spillInto(workspace.decodedPhotos(), [&workspace] { return workspace.isShared; });
  for (const StageType& type : config.stages) {
    const auto isEarlier = [&](std::string_view name) { return positionIn(config.stages, name) < stages_.size(); };
    if (isEarlier(type.name) || !std::ranges::all_of(type.inputs, isEarlier))
      throw Error(Error::Kind::BadInput,
                  fmt::format("the stage {} is listed twice, or before one of its inputs. Mend the list.", type.name));
    stages_.push_back(type.create(*this, type));
  }
}

// The writers read the stages' shelves, and a stage's shelves hold values of earlier ones.
Stages::~Stages() {
  workspace_.writers.clear();
  while (!stages_.empty()) stages_.pop_back();
}

std::vector<DatasetPhoto> Stages::photos() {
  std::vector<DatasetPhoto> usable;
  for (const uint32_t index : photoSetOf(*this).datasetIndices) usable.push_back(decoded_.dataset().photos[index]);
  return usable;
}

std::vector<Vec2<int>> Stages::photoSizes() {
  const SparseModel& start = photoSetOf(*this).start;
  std::vector<Vec2<int>> sizes;
  for (size_t photo = 0; photo < start.shots.size(); ++photo)
    sizes.push_back({start.intrinsicsOf(photo).width, start.intrinsicsOf(photo).height});
  return sizes;
}

WorldFrame Stages::frame() const {
  std::vector<StageReport> reports(stages_.size());
  std::ranges::transform(stages_, reports.begin(), &StageBase::report);
  return frameOf(reports).value();
}

Preview Stages::preview(const RunReport& report) {
  if (report.stage(stage::kSparse) == nullptr) return {};
  std::optional<CloudInParts> dense;
  if (report.stage(stage::kVote) != nullptr) {
    const Shelf<PointCloud>& clouds = find<JobOwner<VoteJob>>({&stage::kVote, 1}).job().clouds();
    const Tiling& tiling = find<Stage<Tiling>>({&stage::kVote, 1}).result();
    dense = {tiling.parts.size(), tiling.pointCount, clouds.source()};
  }
  return previewOf(find<Stage<Cameras>>({&stage::kSparse, 1}).result().local(), frame().up, dense);
}

void Stages::releaseAfter(std::string_view stage) {
  const StageList& list = config_.stages;
  const size_t done = positionIn(list, stage);
  for (const std::string_view input : list.at(done).inputs) {
    const auto reads = [&](const StageType& later) { return std::ranges::count(later.inputs, input) > 0; };
    if (std::ranges::none_of(std::span(list).subspan(done + 1), reads)) at(positionIn(list, input)).afterLastReader();
  }
  malloc_trim(0);  // or what threads freed would stay in their arenas
}

}  // namespace resurface
