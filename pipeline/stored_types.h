// How stage results lie in the cache. A change here, or to a type named here, needs a new kStoreFormat.
#pragma once

#include "densify/fusion.h"
#include "features/features.h"
#include "geometry/mesh.h"
#include "geometry/view_graph.h"
#include "geometry/world_frame.h"
#include "pipeline/archive.h"
#include "pipeline/ingest.h"

namespace resurface {

inline void transfer(Archive& archive, Features& features) {
  archive(features.keypoints, features.darkCount, features.dimensions, features.descriptors, features.pixelSize);
}

// Each photo's features, and a digest of what they were found from.
struct FeatureSet {
  std::vector<Features> photos;
  std::vector<uint64_t> sources;
};

inline void transfer(Archive& archive, FeatureSet& set) { archive(set.photos, set.sources); }

inline void transfer(Archive& archive, ViewPair& pair) {
  archive(pair.first, pair.second, pair.fundamental, pair.matches, pair.bandMatches);
}

inline void transfer(Archive& archive, SparsePoint& point) { archive(point.position, point.track, point.colour); }

inline void transfer(Archive& archive, SparseModel& model) { archive(model.lenses, model.shots, model.points); }

struct Cameras {
  SparseModel model;
  std::vector<Shot> polished;  // the model's own, unless they were given
  Vec3d origin{};              // the dense stages work in floats about this place

  // As the dense stages see it.
  [[nodiscard]] SparseModel local() const {
    SparseModel moved{model.lenses, polished, model.points};
    transform(moved, {1, Mat3d::identity(), -origin});
    return moved;
  }
};

inline void transfer(Archive& archive, Cameras& cameras) { archive(cameras.model, cameras.polished, cameras.origin); }

inline void transfer(Archive& archive, PhotoSet& set) {
  archive(set.names, set.datasetIndices, set.ups, set.fixes, set.start);
}

inline void transfer(Archive& archive, DepthView& view) {
  archive(view.photo, view.camera, view.neighbours, view.colour, view.depth);
}

inline void transfer(Archive& archive, SightMap& sight) { archive(sight.camera, sight.depth); }

inline void transfer(Archive& archive, Fusion& fusion) { archive(fusion.points, fusion.sights); }

inline void transfer(Archive& archive, Mesh& mesh) { archive(mesh.vertices, mesh.faces); }

}  // namespace resurface
