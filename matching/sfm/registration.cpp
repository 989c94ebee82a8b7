#include "matching/sfm/registration.h"

#include "geometry/model/pair_agreement.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/solvers/resection.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kMinForDistance = 5;  // of points, where a pair gives the rest of the pose
constexpr size_t kMaxResectionPoints = 400;

// What ties an unregistered photo to the model.
class Ties {
 public:
  Ties(const GrowingModel& model, const ViewGraph& graph, const Link& link, uint32_t anchor, const Lens& lens)
      : graph_(graph), link_(link), parent_(model.cameras().camera(link.parent)), lens_(lens) {
    double uncertainties = 0;
    for (const uint32_t track : model.sample().seenIn(link.child)) {
      for (const SparsePoint& point : model.pointsOf(track)) {
        const Observation& seen = *observationIn(model.sample().tracks()[track], link.child);
        points_.push_back({point.position, lens.intrinsics.bearing(seen.pixel.as<double>())});
        if (observationIn(point.track, anchor) != nullptr) anchored_.push_back(points_.back());
        uncertainties += seen.uncertainty;
      }
    }
    uncertainty_ = uncertainties / static_cast<double>(points_.size()) / lens.intrinsics.focal();
  }

  [[nodiscard]] std::optional<Registration> best() {
    if (points_.size() < kMinForDistance) return std::nullopt;
    consider(byResection(anchored_), 1);
    if (isBeyondDoubt()) return best_;
    if (points_.size() > anchored_.size()) consider(byResection(points_), 1);
    consider(byRelativePose(), 1.1);
    // A focal length of its own lets any photo fit a little better.
    consider(withZoom(anchored_.size() >= kAmpleObservations ? anchored_ : points_), 1.15);
    return best_;
  }

 private:
  [[nodiscard]] double threshold() const { return 2 * kObservationTolerance * uncertainty_; }
  [[nodiscard]] RansacOptions ransacOptions() const { return {threshold(), 20, 1000, link_.child}; }
  [[nodiscard]] bool isBeyondDoubt() const {
    return best_ && best_->inliers >= kAmpleObservations && inliersOf(*best_, anchored_) > 0.8 * anchored_.size() &&
           linkShare_ > 0.9;
  }

  [[nodiscard]] size_t inliersOf(const Registration& found, std::span<const PointBearing> points) const {
    return std::ranges::count_if(points, [&](const PointBearing& seen) {
      const Vec3d observed = seen.bearing.direction;
      const Vec3d ray = normalized(Vec3d{observed.x, observed.y, observed.z * found.zoom});
      return norm(normalized(found.pose.toCamera(seen.world)) - ray) * found.zoom < threshold();
    });
  }

  // A few points in one corner of a photo fit many poses, so the link's matches have their say too.
  void consider(std::optional<Registration> found, double margin) {
    constexpr double kSlack = 2;
    constexpr double kMinShare = 0.5;
    if (!found) return;
    found->inliers = inliersOf(*found, points_);
    std::array cameras{parent_, Camera{lens_.intrinsics, found->pose}};
    cameras[1].intrinsics.fx *= found->zoom;
    cameras[1].intrinsics.fy *= found->zoom;
    if (link_.pair->first == link_.child) std::swap(cameras[0], cameras[1]);
    const PairAgreement agreement = agreementOf(cameras[0], cameras[1], graph_, *link_.pair, kSlack);
    const double share = agreement.matches > 0 ? agreement.explained / agreement.matches : 1;
    const double support = static_cast<double>(found->inliers) * share;
    if (share < kMinShare || support <= margin * support_) return;
    best_ = found;
    support_ = support;
    linkShare_ = share;
  }

  [[nodiscard]] static size_t inliersNeeded(size_t points, size_t minimum) {
    return std::clamp(points / 5, minimum, 2 * kMinObservations);
  }

  [[nodiscard]] std::optional<Registration> byResection(const std::vector<PointBearing>& points) const {
    if (points.size() < kMinObservations) return std::nullopt;
    const auto found = estimateAbsolutePose(evenSample(points, kMaxResectionPoints), ransacOptions());
    if (!found || found->inliers.size() < inliersNeeded(points.size(), kMinObservations)) return std::nullopt;
    return Registration{found->model, 1, 0, Entry::Resection};
  }

  [[nodiscard]] std::optional<Registration> withZoom(const std::vector<PointBearing>& points) const {
    if (lens_.source == Lens::Source::Given || lens_.intrinsics.isWide() || points.size() < kMinObservations)
      return std::nullopt;
    RansacOptions options = ransacOptions();
    options.mostTrials /= 4;
    const auto found = estimateAbsolutePoseAndZoom(evenSample(points, kMaxResectionPoints), options);
    if (!found || found->inliers.size() < inliersNeeded(points.size(), kMinObservations)) return std::nullopt;
    return Registration{found->model.pose, found->model.zoom, 0, Entry::ResectionWithZoom};
  }

  // The link gives the rotation and the direction from the parent. Any one point then gives the distance.
  [[nodiscard]] std::optional<Registration> byRelativePose() const {
    std::vector<BearingPair> bearings;
    for (const Match& match : evenSample(link_.pair->matches, 300)) {
      auto [theirs, ours] = graph_.pixelsOf(*link_.pair, match);
      if (link_.pair->first == link_.child) std::swap(theirs, ours);
      bearings.push_back({parent_.intrinsics.bearing(theirs), lens_.intrinsics.bearing(ours)});
    }
    const auto relative = estimateTwoViewPose(bearings, {2 * uncertainty_, 50, 300, link_.child});
    if (!relative || relative->inliers.size() < 2 * kMinObservations) return std::nullopt;
    const Mat3d rotation = relative->model.rotation * parent_.pose.rotation;
    const Vec3d direction = -(rotation.transposed() * relative->model.translation);
    std::optional<Registration> best;
    size_t maximum = inliersNeeded(points_.size(), kMinForDistance) - 1;
    for (const PointBearing& seen : evenSample(points_, 50)) {
      const Vec3d ray = rotation.transposed() * seen.bearing.direction;
      const Vec3d across = cross(ray, direction);
      const double distance = dot(cross(ray, seen.world - parent_.pose.centre), across) / dot(across, across);
      const Registration found{{rotation, parent_.pose.centre + direction * distance}, 1, 0, Entry::RelativePose};
      if (const size_t inliers = distance > 0 ? inliersOf(found, points_) : 0; inliers > maximum) {
        maximum = inliers;
        best = found;
      }
    }
    return best;
  }

  const ViewGraph& graph_;
  Link link_;
  Camera parent_;
  Lens lens_;
  std::vector<PointBearing> points_, anchored_;
  double uncertainty_;  // the mean of the points', in radians
  std::optional<Registration> best_;
  double support_ = 0, linkShare_ = 0;  // of the best
};

}  // namespace

std::optional<Registration> registerPhoto(const GrowingModel& model, const ViewGraph& graph, const Link& link,
                                          uint32_t anchor, const Lens& lens) {
  return Ties(model, graph, link, anchor, lens).best();
}

}  // namespace resurface
