#include "geometry/camera/photo_warp.h"

#include "geometry/statistics.h"
#include "gpu/launch/host_loop.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kRounds = 12;
// The weights of the priors on each node, in observations.
constexpr double kPullToZero = 1;
constexpr double kPullToNeighbours = 8;
constexpr double kMaxErrorLeft = 0.92;  // warps that explain less have mostly fitted noise
constexpr int kNodes = PhotoWarp::kSide * PhotoWarp::kSide;

// An observation, with the projection linearised about its point.
struct LinearObservation {
  uint32_t photo;
  Vec2f pixel;
  Vec2d error;  // observed minus projected
  std::array<Vec3d, 2> jacobian;
  double precision;
};
using LinearTrack = std::vector<LinearObservation>;

LinearTrack linearised(const SparseModel& model, const SparsePoint& point) {
  LinearTrack track;
  for (const Observation& seen : point.track) {
    const Camera camera = model.camera(seen.photo);
    const std::optional<Vec2d> projected = camera.project(point.position);
    if (!projected) continue;
    const Vec3d local = camera.pose.toCamera(point.position);
    const Mat3d& axes = camera.pose.rotation;
    const double scale = camera.intrinsics.focal() / local.z;
    track.push_back({seen.photo,
                     seen.pixel,
                     seen.pixel.as<double>() - *projected,
                     {(axes.x - axes.z * (local.x / local.z)) * scale, (axes.y - axes.z * (local.y / local.z)) * scale},
                     1 / square(1.0 * seen.uncertainty)});
  }
  return track;
}

// Alternates between the points and the warps. Warps that only bend the whole model leave no error, so they stay at 0.
class WarpSolver {
 public:
  explicit WarpSolver(const SparseModel& model)
      : model_(model), warps_(model.shots.size(), {std::vector<Vec2f>(kNodes)}) {}

  void fit(std::span<const LinearTrack> tracks) {
    struct Entry {
      size_t index;
      const LinearObservation* seen;
    };
    std::vector<std::vector<Entry>> ofPhotos(warps_.size());
    size_t count = 0;
    for (const LinearTrack& track : tracks) {
      for (const LinearObservation& seen : track) ofPhotos[seen.photo].push_back({count++, &seen});
    }
    std::vector<Vec2d> errors;
    for (int round = 0; round < kRounds; ++round) {
      findErrors(tracks, errors);
      const double typical = medianLength(errors) + 1e-6;
      gpu::forEachTask(warps_.size(), [&](size_t photo) {
        std::array<Vec2d, kNodes> pulls{};
        std::array<double, kNodes> weights{};
        for (const auto& [index, seen] : ofPhotos[photo]) {
          const double cauchy = 1 / (1 + dot(errors[index], errors[index]) / square(3 * typical));
          viewOf(photo).forEachNode(seen->pixel, [&, index = index](int node, float share) {
            pulls.at(node) = pulls.at(node) + errors[index] * (share * cauchy);
            weights.at(node) += share * cauchy;
          });
        }
        step(pulls, weights, warps_[photo].shifts);
      });
    }
  }

  // The residual of each observation, with the warps taken out and its point triangulated again.
  void findErrors(std::span<const LinearTrack> tracks, std::vector<Vec2d>& errors) const {
    std::vector<size_t> firsts{0};
    for (const LinearTrack& track : tracks) firsts.push_back(firsts.back() + track.size());
    errors.resize(firsts.back());
    gpu::forEachOnHost(tracks.size(), 128, [&](size_t i) {
      const size_t first = firsts[i];
      size_t next = first;
      Mat3d moments{};
      Vec3d pull{};
      for (const LinearObservation& seen : tracks[i]) {
        const Vec2d error = seen.error - (viewOf(seen.photo).moved(seen.pixel) - seen.pixel).as<double>();
        const auto& [byX, byY] = seen.jacobian;
        moments = moments + (outer(byX, byX) + outer(byY, byY)) * seen.precision;
        pull += (byX * error.x + byY * error.y) * seen.precision;
        errors[next++] = error;
      }
      const Vec3d move = (moments + Mat3d::identity() * (1e-9 * moments.trace())).inverse() * pull;
      for (size_t k = 0; k < tracks[i].size(); ++k) {
        const auto& [byX, byY] = tracks[i][k].jacobian;
        errors[first + k] = errors[first + k] - Vec2d{dot(byX, move), dot(byY, move)};
      }
    });
  }

  [[nodiscard]] double medianErrorOf(std::span<const LinearTrack> tracks) const {
    std::vector<Vec2d> errors;
    findErrors(tracks, errors);
    return medianLength(errors);
  }

  [[nodiscard]] const std::vector<PhotoWarp>& warps() const { return warps_; }

 private:
  static double medianLength(const std::vector<Vec2d>& errors) {
    std::vector<double> lengths;
    for (const Vec2d& error : evenSample(errors, 20000)) lengths.push_back(norm(error));
    return median(lengths);
  }

  [[nodiscard]] WarpView viewOf(size_t photo) const {
    return {warps_[photo].shifts.data(), model_.intrinsicsOf(photo).width, model_.intrinsicsOf(photo).height};
  }

  // Gauss-Seidel on the errors at each node, a pull towards 0, and one towards the mean of its neighbours.
  static void step(const std::array<Vec2d, kNodes>& pulls, const std::array<double, kNodes>& weights,
                   std::vector<Vec2f>& shifts) {
    constexpr int kSide = PhotoWarp::kSide;
    const std::vector<Vec2f> before = shifts;
    for (int k = 0; k < 4 * kNodes; ++k) {
      const int node = k % kNodes;
      Vec2d around{};
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const int other = clampTo(node / kSide + dy, 0, kSide - 1) * kSide + clampTo(node % kSide + dx, 0, kSide - 1);
        around = around + shifts[other].as<double>() * 0.25;
      }
      const Vec2d wanted = before[node].as<double>() * weights.at(node) + pulls.at(node) + around * kPullToNeighbours;
      shifts[node] = (wanted * (1 / (weights.at(node) + kPullToNeighbours + kPullToZero))).as<float>();
    }
  }

  const SparseModel& model_;
  std::vector<PhotoWarp> warps_;
};

}  // namespace

WarpFit fitWarps(const SparseModel& model) {
  constexpr size_t kMinTracks = 100;
  std::vector<LinearTrack> tracks = gpu::collect<LinearTrack>(model.points.size(), [&](size_t i, auto& all) {
    if (LinearTrack track = linearised(model, model.points[i]); track.size() >= 3) all.push_back(std::move(track));
  });
  if (tracks.size() < kMinTracks) return {};
  // Every fourth track goes to the front, to be held out.
  const size_t heldOut = tracks.size() / 4;
  for (size_t i = 0; i < heldOut; ++i) std::swap(tracks[i], tracks[4 * i]);
  const std::span<const LinearTrack> all = tracks;
  WarpSolver solver(model);
  WarpFit fit{{}, solver.medianErrorOf(all.first(heldOut))};
  solver.fit(all.subspan(heldOut));
  fit.errorAfter = solver.medianErrorOf(all.first(heldOut));
  if (!(fit.errorAfter < kMaxErrorLeft * fit.errorBefore)) return fit;
  solver.fit(all);
  fit.warps = solver.warps();
  return fit;
}

}  // namespace resurface
