#include "pipeline/inspect/inspection.h"

#include "pipeline/inspect/pictures.h"
#include "pipeline/report/preview.h"

namespace resurface {
namespace {

template <uint8_t Rgba::*Channel>
PointCloud oneSaliency(Inspection& run) {
  PointCloud points = run.votes().points.copyTo(Device::Cpu);
  for (Point& point : std::span(points.data(), points.size())) {
    const auto [r, g, b] = rampColour(static_cast<float>(point.colour.*Channel) / 255);
    point.colour = {r, g, b, 255};
  }
  return points;
}

PointCloud rejectedPoints(Inspection& run) {
  const auto& [points, inlierFlags] = run.votes();
  std::vector<Point> rejected;
  for (size_t i = 0; i < points.size(); ++i) {
    if (inlierFlags.data()[i] == 0) rejected.emplace_back(points.data()[i]).colour = {255, 60, 60, 255};
  }
  return upload(Device::Cpu, rejected);
}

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
      {"surface-saliency", stage::kVote, oneSaliency<&Rgba::r>},
      {"curve-saliency", stage::kVote, oneSaliency<&Rgba::g>},
      {"junction-saliency", stage::kVote, oneSaliency<&Rgba::b>},
      {"rejected", stage::kVote, rejectedPoints},
      {"kept", stage::kVote, [](Inspection& run) { return run.points(); }},
  }};
  return kKinds;
}

}  // namespace resurface
