#include "matching/sfm/registration.h"

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/model/pair_agreement.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/solvers/resection.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

constexpr size_t kMinObservations = 15;  // fewer may agree on a pose by chance
constexpr size_t kMinForDistance = 5;    // of points, where a pair gives the rest of the pose

// What ties an unregistered photo to the model.
class Ties {
 public:
  Ties(const SparseModel& model, const ViewGraph& graph, uint32_t photo)
      : model_(model), graph_(graph), photo_(photo) {}

  void add(const ViewPair& pair) { pairs_.push_back(&pair); }

  void add(const Vec3d& point, const Observation& seen) {
    points_.push_back({point, lens().bearing(seen.pixel.as<double>())});
    uncertainties_ += seen.uncertainty / lens().focal();
  }

  // A few points in one corner of a photo fit many poses, so the matches without points have their say too.
  [[nodiscard]] std::optional<Pose> bestPose() const {
    if (points_.size() < kMinForDistance) return std::nullopt;
    const std::optional<Pose> resected = byResection();
    const std::optional<Pose> paired = byStrongestPair();
    if (!paired) return resected;
    return !resected || supportOf(*paired) > 1.1 * supportOf(*resected) ? paired : resected;
  }

 private:
  [[nodiscard]] const Intrinsics& lens() const { return model_.intrinsicsOf(photo_); }
  [[nodiscard]] double uncertainty() const { return uncertainties_ / static_cast<double>(points_.size()); }
  [[nodiscard]] double threshold() const { return 2 * kObservationTolerance * uncertainty(); }
  [[nodiscard]] size_t inliersNeeded(size_t minimum) const {
    return std::clamp(points_.size() / 5, minimum, 2 * kMinObservations);
  }
  [[nodiscard]] uint32_t partnerIn(const ViewPair& pair) const { return pair.first + pair.second - photo_; }

  [[nodiscard]] size_t inliersOf(const Pose& pose) const {
    return std::ranges::count_if(points_, [&](const PointBearing& seen) {
      const Vec3d ray = normalized(pose.toCamera(seen.world));
      return norm(ray - normalized(seen.bearing.direction)) < threshold();
    });
  }

  [[nodiscard]] double supportOf(const Pose& pose) const {
    auto support = static_cast<double>(inliersOf(pose));
    for (const ViewPair* pair : pairs_) {
      std::array cameras{Camera{lens(), pose}, model_.camera(partnerIn(*pair))};
      if (pair->first != photo_) std::swap(cameras[0], cameras[1]);
      support += agreementOf(cameras[0], cameras[1], graph_, *pair).explained;
    }
    return support;
  }

  [[nodiscard]] std::optional<Pose> byResection() const {
    if (points_.size() < kMinObservations) return std::nullopt;
    const auto found = estimateAbsolutePose(points_, {threshold(), 50, 2000, photo_});
    if (!found || found->inliers.size() < inliersNeeded(kMinObservations)) return std::nullopt;
    return found->model;
  }

  // The pair gives the rotation and the direction from the partner. Any one point then gives the distance.
  [[nodiscard]] std::optional<Pose> byStrongestPair() const {
    if (pairs_.empty()) return std::nullopt;
    const ViewPair& pair = *std::ranges::max(pairs_, {}, [](const ViewPair* each) { return each->matches.size(); });
    const Camera partner = model_.camera(partnerIn(pair));
    std::vector<BearingPair> bearings;
    for (const Match& match : evenSample(pair.matches, 300)) {
      auto [theirs, ours] = graph_.pixelsOf(pair, match);
      if (pair.first == photo_) std::swap(theirs, ours);
      bearings.push_back({partner.intrinsics.bearing(theirs), lens().bearing(ours)});
    }
    const auto relative = estimateTwoViewPose(bearings, {2 * uncertainty(), 100, 500, photo_});
    if (!relative || relative->inliers.size() < 2 * kMinObservations) return std::nullopt;
    const Mat3d rotation = relative->model.rotation * partner.pose.rotation;
    const Vec3d direction = -(rotation.transposed() * relative->model.translation);
    std::optional<Pose> best;
    size_t maximum = inliersNeeded(kMinForDistance) - 1;
    for (const PointBearing& seen : evenSample(points_, 100)) {
      const Vec3d ray = rotation.transposed() * seen.bearing.direction;
      const Vec3d across = cross(ray, direction);
      const double distance = dot(cross(ray, seen.world - partner.pose.centre), across) / dot(across, across);
      const Pose pose{rotation, partner.pose.centre + direction * distance};
      if (const size_t inliers = distance > 0 ? inliersOf(pose) : 0; inliers > maximum) {
        maximum = inliers;
        best = pose;
      }
    }
    return best;
  }

  const SparseModel& model_;
  const ViewGraph& graph_;
  uint32_t photo_;
  std::vector<const ViewPair*> pairs_;  // with registered photos
  std::vector<PointBearing> points_;
  double uncertainties_ = 0;  // their sum, in radians
};

bool registerOnce(SparseModel& model, const ViewGraph& graph, std::span<const Track> tracks) {
  std::vector<Ties> ties;
  ties.reserve(model.shots.size());
  for (uint32_t photo = 0; photo < model.shots.size(); ++photo) ties.emplace_back(model, graph, photo);
  for (const ViewPair& pair : graph.pairs) {
    if (model.isRegistered(pair.first) != model.isRegistered(pair.second))
      ties[model.isRegistered(pair.first) ? pair.second : pair.first].add(pair);
  }
  for (const Track& track : tracks) {
    if (std::ranges::all_of(track, [&](const Observation& seen) { return model.isRegistered(seen.photo); })) continue;
    const std::optional<SparsePoint> point = triangulate(model, track, kObservationTolerance);
    for (const Observation& seen : track) {
      if (point && !model.isRegistered(seen.photo)) ties[seen.photo].add(point->position, seen);
    }
  }
  std::vector<std::optional<Pose>> poses(ties.size());
  gpu::forEachTask(ties.size(), [&](size_t photo) { poses[photo] = ties[photo].bestPose(); });
  for (size_t photo = 0; photo < poses.size(); ++photo) {
    if (poses[photo]) model.shots[photo].pose = poses[photo];
  }
  return std::ranges::any_of(poses, [](const std::optional<Pose>& pose) { return pose.has_value(); });
}

}  // namespace

bool registerMissing(SparseModel& model, const ViewGraph& graph, bool withBandMatches) {
  const size_t before = model.registeredPhotos().size();
  if (before == model.shots.size()) return false;
  const std::vector<Track> tracks = buildTracks(graph.features, graph.pairs, withBandMatches);
  while (registerOnce(model, graph, tracks)) {
    model.points = triangulate(model, tracks, 2 * kObservationTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 150, .solver = {.lossScale = 2}});
  }
  return model.registeredPhotos().size() > before;
}

void dropWeakPhotos(SparseModel& model) {
  const std::vector<int> counts = model.observationsPerPhoto();
  for (size_t photo = 0; photo < counts.size(); ++photo) {
    if (counts[photo] < static_cast<int>(kMinObservations)) model.shots[photo].pose.reset();
  }
}

}  // namespace resurface
