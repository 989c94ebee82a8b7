#include "matching/sfm/growing_model.h"

#include "geometry/model/model_parts.h"
#include "geometry/solvers/triangulation.h"
#include "gpu/launch/launch.h"

namespace resurface {

GrowingModel::GrowingModel(SparseModel cameras, const TrackSample& sample)
    : model_(std::move(cameras)), sample_(&sample), pointsOfTracks_(sample.tracks().size()) {
  model_.points.clear();
}

SparseModel GrowingModel::withPoints() const {
  SparseModel model = model_;
  for (const std::vector<SparsePoint>& points : pointsOfTracks_)
    model.points.insert(model.points.end(), points.begin(), points.end());
  return model;
}

void GrowingModel::triangulate(std::span<const uint32_t> tracks, double widening) {
  constexpr size_t kTracksPerRange = 64;
  gpu::detail::forEachRange(tracks.size(), kTracksPerRange, [&](size_t begin, size_t end) {
    for (const uint32_t track : tracks.subspan(begin, end - begin))
      pointsOfTracks_[track] = triangulateAll(model_, sample_->tracks()[track], widening * kObservationTolerance);
  });
}

BundleSummary GrowingModel::adjust(BundleAdjustmentOptions options, double widening) {
  constexpr int kObservationsPerPhoto = 100;
  const std::vector<uint32_t> tracks =
      sample_->seenInAny(options.freePhotos.empty() ? model_.registeredPhotos() : options.freePhotos);
  for (const uint32_t track : tracks) std::ranges::move(pointsOfTracks_[track], std::back_inserter(model_.points));
  options.observationsPerPhoto = kObservationsPerPhoto;
  options.solver.lossScale = widening;
  BundleSummary summary = bundleAdjust(model_, options);
  discardPoints(model_);
  triangulate(tracks, greater(widening / 3, 1.0));
  return summary;
}

void GrowingModel::settle(std::initializer_list<double> widenings) {
  triangulate(sample_->seenInAny(model_.registeredPhotos()), *widenings.begin());
  for (const double widening : widenings) adjust({}, widening);
}

}  // namespace resurface
