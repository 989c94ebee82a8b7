#include "pipeline/inspect/inspection.h"

#include "pipeline/inspect/vote_clouds.h"
#include "pipeline/report/preview.h"

namespace resurface {
namespace {

template <size_t Cloud>
constexpr CloudKind kVoteCloudKind{kVoteClouds[Cloud], stage::kVote, [](Inspection& run) {
                                     return upload(Device::Cpu, voteCloudOf(run.votes(), Cloud));
                                   }};

}  // namespace

const PhotoSet& Inspection::photoSet() {
  return photoSet_.get([&] { return run_.stored<PhotoSet>(stage::kIngest); });
}

const std::vector<Features>& Inspection::features() {
  return features_.get([&] { return run_.stored<FeatureSet>(stage::kFeatures).photos; });
}

const std::vector<ViewPair>& Inspection::pairs() {
  return pairs_.get([&] { return run_.stored<MatchSet>(stage::kMatch).pairs; });
}

const SparseModel& Inspection::model() {
  return model_.get([&] {
    auto cameras = run_.stored<Cameras>(stage::kSparse);
    cameras.polished = cameras.model.shots;
    return cameras.local();
  });
}

const std::vector<ViewPlan>& Inspection::depthViews() {
  return depthViews_.get([&] { return run_.stored<std::vector<ViewPlan>>(stage::kDepth); });
}

PointCloud Inspection::fusedPoints() const {
  return joinClouds(Device::Cpu, run_.stored<FusedSet>(stage::kFuse).ranges.size(),
                    run_.parts<PointCloud>(stage::kFuse, "points"));
}

PointCloud Inspection::points() const {
  return joinClouds(Device::Cpu, run_.stored<Tiling>(stage::kVote).parts.size(),
                    run_.parts<PointCloud>(stage::kVote, "points"));
}

Mesh Inspection::mesh() const {
  const HostMesh whole = run_.stored<Weld>(stage::kMesh).whole(run_.parts<Piece>(stage::kMesh, "piece"));
  return {upload(Device::Cpu, whole.vertices), upload(Device::Cpu, whole.faces)};
}

const VotedCloud& Inspection::votes() {
  return votes_.get([&] { return colourBySaliency(fusedPoints(), config_.vote); });
}

std::span<const CloudKind> cloudKinds() {
  static constexpr std::array<CloudKind, 7> kKinds{{
      {"sparse", stage::kSparse, [](Inspection& run) { return upload(Device::Cpu, sparsePointsOf(run.model())); }},
      {"fused", stage::kFuse, [](Inspection& run) { return run.fusedPoints(); }},
      kVoteCloudKind<0>,
      kVoteCloudKind<1>,
      kVoteCloudKind<2>,
      kVoteCloudKind<3>,
      {"kept", stage::kVote, [](Inspection& run) { return run.points(); }},
  }};
  return kKinds;
}

}  // namespace resurface
