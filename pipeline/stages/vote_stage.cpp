// Tensor voting: keeps the points that form a surface, and refines their normals.
#include <fmt/format.h>

#include "datasets/clouds/ply.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class VoteStage : public PipelineStage<Tiling>, public JobOwner<VoteJob> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kVote,
        .version = 6,
        .inputs = {stage::kIngest, stage::kSparse, stage::kFuse},
        .options = optionsOf<VoteOptions>(),
        .steps = [](const Config& /*config*/) { return std::vector<TaskStep>{{"tiles"}}; },
        .products = {"points", "points.ply", {"points.ply"}},
    };
  }

  VoteJob& job() override {
    if (job_) return *job_;
    const FusionJob& fusion = inputJob<FusionJob>();
    job_.emplace(device(), TiledCloud{input<FusedSet>().tiling, fusion.clouds().source()}, options<VoteOptions>())
        .forEachCache(*this);
    return *job_;
  }

  std::optional<size_t> pointCount() override { return result().pointCount; }

 private:
  StageWork work() override { return {{job().step()}, {&job().clouds()}}; }

  Tiling run(StageNotes& notes, const Progress& /*progress*/) override {
    Tiling tiling = planTiles(job_->clouds().size(), job_->summaries().source(), options<FuseOptions>().tilePoints);
    const size_t kept = tiling.pointCount;
    const size_t outliers = input<FusedSet>().tiling.pointCount - kept;
    requireSome(kept, "the points form no surface", {stage::kFuse, stage::kVote});
    notes.add("points", kept);
    notes.add("outliers", outliers);
    notes.summary = fmt::format("{} points kept, {} outliers", kept, outliers);
    return tiling;
  }

  ProductWriter productWriter(const Held<Tiling>& tiling) override {
    return [cloud = CloudInParts{tiling->parts.size(), tiling->pointCount, job().clouds().source()},
            origin = input<Cameras>().origin](const Path& folder) { writePly(folder / "points.ply", cloud, origin); };
  }

  std::optional<VoteJob> job_;
};

template StageType describe<VoteStage>();

}  // namespace resurface
