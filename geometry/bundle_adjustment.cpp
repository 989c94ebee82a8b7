#include "geometry/bundle_adjustment.h"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include <numeric>

#include "geometry/rotation.h"

namespace resurface {
namespace {

// A turn from the starting rotation, as the vector part of a quaternion with w = 1, and the centre.
// That needs no trigonometry, whose last bit would depend on the machine.
using PoseBlock = std::array<double, 6>;
// A factor on both focal lengths, cx, cy, k1, k2.
using LensBlock = std::array<double, 5>;

using PointBlock = std::array<double, 3>;

// The derivatives are written out, which spares carrying 14 partials through every operation.
class ReprojectionError : public ceres::SizedCostFunction<2, 6, 5, 3> {
 public:
  ReprojectionError(const Camera& start, const Observation& seen, const LensBlock& free)
      : startRotation_(start.pose.rotation),
        focal_{start.intrinsics.fx, start.intrinsics.fy},
        pixel_(seen.pixel.as<double>()),
        weight_(1.0 / seen.uncertainty),
        free_(free) {}

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    const auto vectorAt = [](const double* first) { return Vec3d{first[0], first[1], first[2]}; };
    const Vec3d turn = vectorAt(blocks[0]);
    LensBlock lens{};
    std::copy_n(blocks[1], lens.size(), lens.begin());
    const Mat3d rotation = toRotation({1, turn}) * startRotation_;
    const Vec3d local = rotation * (vectorAt(blocks[2]) - vectorAt(blocks[0] + 3));
    const Vec3d onPlane{local.x / local.z, local.y / local.z, 0};
    const double r2 = dot(onPlane, onPlane);
    const auto [zoom, cx, cy, k1, k2] = lens;
    const double stretch = 1 + r2 * (k1 + r2 * k2);
    for (int axis = 0; axis < 2; ++axis) {
      const double focal = zoom * (axis == 0 ? focal_.x : focal_.y);
      const double plain = focal * onPlane[axis];
      residuals[axis] = (plain * stretch + (axis == 0 ? cx - pixel_.x : cy - pixel_.y)) * weight_;

      if (jacobians == nullptr) continue;
      const auto setRow = [&](int block, const auto& row) {
        if (jacobians[block] == nullptr) return;
        for (size_t i = 0; i < row.size(); ++i) jacobians[block][axis * row.size() + i] = row[i] * weight_;
      };
      const Vec3d unit{1.0 - axis, 1.0 * axis, 0};
      const Vec3d byPlane = unit * (focal * stretch) + onPlane * (2 * plain * (k1 + 2 * r2 * k2));

      const Vec3d byLocal = Vec3d{byPlane.x, byPlane.y, -dot(byPlane, onPlane)} / local.z;
      const Vec3d bySpin = cross(local, byLocal);
      const Vec3d byTurn = (bySpin - cross(turn, bySpin)) * (2 / (1 + dot(turn, turn)));
      const Vec3d byPoint = rotation.transposed() * byLocal;
      setRow(0, PoseBlock{byTurn.x, byTurn.y, byTurn.z, -byPoint.x, -byPoint.y, -byPoint.z});
      LensBlock byLens{plain * stretch / zoom, unit.x, unit.y, plain * r2, plain * r2 * r2};

      for (size_t i = 0; i < byLens.size(); ++i) byLens[i] *= free_[i];
      setRow(1, byLens);

      setRow(2, PointBlock{byPoint.x, byPoint.y, byPoint.z});
    }
    return true;
  }

 private:
  Mat3d startRotation_;
  Vec2d focal_;
  Vec2d pixel_;
  double weight_;
  const LensBlock& free_;  // 1 for what may change, else 0
};

// Pulls each value of a pose or lens block towards a usual one.
template <class Block>
struct Prior {
  Block usual;
  Block stiffness;

  template <class T>
  bool operator()(const T* block, T* residuals) const {
    for (size_t i = 0; i < usual.size(); ++i) residuals[i] = (block[i] - usual[i]) * stiffness[i];
    return true;
  }

  void addTo(ceres::Problem& problem, Block& block) const {
    constexpr int kSize = std::tuple_size_v<Block>;
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Prior, kSize, kSize>(new Prior(*this)), nullptr,
                             block.data());
  }
};

// Ceres's own calls libm's log.
class CauchyLoss : public ceres::LossFunction {
 public:
  explicit CauchyLoss(double scale) : scaleSquared_(scale * scale) {}

  void Evaluate(double squaredError, double* rho) const override {
    const double growth = 1 + squaredError / scaleSquared_;
    rho[0] = scaleSquared_ * logarithm(growth);
    rho[1] = 1 / growth;
    rho[2] = -1 / (scaleSquared_ * growth * growth);
  }

 private:
  double scaleSquared_;
};

struct ChosenPoint {
  uint32_t index;
  Track track;
};

// The solver's work grows with the square of a track's length, so a long one is thinned, each from another start.
Track thinned(const Track& track, uint32_t seed) {
  constexpr size_t kLongest = 12;
  if (track.size() <= kLongest) return track;
  Track kept(kLongest);
  Random random(seed);
  for (size_t i = 0; i < kLongest; ++i) {
    const size_t begin = i * track.size() / kLongest;
    kept[i] = track[begin + random.below((i + 1) * track.size() / kLongest - begin)];
  }
  return kept;
}

// Long tracks first, each only while some part of some photo that sees it is short of observations.
std::vector<ChosenPoint> choosePoints(const SparseModel& model, int observationsPerPhoto) {
  constexpr int kSide = 4;
  constexpr size_t kLongEnough = 6;
  std::vector<uint32_t> order(model.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](uint32_t i) {
    return std::pair(std::min(model.points[i].track.size(), kLongEnough), mixBits(i));
  });
  const auto partOf = [&](const Observation& observation) {
    const Intrinsics& lens = model.intrinsicsOf(observation.photo);
    const int column = clampTo(static_cast<int>(observation.pixel.x) * kSide / lens.width, 0, kSide - 1);
    const int row = clampTo(static_cast<int>(observation.pixel.y) * kSide / lens.height, 0, kSide - 1);
    return (observation.photo * kSide + row) * kSide + column;
  };
  std::vector<int> wanted(model.shots.size() * kSide * kSide, observationsPerPhoto / (kSide * kSide) + 1);
  std::vector<ChosenPoint> chosen;
  for (const uint32_t i : order) {
    Track track = thinned(model.points[i].track, i);
    if (std::ranges::none_of(track, [&](const Observation& seen) { return wanted[partOf(seen)] > 0; })) continue;
    for (const Observation& seen : track) --wanted[partOf(seen)];
    chosen.push_back({i, std::move(track)});
  }
  return chosen;
}

LensBlock freedomOf(const Lens& lens, const BundleOptions& options) {
  if (options.turnError > 0) return {};
  // Places bend a model through its distortion; on flat ground they would drag the focal length along.
  const bool held = lens.source == Lens::Source::Given || !options.places.empty();
  const double focal = held ? 0 : 1;
  const double centre = !held && options.refinePrincipalPoint ? 1 : 0;
  return {focal, centre, centre, 1, 1};
}

// Flat ground or a straight walk leaves a calibration nearly free, and then small systematic errors would carry it
// far. Those do not average out, so the pull towards an ordinary lens grows with the observations. Where the photos
// do fix a value, they outweigh it by far.
Prior<LensBlock> lensPrior(const Lens& lens, const LensBlock& free, int observations, double lossScale) {
  const Intrinsics centred = Intrinsics::centred(lens.intrinsics.width, lens.intrinsics.height, 1);
  const double strength = lossScale * std::sqrt(observations + 100.0);
  const double centre = 2.0 / centred.longerSide();
  Prior<LensBlock> prior{{lens.nominalFocal / lens.intrinsics.fx, centred.cx, centred.cy, 0, 0},
                         {lens.source == Lens::Source::Exif ? 1 : 0.03, centre, centre, 0.1, 0.1}};
  for (size_t i = 0; i < free.size(); ++i) prior.stiffness[i] *= strength * free[i];
  return prior;
}

// As strong for the same reason: off by its error, a place costs about as much as the photo's observations do.
Prior<PoseBlock> placePrior(const Vec3d& place, const Vec3d& error, int observations) {
  const double strength = 0.5 * std::sqrt(observations);
  return {{0, 0, 0, place.x, place.y, place.z}, {0, 0, 0, strength / error.x, strength / error.y, strength / error.z}};
}

ceres::Solver::Options solverOptions(size_t photoCount, const BundleOptions& wanted) {
  // Eigen blocks its products by the cache sizes that it detects, and the blocks set the order of sums.
  Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 8 << 20);
  ceres::Solver::Options options;
  options.linear_solver_type = photoCount <= 100 ? ceres::DENSE_SCHUR : ceres::SPARSE_SCHUR;
  options.dense_linear_algebra_library_type = ceres::EIGEN;
  options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;
  options.num_threads = 1;
  options.max_num_iterations = wanted.iterations;
  // Unbending a model follows a long, curved valley, where a step may gain little or even climb.
  options.function_tolerance = wanted.places.empty() ? 1e-3 : 1e-4;
  options.use_nonmonotonic_steps = !wanted.places.empty();
  options.initial_trust_region_radius = 1e6;
  options.max_trust_region_radius = 1e9;  // some damping must stay, since frame and scale are free
  options.logging_type = ceres::SILENT;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  return options;
}

}  // namespace

void adjustBundle(SparseModel& model, const BundleOptions& options) {
  const std::vector<ChosenPoint> chosen = choosePoints(model, options.observationsPerPhoto);
  if (chosen.empty()) return;
  // Ceres orders a group's blocks by address, so each group is one array.
  std::vector<PointBlock> points(chosen.size());
  std::vector<PoseBlock> poses(model.shots.size());
  std::vector<LensBlock> lenses(model.lenses.size());
  std::vector<LensBlock> freedoms(lenses.size());
  std::ranges::transform(model.lenses, freedoms.begin(), [&](const Lens& lens) { return freedomOf(lens, options); });
  std::vector<int> observations(lenses.size());
  std::vector<int> sightings(poses.size());
  CauchyLoss loss(options.lossScale);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(ownership);
  const ceres::Solver::Options solver = solverOptions(model.shots.size(), options);

  for (size_t i = 0; i < chosen.size(); ++i) {
    points[i] = bitCast<PointBlock>(model.points[chosen[i].index].position);
    for (const Observation& seen : chosen[i].track) {
      const auto [intrinsics, pose] = model.camera(seen.photo);
      const uint32_t lens = model.shots[seen.photo].lens;
      poses[seen.photo] = {0, 0, 0, pose.centre.x, pose.centre.y, pose.centre.z};
      const Distortion& bend = intrinsics.distortion;
      lenses[lens] = {1, intrinsics.cx, intrinsics.cy, bend.k1, bend.k2};

      ++observations[lens];
      ++sightings[seen.photo];
      problem.AddResidualBlock(new ReprojectionError({intrinsics, pose}, seen, freedoms[lens]), &loss,
                               poses[seen.photo].data(), lenses[lens].data(), points[i].data());

      solver.linear_solver_ordering->AddElementToGroup(poses[seen.photo].data(), 1);
      solver.linear_solver_ordering->AddElementToGroup(lenses[lens].data(), 2);
    }
    solver.linear_solver_ordering->AddElementToGroup(points[i].data(), 0);
  }
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (observations[i] == 0) continue;
    lensPrior(model.lenses[i], freedoms[i], observations[i], options.lossScale).addTo(problem, lenses[i]);
  }
  for (size_t i = 0; i < options.places.size(); ++i) {
    if (options.places[i] && sightings[i] > 0)
      placePrior(*options.places[i], options.placeError, sightings[i]).addTo(problem, poses[i]);
  }
  for (size_t i = 0; i < poses.size() && options.turnError > 0; ++i) {
    const double turn = 2 / options.turnError;
    const double shift = 1 / options.shiftError;
    if (sightings[i] > 0) Prior<PoseBlock>{poses[i], {turn, turn, turn, shift, shift, shift}}.addTo(problem, poses[i]);
  }

  ceres::Solver::Summary summary;
  ceres::Solve(solver, &problem, &summary);

  for (size_t i = 0; i < chosen.size(); ++i) model.points[chosen[i].index].position = bitCast<Vec3d>(points[i]);
  for (size_t i = 0; i < poses.size(); ++i) {
    if (sightings[i] == 0) continue;
    const auto [turn, centre] = bitCast<std::array<Vec3d, 2>>(poses[i]);
    model.shots[i].pose = Pose{toRotation({1, turn}) * model.shots[i].pose->rotation, centre};
  }
  for (size_t i = 0; i < lenses.size(); ++i) {
    if (observations[i] == 0) continue;
    Intrinsics& lens = model.lenses[i].intrinsics;
    const auto [zoom, cx, cy, k1, k2] = lenses[i];
    lens = {lens.width, lens.height, lens.fx * zoom, lens.fy * zoom, cx, cy, {k1, k2}};
  }
}

}  // namespace resurface
