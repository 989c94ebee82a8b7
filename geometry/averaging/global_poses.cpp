#include "geometry/averaging/global_poses.h"

#include "geometry/averaging/position_averaging.h"
#include "geometry/averaging/rotation_averaging.h"
#include "geometry/camera/rotation.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kMinInliers = 15;      // three times the minimal sample, which chance seldom reaches
constexpr size_t kRansacMatches = 300;  // more take longer, and bundle adjustment sets the accuracy anyway
constexpr double kInlierUncertainties = 3;
// A pair that disagrees with the averaged poses by more has matched a repeated pattern. Directions get more room,
// since a short baseline fixes its own poorly.
constexpr double kRotationTolerance = radians(5);
constexpr double kDirectionTolerance = radians(15);
constexpr double kMinParallax = radians(0.4);  // below it, a depth is mostly noise

struct PosedPair {
  ViewPair pair;
  RelativePose pose;
  std::array<std::vector<FeatureDepth>, 2> depths;  // of the matches with parallax
  bool hasBaseline = false;
};

std::optional<PosedPair> estimatePairPose(const SparseModel& model, const ViewGraph& graph, const ViewPair& pair) {
  if (pair.matches.size() < kMinInliers) return std::nullopt;
  const Intrinsics& first = model.intrinsicsOf(pair.first);
  const Intrinsics& second = model.intrinsicsOf(pair.second);
  std::vector<BearingPair> bearings;
  std::vector<double> uncertainties;
  for (const Match& match : pair.matches) {
    const Correspondence pixels = graph.pixelsOf(pair, match);
    bearings.push_back({first.bearing(pixels.first), second.bearing(pixels.second)});
    uncertainties.push_back(graph.features[pair.first][match.first].uncertainty / first.focal() / 2 +
                            graph.features[pair.second][match.second].uncertainty / second.focal() / 2);
  }
  const RansacOptions options{kInlierUncertainties * median(uncertainties), 40, 300, pair.first << 16U ^ pair.second};
  const auto consensus = estimateTwoViewPose(evenSample(bearings, kRansacMatches), options);
  if (!consensus) return std::nullopt;

  PosedPair posed{{pair.first, pair.second, pair.fundamental, {}, {}}, consensus->model, {}};
  const Mat3d essential = posed.pose.essential();
  for (size_t i = 0; i < bearings.size(); ++i) {
    if (!(essentialResidual(essential, bearings[i]).sampsonSquared() < square(options.threshold))) continue;
    const PairDepths depths = triangulateDepths(posed.pose, bearings[i].first.direction, bearings[i].second.direction);
    const bool hasParallax = depths.sineSquared > square(kMinParallax);
    if (hasParallax && !(depths.first > 0 && depths.second > 0)) continue;
    posed.pair.matches.push_back(pair.matches[i]);
    if (!hasParallax) continue;
    posed.depths[0].push_back({pair.matches[i].first, logarithm(depths.first)});
    posed.depths[1].push_back({pair.matches[i].second, logarithm(depths.second)});
  }
  for (auto& depths : posed.depths) {
    std::ranges::sort(depths, {}, &FeatureDepth::feature);
    depths.shrink_to_fit();
  }
  posed.pair.matches.shrink_to_fit();
  posed.hasBaseline = posed.depths[0].size() >= std::max(kMinInliers, posed.pair.matches.size() / 10);
  if (posed.pair.matches.size() < kMinInliers) return std::nullopt;
  return posed;
}

std::vector<PosedPair> estimatePairPoses(const SparseModel& model, const ViewGraph& graph) {
  std::vector<std::optional<PosedPair>> found(graph.pairs.size());
  gpu::forEachTask(found.size(), [&](size_t i) { found[i] = estimatePairPose(model, graph, graph.pairs[i]); });
  std::vector<PosedPair> posed;
  for (std::optional<PosedPair>& pair : found) {
    if (pair) posed.push_back(std::move(*pair));
  }
  return posed;
}

Vec3d directionInWorld(const PosedPair& posed, const Mat3d& secondRotation) {
  return -(secondRotation.transposed() * posed.pose.translation);
}

}  // namespace

std::vector<ViewPair> estimateGlobalPoses(SparseModel& model, const ViewGraph& graph, TrustIn trust) {
  const size_t photoCount = model.shots.size();
  std::vector<PosedPair> pairs = estimatePairPoses(model, graph);

  std::vector<RelativeRotation> relativeRotations;
  relativeRotations.reserve(pairs.size());
  for (const auto& [pair, pose, depths, hasBaseline] : pairs) {
    relativeRotations.push_back({pair.first, pair.second, pose.rotation, static_cast<double>(pair.matches.size())});
  }
  const auto rotations = averageRotations(photoCount, relativeRotations, trust);
  std::erase_if(pairs, [&](const PosedPair& posed) {
    const auto& first = rotations[posed.pair.first];
    return !first || angleBetween(posed.pose.rotation * *first, *rotations[posed.pair.second]) > kRotationTolerance;
  });

  std::vector<Baseline> baselines;
  for (PosedPair& posed : pairs) {
    if (!posed.hasBaseline) continue;
    baselines.push_back({{posed.pair.first, posed.pair.second},
                         directionInWorld(posed, *rotations[posed.pair.second]),
                         static_cast<double>(posed.depths[0].size()),
                         std::move(posed.depths)});
  }
  const auto centres = averagePositions(photoCount, baselines);
  for (size_t photo = 0; photo < photoCount; ++photo) {
    model.shots[photo].pose.reset();
    if (centres[photo]) model.shots[photo].pose = Pose{*rotations[photo], *centres[photo]};
  }

  std::vector<ViewPair> consistent;
  for (PosedPair& posed : pairs) {
    const auto& first = centres[posed.pair.first];
    const auto& second = centres[posed.pair.second];
    if (first && second && posed.hasBaseline &&
        angleBetween(*second - *first, directionInWorld(posed, *rotations[posed.pair.second])) > kDirectionTolerance) {
      continue;
    }
    consistent.push_back(std::move(posed.pair));
  }
  return consistent;
}

}  // namespace resurface
