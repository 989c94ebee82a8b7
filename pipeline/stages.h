// The stages of a run. Each adapter hands its inputs to an algorithm, notes what came of it,
// and turns an empty result into advice.
#pragma once

#include "pipeline/config.h"
#include "pipeline/stage.h"
#include "pipeline/stored_types.h"

namespace resurface {

class Stages {
 public:
  Stages(Workspace& workspace, const Dataset& dataset, const Config& config);

  // In the order of kStageNames.
  std::array<StageBase*, kStageNames.size()> all() {
    return {&ingest_, &features_, &match_, &sparse_, &depth_, &fuse_, &vote_, &mesh_};
  }

  // Writes the stage's debug files if they are wanted, and otherwise removes those that its new result outdates.
  void refreshDebugFiles(const StageReport& stage, const Path& folder, bool wanted);

  // Frees what no stage after this one reads.
  void releaseAfter(std::string_view stage);

 private:
  std::span<const Image<Rgb>> pixels();

  PhotoSet runIngest(StageReport& report, const Progress& progress);
  std::vector<Features> runFeatures(StageReport& report, const Progress& progress);
  std::vector<ViewPair> runMatch(StageReport& report, const Progress& progress);
  SparseModel runSparse(StageReport& report, const Progress& progress);
  std::vector<DepthView> runDepth(StageReport& report, const Progress& progress);
  Fusion runFuse(StageReport& report, const Progress& progress);
  PointCloud runVote(StageReport& report, const Progress& progress);
  Mesh runMesh(StageReport& report, const Progress& progress);

  const Dataset& dataset_;
  const Config& config_;
  std::vector<Image<Rgb>> pixels_;
  Stage<PhotoSet> ingest_;
  Stage<std::vector<Features>> features_;
  Stage<std::vector<ViewPair>> match_;
  Stage<SparseModel> sparse_;
  Stage<std::vector<DepthView>> depth_;
  Stage<Fusion> fuse_;
  Stage<PointCloud> vote_;
  Stage<Mesh> mesh_;
};

}  // namespace resurface
