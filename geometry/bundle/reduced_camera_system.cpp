#include "geometry/bundle/reduced_camera_system.h"

#include <algorithm>

#include "geometry/bundle/motion_residual.h"
#include "gpu/launch/host_loop.h"

namespace resurface {
namespace {

constexpr size_t kPointsPerRange = 64;

double dampingOf(double diagonal, double damping) { return greater(damping * diagonal, 1e-12); }

// L^-1 for matrix = L L^T.
Mat3d inverseCholeskyFactor(const Mat3d& matrix) {
  const double a = 1 / std::sqrt(matrix.x.x);
  const double l10 = matrix.y.x * a;
  const double l20 = matrix.z.x * a;
  const double b = 1 / std::sqrt(matrix.y.y - l10 * l10);
  const double l21 = (matrix.z.y - l20 * l10) * b;
  const double c = 1 / std::sqrt(matrix.z.z - l20 * l20 - l21 * l21);
  return {{a, 0, 0}, {-l10 * a * b, b, 0}, {(l10 * l21 * b - l20) * a * c, -l21 * b * c, c}};
}

Mat3d diagonalMatrix(const Vec3d& values) { return {{values.x, 0, 0}, {0, values.y, 0}, {0, 0, values.z}}; }

Mat3d damped(const Mat3d& hessian, double damping) {
  return hessian + diagonalMatrix({dampingOf(hessian.x.x, damping), dampingOf(hessian.y.y, damping),
                                   dampingOf(hessian.z.z, damping)});
}

void sortUnique(std::vector<uint32_t>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

ReducedCameraSystem::ReducedCameraSystem(const BundleAdjustmentProblem& problem, double lossScale)
    : problem_(problem),
      lossScale_(lossScale),
      perLossScaleSquared_(1 / square(lossScale)),
      lensCount_(problem.startLenses.size()),
      partsOfLens_(problem.hasFurtherTerms() ? 2 : 1),
      rowsOfLenses_(problem.parameters.lenses.size(), kNoRow),
      rowsOfPoses_(problem.parameters.poses.size(), kNoRow),
      lensRows_(numberLensRows()),
      cameraRows_(numberPoseRows()),
      coupled_(problem.coupledPoints()),
      linksOfRows_(cameraRows_ + coupled_.size()),
      observationsOfPhotos_(problem.parameters.poses.size()),
      points_(problem.parameters.points.size()),
      system_(linkAll()),
      diagonals_(system_.size()),
      couplings_(std::make_unique_for_overwrite<Coupling[]>(links_.size())) {
  for (const PriorResidual<PointBlock>& prior : problem.pointPriors) pointPriors_.emplace(prior.index, prior);
  if (!problem.rig.empty()) rig_.emplace(problem, rowsOfPoses_, system_);
}

std::optional<BundleParameters> ReducedCameraSystem::step(double damping, BundleSolver& solver) {
  const PreparedCameras cameras(problem_, problem_.parameters);
  gpu::forEachOnHost(points_.size(), kPointsPerRange, [&](size_t point) { eliminate(cameras, point, damping); });
  std::vector<LensShare> shares(movingPhotos_.size());
  gpu::forEachOnHost(system_.size(), 1, [&](size_t row) {
    system_.clearRow(row);
    diagonals_[row] = {};
    if (row >= lensRows_ && row < cameraRows_)
      shares[row - lensRows_] = addObservations(cameras, movingPhotos_[row - lensRows_]);
    subtractPoints(row);
  });
  for (const auto& [lens, hessians, gradients] : shares) {
    if (partsOf(lens) >= 1) addToDiagonal(rowOfLens(lens, 0), hessians[0], gradients[0]);
    if (partsOf(lens) < 2) continue;
    addToDiagonal(rowOfLens(lens, 1), hessians[2], gradients[1]);
    system_.at(rowOfLens(lens, 1), rowOfLens(lens, 0)) += BlockSystem::Block(hessians[1][0].data());
  }
  addPriors(problem_.lensPriors, problem_.parameters.lenses, rowsOfLenses_);
  addPriors(problem_.posePriors, problem_.parameters.poses, rowsOfPoses_);
  addCoupledPoints();
  addMotions(cameras);
  for (size_t row = 0; row < system_.size(); ++row) {
    BlockSystem::Block& own = system_.at(row, row);
    for (int i = 0; i < 6; ++i) own(i, i) += dampingOf(diagonals_[row][i], damping);
  }
  const auto changes = solve(rig_ ? rig_->reduce(system_, cameras) : system_, solver);
  if (!changes) return std::nullopt;
  BundleParameters moved = movedBy(rig_ ? rig_->expand(*changes) : *changes);
  makeRigid(problem_, moved);
  return moved;
}

// Conjugate gradients are quick where all photos are close neighbours, and slow along a chain, whose factor is sparse.
std::optional<std::vector<BlockSystem::Part>> ReducedCameraSystem::solve(BlockSystem& system, BundleSolver& solver) {
  // An inexact step will do, since the next iteration corrects it.
  constexpr double kTolerance = 1e-3;
  constexpr size_t kMinIterations = 100;
  constexpr size_t kMaxIterations = 500;
  const size_t budget = solver == BundleSolver::Automatic ? system.iterationsPerFactorisation() : 0;
  if (solver == BundleSolver::IterativeSchur || budget > kMaxIterations)
    return system.solve(kTolerance, kMaxIterations);
  if (budget > kMinIterations) {
    auto changes = system.solve(kTolerance, static_cast<int>(budget));
    if (system.hasConverged()) return changes;
  }
  solver = BundleSolver::DenseSchur;
  return system.solveByCholesky();
}

void ReducedCameraSystem::refinePoints(BundleParameters& at) const {
  const PreparedCameras cameras(problem_, at);
  gpu::forEachOnHost(points_.size(), 2 * kPointsPerRange, [&](size_t point) {
    if (rowOfPoint(point) || pointPriors_.contains(point)) return;
    Mat3d hessian{};
    Vec3d gradient{};
    for (const ReprojectionResidual& seen : problem_.observationsOf(point)) {
      const LinearisedObservation linear(cameras.poses[seen.photo], cameras.lenses[seen.lens], at.points[point].data(),
                                         seen, perLossScaleSquared_);
      linear.addToPoint(hessian, gradient);
    }
    const Mat3d factor = inverseCholeskyFactor(damped(hessian, 1e-6));
    at.points[point] =
        bitCast<PointBlock>(bitCast<Vec3d>(at.points[point]) - factor.transposed() * (factor * gradient));
  });
}

// Returns the number of rows so far, as the next function does.
uint32_t ReducedCameraSystem::numberLensRows() {
  std::vector<bool> isSeen(lensCount_);
  for (const ReprojectionResidual& seen : problem_.observations) isSeen[seen.lens] = true;
  uint32_t rows = 0;
  for (size_t block = 0; block < rowsOfLenses_.size(); ++block) {
    const size_t lens = block % lensCount_;
    if (isSeen[lens] && (partsOfLens_ == 2 || problem_.lensMasks[lens] != LensBlock{})) rowsOfLenses_[block] = rows++;
  }
  return rows;
}

uint32_t ReducedCameraSystem::numberPoseRows() {
  const std::vector<bool> isUsed = problem_.usedPoses();
  for (uint32_t photo = 0; photo < isUsed.size(); ++photo) {
    if (!isUsed[photo] || (!problem_.heldPoses.empty() && problem_.heldPoses[photo])) continue;
    rowsOfPoses_[photo] = lensRows_ + movingPhotos_.size();
    movingPhotos_.push_back(photo);
  }
  return lensRows_ + movingPhotos_.size();
}

// Nothing for a point that is eliminated.
std::optional<uint32_t> ReducedCameraSystem::rowOfPoint(uint32_t point) const {
  const auto found = std::ranges::lower_bound(coupled_, point);
  if (found == coupled_.end() || *found != point) return std::nullopt;
  return cameraRows_ + (found - coupled_.begin());
}

// Returns the rows that share a point with each row.
std::vector<std::vector<uint32_t>> ReducedCameraSystem::linkAll() {
  std::vector<uint32_t> rows;
  for (uint32_t point = 0; point < points_.size(); ++point) {
    rows.clear();
    for (const ReprojectionResidual& seen : problem_.observationsOf(point)) {
      for (size_t part = 0; part < partsOf(seen.lens); ++part) {
        if (rows.empty() || rows.back() != rowOfLens(seen.lens, part)) rows.push_back(rowOfLens(seen.lens, part));
      }
    }
    for (const ReprojectionResidual& seen : problem_.observationsOf(point)) {
      if (rowsOfPoses_[seen.photo] == kNoRow) continue;
      rows.push_back(rowsOfPoses_[seen.photo]);
      observationsOfPhotos_[seen.photo].emplace_back(point, &seen);
    }
    sortUnique(rows);
    for (const uint32_t row : rows) {
      linksOfRows_[row].push_back(links_.size());
      links_.push_back({row, point});
    }
    firstLinks_.push_back(links_.size());
  }
  std::vector<std::vector<uint32_t>> columns(linksOfRows_.size());
  gpu::detail::forEachRange(columns.size(), 1, [&](size_t row, size_t /*end*/) {
    std::vector<bool> isListed(columns.size());
    const auto list = [&](uint32_t column) {
      if (!isListed[column]) columns[row].push_back(column);
      isListed[column] = true;
    };
    list(row);
    for (const uint32_t link : linksOfRows_[row]) {
      const uint32_t point = links_[link].point;
      for (size_t other = firstLinks_[point]; other < firstLinks_[point + 1]; ++other) list(links_[other].row);
    }
  });
  const auto connect = [&](uint32_t first, uint32_t second) {
    columns[first].push_back(second);
    columns[second].push_back(first);
  };
  for (const uint32_t point : coupled_) {
    for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link)
      connect(*rowOfPoint(point), links_[link].row);
  }
  for (const DistanceResidual& each : problem_.distances) connect(*rowOfPoint(each.first), *rowOfPoint(each.second));
  for (const MotionPrior& each : problem_.motions) {
    if (rowsOfPoses_[each.first] != kNoRow && rowsOfPoses_[each.second] != kNoRow)
      connect(rowsOfPoses_[each.first], rowsOfPoses_[each.second]);
  }
  gpu::detail::forEachRange(columns.size(), 1, [&](size_t row, size_t /*end*/) { sortUnique(columns[row]); });
  return columns;
}

void ReducedCameraSystem::eliminate(const PreparedCameras& cameras, uint32_t point, double damping) {
  const PointBlock& position = problem_.parameters.points[point];
  const std::span<Coupling> couplings(couplings_.get() + firstLinks_[point],
                                      firstLinks_[point + 1] - firstLinks_[point]);
  const Link* links = links_.data() + firstLinks_[point];
  std::ranges::fill(couplings, Coupling{});
  Mat3d hessian{};
  Vec3d gradient{};
  // Rows mostly ascend with the observations, so each search goes on from the last.
  std::array<size_t, 3> cursors{};
  for (const ReprojectionResidual& seen : problem_.observationsOf(point)) {
    const LinearisedObservation linear(cameras.poses[seen.photo], cameras.lenses[seen.lens], position.data(), seen,
                                       perLossScaleSquared_);
    const auto couple = [&](size_t& cursor, uint32_t row, const std::array<Six, 2>& byCamera) {
      while (links[cursor].row != row) cursor = cursor + 1 < couplings.size() ? cursor + 1 : 0;
      RS_UNROLL
      for (int k = 0; k < 6; ++k)
        addScaled(couplings[cursor][k / 2].data(), byCamera[k % 2].data(), linear.byPoint[k % 2][k / 2]);
    };
    for (size_t part = 0; part < partsOf(seen.lens); ++part)
      couple(cursors[part], rowOfLens(seen.lens, part), linear.byLens[part]);
    if (rowsOfPoses_[seen.photo] != kNoRow) couple(cursors[2], rowsOfPoses_[seen.photo], linear.byPose);
    linear.addToPoint(hessian, gradient);
  }
  for (auto [prior, end] = pointPriors_.equal_range(point); prior != end; ++prior) {
    const auto& [index, mean, weight] = prior->second;
    const Mat3d information = diagonalMatrix({square(weight[0]), square(weight[1]), square(weight[2])});
    hessian = hessian + information;
    gradient += information * (bitCast<Vec3d>(position) - bitCast<Vec3d>(mean));
  }
  points_[point] = {hessian, gradient};
  if (rowOfPoint(point)) return;
  const Mat3d factor = inverseCholeskyFactor(damped(hessian, damping));
  points_[point] = {factor, factor * gradient};
  for (Coupling& coupling : couplings) {
    for (int i = 0; i < 6; ++i) {
      coupling[2][i] = factor.z.x * coupling[0][i] + factor.z.y * coupling[1][i] + factor.z.z * coupling[2][i];
      coupling[1][i] = factor.y.x * coupling[0][i] + factor.y.y * coupling[1][i];
      coupling[0][i] *= factor.x.x;
    }
  }
}

// Linearising again takes no longer than reading what another thread found, and needs no memory.
ReducedCameraSystem::LensShare ReducedCameraSystem::addObservations(const PreparedCameras& cameras, uint32_t photo) {
  if (observationsOfPhotos_[photo].empty()) return {};
  LensShare share{observationsOfPhotos_[photo][0].second->lens};
  SixBySix hessian{};
  Six gradient{};
  std::array<SixBySix, 2> withLens{};
  for (const auto& [point, seen] : observationsOfPhotos_[photo]) {
    const LinearisedObservation linear(cameras.poses[photo], cameras.lenses[share.lens],
                                       problem_.parameters.points[point].data(), *seen, perLossScaleSquared_);
    const auto add = [&](const std::array<Six, 2>& by, SixBySix& ownHessian, Six& ownGradient) {
      addOuterProducts(ownHessian[0].data(), by, by);
      for (int axis = 0; axis < 2; ++axis) addScaled(ownGradient.data(), by[axis].data(), linear.residuals[axis]);
    };
    add(linear.byPose, hessian, gradient);
    for (size_t part = 0; part < partsOf(share.lens); ++part) {
      add(linear.byLens[part], share.hessians[2 * part], share.gradients[part]);
      addOuterProducts(withLens[part][0].data(), linear.byPose, linear.byLens[part]);
    }
    if (partsOfLens_ == 2) addOuterProducts(share.hessians[1][0].data(), linear.byLens[1], linear.byLens[0]);
  }
  addToDiagonal(rowsOfPoses_[photo], hessian, gradient);
  for (size_t part = 0; part < partsOf(share.lens); ++part)
    system_.at(rowsOfPoses_[photo], rowOfLens(share.lens, part)) = BlockSystem::Block(withLens[part][0].data());
  return share;
}

void ReducedCameraSystem::subtractPoints(uint32_t row) {
  // By column, which spares a search for each product. Only the row's own columns are set.
  const auto blocks = std::make_unique_for_overwrite<double*[]>(row + 1);
  for (const uint32_t column : system_.columnsOf(row)) {
    if (column <= row) blocks[column] = system_.at(row, column).data();
  }
  Six right{};
  for (const uint32_t link : linksOfRows_[row]) {
    const uint32_t point = links_[link].point;
    if (rowOfPoint(point)) continue;
    Coupling negated{};
    for (int k = 0; k < 3; ++k) {
      addScaled(negated[k].data(), couplings_[link][k].data(), -1);
      addScaled(right.data(), couplings_[link][k].data(), points_[point].gradient[k]);
    }
    for (size_t other = firstLinks_[point]; other <= link; ++other)
      addOuterProducts(blocks[links_[other].row], negated, couplings_[other]);
  }
  addScaled(system_.right(row).data(), right.data(), 1);
}

void ReducedCameraSystem::addToDiagonal(uint32_t row, const SixBySix& hessian, const Six& gradient) {
  system_.at(row, row) += BlockSystem::Block(hessian[0].data());
  addScaled(system_.right(row).data(), gradient.data(), -1);
  for (int i = 0; i < 6; ++i) diagonals_[row][i] += hessian[i][i];
}

template <class Values>
void ReducedCameraSystem::addPriors(const std::vector<PriorResidual<Values>>& priors, const std::vector<Values>& blocks,
                                    const std::vector<uint32_t>& rows) {
  for (const auto& [index, mean, weight] : priors) {
    if (rows[index] == kNoRow) continue;
    SixBySix hessian{};
    Six gradient{};
    for (size_t i = 0; i < mean.size(); ++i) {
      hessian[i][i] = square(weight[i]);
      gradient[i] = square(weight[i]) * (blocks[index][i] - mean[i]);
    }
    addToDiagonal(rows[index], hessian, gradient);
  }
}

void ReducedCameraSystem::addCoupledPoints() {
  const auto padded = [](const Vec3d& values) { return Six{values.x, values.y, values.z, 0, 0, 0}; };
  const auto paddedMatrix = [&](const Mat3d& symmetric) {
    return SixBySix{padded(symmetric.x), padded(symmetric.y), padded(symmetric.z)};
  };
  for (const uint32_t point : coupled_) {
    const uint32_t row = *rowOfPoint(point);
    addToDiagonal(row, paddedMatrix(points_[point].matrix), padded(points_[point].gradient));
    for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link) {
      for (int k = 0; k < 3; ++k)
        system_.at(row, links_[link].row).row(k) += BlockSystem::Part(couplings_[link][k].data()).transpose();
    }
  }
  const std::vector<PointBlock>& points = problem_.parameters.points;
  for (const DistanceResidual& each : problem_.distances) {
    const auto [residual, byFirst] = each.linearise(points[each.first].data(), points[each.second].data());
    const SixBySix hessian = paddedMatrix(outer(byFirst, byFirst));
    const uint32_t first = *rowOfPoint(each.first);
    const uint32_t second = *rowOfPoint(each.second);
    addToDiagonal(first, hessian, padded(byFirst * residual));
    addToDiagonal(second, hessian, padded(byFirst * -residual));
    system_.at(greater(first, second), lesser(first, second)) -= BlockSystem::Block(hessian[0].data());
  }
}

void ReducedCameraSystem::addMotions(const PreparedCameras& cameras) {
  for (const MotionPrior& each : problem_.motions) {
    const LinearisedMotion linear(each, cameras.poses[each.first], cameras.poses[each.second], lossScale_);
    const std::array rows{rowsOfPoses_[each.first], rowsOfPoses_[each.second]};
    for (size_t end = 0; end < 2; ++end) {
      if (rows[end] == kNoRow) continue;
      SixBySix hessian{};
      Six gradient{};
      addOuterProducts(hessian[0].data(), linear.byPose[end], linear.byPose[end]);
      for (size_t k = 0; k < 6; ++k) addScaled(gradient.data(), linear.byPose[end][k].data(), linear.residuals[k]);
      addToDiagonal(rows[end], hessian, gradient);
      if (rows[1 - end] < rows[end])
        addOuterProducts(system_.at(rows[end], rows[1 - end]).data(), linear.byPose[end], linear.byPose[1 - end]);
    }
  }
}

BundleParameters ReducedCameraSystem::movedBy(const std::vector<BlockSystem::Part>& changes) const {
  BundleParameters moved = problem_.parameters;
  const auto add = [](auto& values, const auto& change) {
    for (int i = 0; i < std::ssize(values); ++i) values[i] += change[i];
  };
  for (size_t block = 0; block < moved.lenses.size(); ++block) {
    if (rowsOfLenses_[block] != kNoRow) add(moved.lenses[block], changes[rowsOfLenses_[block]]);
  }
  for (const uint32_t photo : movingPhotos_) add(moved.poses[photo], changes[rowsOfPoses_[photo]]);
  gpu::forEachOnHost(points_.size(), 4 * kPointsPerRange, [&](size_t point) {
    if (const std::optional<uint32_t> row = rowOfPoint(point)) return add(moved.points[point], changes[*row]);
    Vec3d gradient = points_[point].gradient;
    for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link) {
      const auto along = [&](int k) { return dotSix(couplings_[link][k].data(), changes[links_[link].row].data()); };
      gradient += {along(0), along(1), along(2)};
    }
    add(moved.points[point], -(points_[point].matrix.transposed() * gradient));
  });
  return moved;
}

}  // namespace resurface
