// How stage results lie in the cache. A change here, or to a type named here, needs a new kStoreFormat, and a
// way to read the earlier ones.
#pragma once

#include "densify/depth/weak_texture.h"
#include "densify/tiles/tile_jobs.h"
#include "features/keypoints/features.h"
#include "features/photos/run_length_mask.h"
#include "geometry/frame/world_frame.h"
#include "geometry/model/mesh.h"
#include "geometry/model/view_graph.h"
#include "pipeline/alignment/alignment.h"
#include "pipeline/input/ingest.h"
#include "pipeline/store/archive.h"

namespace resurface {

inline void transfer(Archive& archive, SkippedFile& skipped) { archive(skipped.file, skipped.reason); }

inline void transfer(Archive& archive, Features& features) {
  archive(features.keypoints, features.darkCount, features.dimensions, features.descriptors, features.pixelSize);
}

struct PhotoFeatures {
  Features features;
  uint64_t source = 0;  // a digest of what they were found from
  bool isReused = false;
};

inline size_t weightOf(const PhotoFeatures& found) {
  return found.features.descriptors.size() + found.features.keypoints.size() * sizeof(Keypoint);
}

inline void transfer(Archive& archive, PhotoFeatures& found) { archive(found.features, found.source, found.isReused); }

struct FeatureSet {
  std::vector<Features> photos;
  std::vector<uint64_t> sources;
};

inline void transfer(Archive& archive, FeatureSet& set) { archive(set.photos, set.sources); }

inline size_t weightOf(const ViewPair& pair) { return (pair.matches.size() + pair.bandMatches.size()) * sizeof(Match); }

inline void transfer(Archive& archive, ViewPair& pair) {
  archive(pair.first, pair.second, pair.fundamental, pair.matches, pair.bandMatches);
}

struct MatchSet {
  std::vector<ViewPair> pairs;  // that overlap
  // Digests of what each of them was found from, and of what gave no overlap.
  std::vector<uint64_t> sources{};
  std::vector<uint64_t> failures{};
};

inline void transfer(Archive& archive, MatchSet& set) {
  archive(set.pairs);
  if (archive.format >= 5) archive(set.sources, set.failures);
}

// Before format 5, this flag's byte was padding.
inline void migrate(const Archive& archive, Intrinsics& lens) {
  if (archive.format < 5) lens.distortion.spherical = false;
}

inline void transfer(Archive& archive, SparsePoint& point) {
  archive(point.position, point.track, point.colour);
  if (archive.format >= 4) archive(point.id);
}

inline void transfer(Archive& archive, SparseModel& model) {
  archive(model.lenses, model.shots, model.points);
  for (uint32_t i = 0; archive.format < 4 && i < model.points.size(); ++i) model.points[i].id = i;
  for (Lens& lens : model.lenses) migrate(archive, lens.intrinsics);
}

inline void transfer(Archive& archive, RunLengthMask& mask) { archive(mask.width, mask.height, mask.changes); }

inline void transfer(Archive& archive, Alignment& alignment) {
  archive(alignment.model, alignment.model.isConverged, alignment.object.masks, alignment.object.passes,
          alignment.object.pairs);
}

// The result of the sparse stage, in the result's frame.
struct Cameras {
  SparseModel model;
  std::vector<Shot> polished;          // the model's own, unless they were given
  Vec3d origin{};                      // the dense stages work in floats about this point
  std::vector<PhotoWarp> warps{};      // per photo, or none
  std::vector<RunLengthMask> masks{};  // of the subject, per photo, or none
  Region region{};                     // that gets a surface, about the origin
  // Formats before 7 have none of the rest.
  WorldFrame frame{};
  FrameEvidence evidence{};
  std::vector<std::vector<uint32_t>> otherGroups{};  // of photos that overlap each other but not the model
  // If the model was moved as a whole: local() as it was before, and the way from there. Depth maps are made in that
  // frame, so that they outlast a new level.
  std::optional<SparseModel> unplaced{};
  Similarity placement{};

  // The model as the dense stages see it: with the polished poses, about the local origin.
  [[nodiscard]] SparseModel local() const { return aboutOrigin({model.lenses, polished, model.points}); }
  // The same without the points, which take a while to copy.
  [[nodiscard]] SparseModel localCameras() const { return aboutOrigin({model.lenses, polished, {}}); }

 private:
  [[nodiscard]] SparseModel aboutOrigin(SparseModel moved) const {
    transform(moved, {1, Mat3d::identity(), -origin});
    return moved;
  }
};

inline void transfer(Archive& archive, PhotoWarp& warp) { archive(warp.shifts); }

inline void transfer(Archive& archive, Cameras& cameras) {
  archive(cameras.model, cameras.polished, cameras.origin);
  if (archive.format >= 4) archive(cameras.warps);
  if (archive.format >= 5) archive(cameras.masks, cameras.region.box);
  if (archive.format < 7) return;
  archive(cameras.region.rotation, cameras.region.rotatedBox, cameras.frame, cameras.evidence.scale,
          cameras.evidence.level, cameras.evidence.position, cameras.otherGroups, cameras.unplaced, cameras.placement);
}

inline void transfer(Archive& archive, Overlay& overlay) {
  archive(overlay.photoWidth, overlay.photoHeight, overlay.halvings, overlay.covered);
}

inline void transfer(Archive& archive, PhotoSet& set) {
  archive(set.names, set.datasetIndices, set.ups, set.fixes, set.start);
  if (archive.format >= 4) archive(set.corrections, set.overlays, set.sensors);
}

inline void transfer(Archive& archive, ViewPlan& plan) {
  archive(plan.photo, plan.camera, plan.neighbours, plan.lens, plan.seeds, plan.nearest, plan.farthest);
  if (archive.format >= 4) archive(plan.warp);
  if (archive.format >= 5) archive(plan.turn);
  migrate(archive, plan.camera.intrinsics);
  migrate(archive, plan.lens);
}

// Reads a depth map of any format, on the host.
struct StoredDepthMap : Image<DepthPixel> {};

inline void transfer(Archive& archive, StoredDepthMap& map) {
  if (archive.format >= 4) return archive(static_cast<Image<DepthPixel>&>(map));
  struct PixelOfFormat3 {
    float depth;
    int32_t normalAndCost;
  };
  Image<PixelOfFormat3> old;
  archive(old);
  map = {{Device::Cpu, old.width, old.height}};
  for (size_t i = 0; i < old.pixels.size(); ++i)
    map.pixels.data()[i] = {old.pixels.data()[i].depth, old.pixels.data()[i].normalAndCost};
}

inline void transfer(Archive& archive, SightMap& sight) { archive(sight.camera, sight.depth); }

inline void transfer(Archive& archive, CoarseView& view) { archive(view.camera, view.cells); }

inline void transfer(Archive& archive, DepthThumbnail& view) {
  archive(view.camera, view.ranges, view.usualUncertainty);
}

inline void transfer(Archive& archive, SetConsensus& consensus) {
  archive(consensus.rivals, consensus.usualUncertainty, consensus.conflicts);
}

inline void transfer(Archive& archive, CloudSummary& summary) {
  archive(summary.count, summary.bounds, summary.sample);
}

inline void transfer(Archive& archive, Tiling& tiling) {
  archive(tiling.pointCount, tiling.bounds, tiling.footprint, tiling.parts, tiling.tiles);
}

// The points and the sights themselves are parts, one per view.
struct FusedSet {
  Tiling tiling;
  std::vector<SightRange> ranges;
  // Formats before 7 have neither. Their depth stage's views are in the result's frame.
  Region region{};
  std::vector<ViewPlan> views{};
};

inline void transfer(Archive& archive, FusedSet& set) {
  archive(set.tiling, set.ranges);
  if (archive.format >= 7) archive(set.region, set.views);
}

inline void transfer(Archive& archive, HostMesh& mesh) { archive(mesh.vertices, mesh.faces); }

inline void transfer(Archive& archive, PieceOutline& outline) {
  archive(outline.vertexCount, outline.faceCount, outline.seam);
  if (archive.format >= 4) archive(outline.smoothedEnds);
}

inline void transfer(Archive& archive, Piece& piece) { archive(piece.mesh, piece.outline); }

inline void transfer(Archive& archive, Weld::Joint& joint) {
  archive(joint.firstVertex, joint.shared);
  if (archive.format >= 4) archive(joint.sharedPositions);
}

inline void transfer(Archive& archive, Weld& weld) {
  archive(weld.joints, weld.caps, weld.vertexCount, weld.faceCount);
}

}  // namespace resurface
