// The stages of a run. Each adapter hands its inputs to an algorithm, notes what came of it,
// and turns an empty result into advice.
#pragma once

#include "pipeline/config.h"
#include "pipeline/report/preview.h"
#include "pipeline/store/stage.h"
#include "pipeline/store/stored_types.h"

namespace resurface {

inline constexpr size_t kPhotosPerBlockOfPairs = 16;

class Stages {
 public:
  Stages(Workspace& workspace, const Dataset& dataset, const Config& config);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  ~Stages() { workspace_.writers.clear(); }  // they read the shelves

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
  Photos pixels() { return decoded_.of(ingest_.result()); }
  [[nodiscard]] Vec3d origin() const { return sparse_.report().notes.vector("local_origin"); }
  Box region();
  // For an empty result. The masks, or the options of `stages`, are named before the photos get the blame.
  [[noreturn]] void failAsEmpty(std::string_view finding, std::initializer_list<std::string_view> stages,
                                std::string_view remedy);
  [[noreturn]] void failForLackOfOverlap();
  void failIfCamerasAreMixedUp();
  void requireSome(size_t count, std::string_view finding, std::initializer_list<std::string_view> stages);
  std::function<void(const Path&)> pointsWriter(const Held<Tiling>& tiling);
  std::function<void(const Path&)> meshWriter(const Held<Weld>& weld);

  // Each sets up its stage's shelves when first called, and those that they read.
  StageWork featuresWork();
  StageWork matchWork();
  StageWork depthWork();
  StageWork fuseWork();
  StageWork voteWork();
  StageWork meshWork();
  StageWork textureWork();

  PhotoSet runIngest(StageReport& report, const Progress& progress);
  FeatureSet runFeatures(StageReport& report, const Progress& progress);
  std::vector<ViewPair> runMatch(StageReport& report, const Progress& progress);
  Cameras runSparse(StageReport& report, const Progress& progress);
  std::vector<ViewPlan> runDepth(StageReport& report, const Progress& progress);
  FusedSet runFuse(StageReport& report, const Progress& progress);
  Tiling runVote(StageReport& report, const Progress& progress);
  Weld runMesh(StageReport& report, const Progress& progress);
  std::string runTexture(StageReport& report, const Progress& progress);

  Workspace& workspace_;
  const Dataset& dataset_;
  const Config& config_;
  DecodedPhotos decoded_;
  Stage<PhotoSet> ingest_;
  Stage<FeatureSet> features_;
  Stage<std::vector<ViewPair>> match_;
  Stage<Cameras> sparse_;
  Stage<std::vector<ViewPlan>> depth_;
  Stage<FusedSet> fuse_;
  Stage<Tiling> vote_;
  Stage<Weld> mesh_;
  Stage<std::string> texture_;  // the bytes of model.glb

  std::optional<Shelf<PhotoFeatures>> photoFeatures_;
  std::optional<Shelf<std::vector<PhotoPair>>> pairsToTry_;
  std::optional<Shelf<std::vector<ViewPair>>> pairBlocks_;
  std::optional<Shelf<std::vector<ViewPlan>>> plans_;
  std::optional<DepthJob> depthJob_;
  std::optional<FusionJob> fusionJob_;
  std::optional<VoteJob> voteJob_;
  std::optional<MeshJob> meshJob_;
  std::optional<Shelf<HostMesh>> thinPieces_;
};

}  // namespace resurface
