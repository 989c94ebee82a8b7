#include "tools/viewer/shown_shapes.h"

#include "pipeline/inspect/vote_clouds.h"
#include "pipeline/report/preview.h"

namespace resurface {
namespace {

void addParts(const TiledCloud& cloud, DetailLevels& levels) {
  for (size_t i = 0; i < cloud.tiling.parts.size(); ++i) {
    const Held<PointCloud> part = cloud.parts(i);
    levels.add(std::span(part->data(), part->size()));
  }
}

}  // namespace

const DetailLevels& ShownShapes::shape(const std::string& group, const std::string& name,
                                       const std::function<void(Made&)>& make) {
  std::unique_lock all(mutex_);
  Group& shapes = groups_[group];
  all.unlock();
  // Votes may take minutes, and must not hold up another shape.
  const std::scoped_lock own(shapes.making);
  if (shapes.made.empty()) {
    Made made;
    make(made);
    shapes.made.swap(made);
  }
  return shapes.made.at(name);
}

TiledCloud ShownShapes::fused() const {
  return {run_.run().stored<FusedSet>(stage::kFuse).tiling, run_.run().parts<PointCloud>(stage::kFuse, "points")};
}

TiledCloud ShownShapes::voted() const {
  return {run_.run().stored<Tiling>(stage::kVote), run_.run().parts<PointCloud>(stage::kVote, "points")};
}

void ShownShapes::addVotes(Made& made) const {
  const TiledCloud cloud = fused();
  for (size_t tile = 0; tile < cloud.tiling.tiles.size(); ++tile) {
    const VotedCloud votes = colourBySaliency(votersOf(Device::Cpu, cloud, tile, config_.vote), config_.vote);
    for (size_t i = 0; i < kVoteClouds.size(); ++i)
      made[std::string(kVoteClouds.at(i))].add(voteCloudOf(votes, i, cloud.tiling.tiles[tile]));
  }
}

const DetailLevels& ShownShapes::cloud(const std::string& name) {
  if (name == "sparse") return shape(name, name, [&](Made& made) { made[name].add(sparsePointsOf(run_.model())); });
  if (name == "fused") return shape(name, name, [&](Made& made) { addParts(fused(), made[name]); });
  if (name == "kept") return shape(name, name, [&](Made& made) { addParts(voted(), made[name]); });
  if (std::ranges::count(kVoteClouds, name) == 0) throw std::out_of_range(name);
  return shape("votes", name, [&](Made& made) { addVotes(made); });
}

const DetailLevels& ShownShapes::mesh(bool isBeforeCut) {
  const std::string name = isBeforeCut ? "mesh before the cut" : "mesh";
  if (isBeforeCut) {
    return shape(name, name, [&](Made& made) {
      constexpr float kMargin = 16;  // footprints
      const TiledCloud cloud = voted();
      for (const Box& tile : cloud.tiling.tiles) {
        const PointCloud points = pointsAround(Device::Cpu, cloud.tiling, cloud.parts, tile, kMargin);
        made[name].add(pieceWithin(tile, download(surfaceOfVotes(points, config_.mesh))).mesh);
      }
    });
  }
  return shape(name, name, [&](Made& made) {
    const auto weld = run_.run().stored<Weld>(stage::kMesh);
    const ItemSource<Piece> pieces = run_.run().parts<Piece>(stage::kMesh, "piece");
    for (size_t piece = 0; piece + 1 < weld.joints.size(); ++piece)
      made[name].add(weld.aligned(piece, pieces(piece)->mesh));
    made[name].add(weld.aligned(weld.joints.size() - 1, weld.caps));
  });
}

}  // namespace resurface
