// How stage results lie in the cache. A change here, or to a type named here, needs a new kStoreFormat.
#pragma once

#include "densify/fusion.h"
#include "features/features.h"
#include "geometry/mesh.h"
#include "geometry/view_graph.h"
#include "pipeline/archive.h"
#include "pipeline/ingest.h"

namespace resurface {

inline void transfer(Archive& archive, Features& features) {
  archive(features.keypoints, features.darkCount, features.dimensions, features.descriptors, features.pixelSize);
}

inline void transfer(Archive& archive, ViewPair& pair) {
  archive(pair.first, pair.second, pair.fundamental, pair.matches, pair.bandMatches);
}

inline void transfer(Archive& archive, SparsePoint& point) { archive(point.position, point.track, point.colour); }

inline void transfer(Archive& archive, SparseModel& model) { archive(model.lenses, model.shots, model.points); }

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
