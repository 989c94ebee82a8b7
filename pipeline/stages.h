// The stages of a run. Each adapter hands its inputs to an algorithm, notes what came of it,
// and turns an empty result into advice.
#pragma once

#include "pipeline/config.h"
#include "pipeline/preview.h"
#include "pipeline/stage.h"
#include "pipeline/stored_types.h"

namespace resurface {

class Stages {
 public:
  Stages(Workspace& workspace, const Dataset& dataset, const Config& config);

  // In the order of kStageNames.
  std::array<StageBase*, kStageNames.size()> all() {
    return {&ingest_, &features_, &match_, &sparse_, &depth_, &fuse_, &vote_, &mesh_, &texture_};
  }

  // The usable ones.
  std::vector<DatasetPhoto> photos();
  std::vector<Vec2<int>> photoSizes();

  // Of the finest result among those that `report` lists.
  Preview preview(const RunReport& report);

  // Frees what no stage after this one reads.
  void releaseAfter(std::string_view stage);

 private:
  const PhotoPixels& pixels();
  Box region();
  template <class Result>
  typename Stage<Result>::Publish asPly(const char* name);

  PhotoSet runIngest(StageReport& report, const Progress& progress);
  FeatureSet runFeatures(StageReport& report, const Progress& progress);
  std::vector<ViewPair> runMatch(StageReport& report, const Progress& progress);
  Cameras runSparse(StageReport& report, const Progress& progress);
  std::vector<DepthView> runDepth(StageReport& report, const Progress& progress);
  Fusion runFuse(StageReport& report, const Progress& progress);
  PointCloud runVote(StageReport& report, const Progress& progress);
  Mesh runMesh(StageReport& report, const Progress& progress);
  std::string runTexture(StageReport& report, const Progress& progress);

  const Dataset& dataset_;
  const Config& config_;
  PhotoPixels pixels_;
  Stage<PhotoSet> ingest_;
  Stage<FeatureSet> features_;
  Stage<std::vector<ViewPair>> match_;
  Stage<Cameras> sparse_;
  Stage<std::vector<DepthView>> depth_;
  Stage<Fusion> fuse_;
  Stage<PointCloud> vote_;
  Stage<Mesh> mesh_;
  Stage<std::string> texture_;  // the bytes of model.glb
};

}  // namespace resurface
