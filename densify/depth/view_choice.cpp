#include "densify/depth/view_choice.h"

#include <numeric>
#include <set>

#include "densify/depth/resample.h"
#include "geometry/camera/pinhole_views.h"
#include "geometry/statistics.h"
#include "geometry/voting/morton_order.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kNeighbours = 14;                           // fusion asks more views than matching does
constexpr auto kBestAngle = static_cast<float>(radians(8));  // of triangulation; see usefulness
constexpr auto kFalloff = static_cast<float>(radians(35));
constexpr size_t kPointsPerPhoto = 400;  // the time of the choice grows with this sample
// Features match over narrower angles than patches do, so a point merely in a photo's frame counts a little too.
constexpr double kInFrameWeight = 0.1;

// Small angles measure depth poorly; large ones, and unequal scales, change the patch too much.
double usefulness(const Camera& reference, const Camera& other, const Vec3d& point) {
  const Vec3f toReference = (reference.pose.centre - point).as<float>();
  const Vec3f toOther = (other.pose.centre - point).as<float>();
  const float angle = angleBetween(toReference, toOther);
  const float byAngle =
      angle < kBestAngle ? square(angle / kBestAngle) : decay(square((angle - kBestAngle) / kFalloff));
  const double scaleRatio =
      norm(toOther) * reference.intrinsics.focal() / (norm(toReference) * other.intrinsics.focal());
  // Scales that differ by up to a factor of 1.4 cost nothing.
  return byAngle * lesser(square(1.4 * lesser(scaleRatio, 1 / scaleRatio)), 1.0);
}

// Which photos share points. Neighbours are sought near a photo in this graph, since trying all would be quadratic.
class Covisibility {
 public:
  Covisibility(const SparseModel& model, std::span<const std::vector<const SparsePoint*>> seen)
      : all_(model.registeredPhotos()), linked_(seen.size()) {
    if (all_.size() <= kEnoughCandidates) return;
    gpu::forEachTask(seen.size(),
                     [&](size_t photo) { linked_[photo] = photosOf(evenSample(seen[photo], kPointsPerPhoto)); });
  }

  // Ascending: the photos that matched these points, and further ones breadth first.
  [[nodiscard]] std::vector<uint32_t> candidatesFor(const std::vector<const SparsePoint*>& points) const {
    if (all_.size() <= kEnoughCandidates) return all_;
    std::vector<uint32_t> queue = photosOf(points);
    if (queue.empty()) return all_;
    // So many photos of one place are frames of a video, of which each is much like the next.
    if (queue.size() > kEnoughCandidates) return evenSample(queue, kEnoughCandidates);
    std::set<uint32_t> found(queue.begin(), queue.end());
    for (size_t next = 0; next < queue.size() && found.size() < kEnoughCandidates; ++next) {
      std::ranges::copy_if(linked_[queue[next]], std::back_inserter(queue),
                           [&](uint32_t photo) { return found.insert(photo).second; });
    }
    return {found.begin(), found.end()};
  }

 private:
  static constexpr size_t kEnoughCandidates = 200;  // a walk round an object may all see one side of it

  [[nodiscard]] std::vector<uint32_t> photosOf(const std::vector<const SparsePoint*>& points) const {
    std::vector<bool> isSeen(linked_.size());
    for (const SparsePoint* point : points) {
      for (const Observation& seen : point->track) isSeen[seen.photo] = true;
    }
    std::vector<uint32_t> photos;
    std::ranges::copy_if(all_, std::back_inserter(photos), [&](uint32_t photo) { return isSeen[photo]; });
    return photos;
  }

  std::vector<uint32_t> all_;
  std::vector<std::vector<uint32_t>> linked_;
};

// The choice is greedy. Each point's worth falls as chosen photos cover it, so they spread to all parts of the frame.
std::vector<uint32_t> chooseNeighbours(const SparseModel& model, uint32_t photo,
                                       const std::vector<const SparsePoint*>& points, const Covisibility& graph,
                                       const PairTest& mayPair) {
  const Camera reference = model.camera(photo);
  std::vector<std::pair<uint32_t, std::vector<double>>> candidates;
  std::vector<size_t> cursors(points.size());  // into the tracks, which ascend as the candidates do
  for (const uint32_t other : graph.candidatesFor(points)) {
    if (!model.isRegistered(other) || (mayPair && !mayPair(photo, other))) continue;
    const Camera camera = model.camera(other);
    std::vector<double> scores(points.size());
    for (size_t i = 0; i < points.size(); ++i) {
      if (other == photo || !camera.sees(points[i]->position)) continue;
      const Track& track = points[i]->track;
      while (cursors[i] < track.size() && track[cursors[i]].photo < other) ++cursors[i];
      const bool matched = cursors[i] < track.size() && track[cursors[i]].photo == other;
      scores[i] = usefulness(reference, camera, points[i]->position) * (matched ? 1 : kInFrameWeight);
    }
    if (std::ranges::any_of(scores, [](double score) { return score > 1e-3; }))
      candidates.emplace_back(other, std::move(scores));
  }
  std::vector<double> coverage(points.size(), 1);
  const auto gainOf = [&](const auto& candidate) {
    double gain = 0;
    for (size_t i = 0; i < points.size(); ++i) gain += candidate.second[i] / coverage[i];
    return gain;
  };
  // Gains only fall, so an earlier one bounds the present one, and most candidates need no second look (Minoux 1978).
  std::vector<double> bounds(candidates.size(), INFINITY);
  std::vector<uint32_t> chosen;
  while (chosen.size() < lesser(kNeighbours, candidates.size())) {
    const size_t best = std::ranges::max_element(bounds) - bounds.begin();
    const double gain = gainOf(candidates[best]);
    if (gain < std::exchange(bounds[best], gain)) continue;
    for (size_t i = 0; i < points.size(); ++i) coverage[i] += candidates[best].second[i];
    chosen.push_back(candidates[best].first);
    bounds[best] = -1;
  }
  return chosen;
}

// Points along a grid of a view's rays, at the distances that its photo sees elsewhere.
std::vector<SparsePoint> standInsFor(const Camera& camera, const std::vector<double>& distances) {
  constexpr int kSide = 4;
  std::vector<SparsePoint> points;
  for (const double share : {0.02, 0.5, 0.9}) {
    const double distance = quantile(distances, share);
    for (int i = 0; i < kSide * kSide; ++i) {
      const Vec2<int> cell{i % kSide * 2 + 1, i / kSide * 2 + 1};
      const Vec2d pixel = Vec2<int>{cell.x * camera.intrinsics.width, cell.y * camera.intrinsics.height}.as<double>();
      points.push_back({camera.pose.centre + normalized(camera.unproject(pixel * (0.5 / kSide))) * distance, {}});
    }
  }
  return points;
}

// What a view takes over from its photo.
struct ViewRules {
  int maxSize;
  std::vector<double> distances{};  // of the photo's points, if it has other views
};

ViewPlan planView(const SparseModel& model, uint32_t photo, std::vector<const SparsePoint*> points,
                  const ViewRules& rules, const Covisibility& graph, const PairTest& mayPair) {
  constexpr size_t kFewPoints = 30;
  const Camera camera = model.camera(photo);
  ViewPlan plan{photo, {denseIntrinsics(camera.intrinsics, rules.maxSize), camera.pose}, {}, camera.intrinsics};
  for (const SparsePoint* point : points) plan.seeds.push_back(point->position);
  // A blurred or blank photo with a given camera has few points of its own; it borrows those in its frame.
  for (size_t i = 0; plan.seeds.size() < kFewPoints && i < model.points.size(); ++i) {
    if (camera.sees(model.points[i].position)) points.push_back(&model.points[i]);
  }
  // A view of a plain ceiling or floor may have none to borrow.
  std::vector<SparsePoint> standIns;
  if (plan.seeds.size() < kFewPoints && !rules.distances.empty()) standIns = standInsFor(camera, rules.distances);
  for (const SparsePoint& point : standIns) points.push_back(&point);
  if (points.empty()) return plan;
  std::vector<double> depths;
  depths.reserve(points.size());
  for (const SparsePoint* point : points) depths.push_back(camera.pose.toCamera(point->position).z);
  // The quantiles ignore stray points. The factor of two allows for surfaces that have no features.
  plan.nearest = quantile(depths, 0.01) / 2;
  plan.farthest = quantile(depths, 0.99) * 2;
  plan.neighbours = chooseNeighbours(model, photo, evenSample(points, kPointsPerPhoto), graph, mayPair);
  return plan;
}

std::vector<ViewPlan> planPinholes(const SparseModel& model, const std::function<ViewRules(uint32_t)>& rulesOf,
                                   const PairTest& mayPair) {
  std::vector<std::vector<const SparsePoint*>> seen(model.shots.size());
  for (const SparsePoint& point : model.points) {
    for (const Observation& observation : point.track) seen[observation.photo].push_back(&point);
  }
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const Covisibility graph(model, seen);
  std::vector<ViewPlan> plans(photos.size());
  gpu::forEachTask(plans.size(), [&](size_t i) {
    plans[i] = planView(model, photos[i], seen[photos[i]], rulesOf(photos[i]), graph, mayPair);
  });

  // Dropping a photo can leave another without neighbours.
  while (std::erase_if(plans, [](const ViewPlan& plan) { return plan.neighbours.empty(); }) > 0) {
    for (ViewPlan& plan : plans) {
      std::erase_if(plan.neighbours,
                    [&](uint32_t photo) { return !std::ranges::binary_search(plans, photo, {}, &ViewPlan::photo); });
    }
  }
  for (ViewPlan& plan : plans) {
    for (uint32_t& neighbour : plan.neighbours) {
      neighbour = std::ranges::lower_bound(plans, neighbour, {}, &ViewPlan::photo) - plans.begin();
    }
  }
  return plans;
}

// A view has the photo's resolution at its centre, and more towards its boundary; this share of it has the photo's on
// average. No view gets more pixels than its photo would, so the memory for one map is known before the lens is.
int maxSizeOfView(const Intrinsics& view, const Intrinsics& lens, int maxSize) {
  constexpr double kMeanResolution = 0.72;
  const Intrinsics whole = denseIntrinsics(lens, maxSize);
  const double shrink = lesser(std::sqrt(1.0 * whole.width * whole.height / view.width / view.height), kMeanResolution);
  return lesser(static_cast<int>(view.longerSide() * shrink), maxSize);
}

}  // namespace

std::vector<ViewPlan> planViews(const SparseModel& model, int maxSize, const PairTest& mayPair) {
  if (!hasWideLens(model))
    return planPinholes(
        model, [&](uint32_t /*photo*/) { return ViewRules{maxSize}; }, mayPair);
  const ViewModel views = splitIntoViews(model);
  std::vector<std::vector<double>> distances(model.shots.size());
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track)
      distances[seen.photo].push_back(norm(point.position - model.camera(seen.photo).pose.centre));
  }
  const auto rulesOf = [&](uint32_t view) {
    const Intrinsics& lens = model.intrinsicsOf(views.photos[view]);
    if (!lens.isWide()) return ViewRules{maxSize};
    return ViewRules{maxSizeOfView(views.model.intrinsicsOf(view), lens, maxSize), distances[views.photos[view]]};
  };
  std::vector<ViewPlan> plans = planPinholes(views.model, rulesOf, [&](uint32_t first, uint32_t second) {
    return !mayPair || mayPair(views.photos[first], views.photos[second]);
  });
  for (ViewPlan& plan : plans) {
    plan.turn = views.turns[plan.photo];
    plan.photo = views.photos[plan.photo];
    plan.lens = model.intrinsicsOf(plan.photo);
  }
  return plans;
}

void transform(ViewPlan& plan, const Similarity& similarity) {
  plan.camera.pose = similarity(plan.camera.pose);
  for (Vec3d& seed : plan.seeds) seed = similarity(seed);
  plan.nearest *= similarity.scale;
  plan.farthest *= similarity.scale;
}

size_t maxPixelsOf(std::span<const ViewPlan> plans) {
  size_t maximum = 0;
  for (const ViewPlan& plan : plans)
    maximum = std::max(maximum, size_t{1} * plan.camera.intrinsics.width * plan.camera.intrinsics.height);
  return maximum;
}

std::vector<uint32_t> orderByTarget(std::span<const ViewPlan> plans) {
  std::vector<Vec3f> targets;
  Box bounds = Box::empty();
  for (const ViewPlan& plan : plans) {
    const Pose& pose = plan.camera.pose;
    // Views round an object all have one target, and those of a room nearly one centre. Halfway tells both apart.
    const double halfway = std::sqrt(plan.nearest * plan.farthest) / 2;
    bounds.include(targets.emplace_back((pose.centre + pose.rotation.z * halfway).as<float>()));
  }
  const Cube cube{bounds.low, norm(bounds.high - bounds.low) + 1e-20F};
  std::vector<uint32_t> order(plans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return cube.finestKeyAt(targets[i]); });
  return order;
}

}  // namespace resurface
