// Levenberg-Marquardt with the points eliminated by the Schur complement, and the reduced camera system solved by
// conjugate gradients (Agarwal, Snavely, Seitz and Szeliski, "Bundle Adjustment in the Large", 2010).
#include <Eigen/LU>
#include <map>
#include <set>

#include "geometry/bundle/block_system.h"
#include "geometry/bundle/bundle_problem.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

using Block = BlockSystem::Block;
using Part = BlockSystem::Part;
using Coupling = Eigen::Matrix<double, 6, 3>;

template <class Work>
void forEachIndex(size_t count, size_t grain, const Work& work) {
  gpu::detail::forEachRange(count, grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) work(i);
  });
}

// One observation about the present parameters, with the IRLS weight of its loss. A lens is padded to six.
struct LinearisedObservation {
  Eigen::Matrix<double, 2, 6, Eigen::RowMajor> byPose, byLens;
  Eigen::Matrix<double, 2, 3, Eigen::RowMajor> byPoint;
  Eigen::Vector2d residual;

  LinearisedObservation(const BundleAdjustmentProblem& problem, const Reprojection& seen, size_t point,
                        double lossScale) {
    const BundleParameters& at = problem.parameters;
    Eigen::Matrix<double, 2, 5, Eigen::RowMajor> lens;
    std::array jacobians{byPose.data(), lens.data(), byPoint.data()};
    problem.evaluate(
        seen, std::array{at.poses[seen.photo].data(), at.lenses[seen.lens].data(), at.points[point].data()}.data(),
        residual.data(), jacobians.data());
    const double weight = 1 / std::sqrt(1 + residual.squaredNorm() / square(lossScale));
    byPose *= weight;
    byLens << lens * weight, Eigen::Vector2d::Zero();
    byPoint *= weight;
    residual *= weight;
  }
};

template <class Matrix>
void damp(Matrix& matrix, double damping) {
  matrix.diagonal() += (damping * matrix.diagonal()).cwiseMax(1e-12);
}

// The rows are the lenses, the poses, and the points that distances couple, padded to six. A link joins a point to the
// row of a lens or a pose that sees it.
class ReducedCameraSystem {
 public:
  ReducedCameraSystem(const BundleAdjustmentProblem& problem, double lossScale)
      : problem_(problem),
        lossScale_(lossScale),
        lensCount_(problem.parameters.lenses.size()),
        cameraRows_(lensCount_ + problem.parameters.poses.size()),
        coupled_(problem.coupledPoints()),
        linksOfRows_(cameraRows_ + coupled_.size()),
        points_(problem.parameters.points.size()),
        system_(linkAll()),
        couplings_(links_.size()) {
    for (const PriorResidual<PointBlock>& prior : problem.pointPriors) pointPriors_.emplace(prior.index, prior);
  }

  BundleParameters step(double damping) {
    forEachIndex(points_.size(), 256, [&](size_t point) { eliminate(point, damping); });
    std::vector<LensShare> shares(system_.size());
    forEachIndex(system_.size(), 1, [&](size_t row) { shares[row] = addObservations(row); });
    for (const LensShare& share : shares) {
      system_.at(share.lens, share.lens) += share.hessian;
      system_.right(share.lens) -= share.gradient;
    }
    addPriors(problem_.lensPriors, problem_.parameters.lenses, 0);
    addPriors(problem_.posePriors, problem_.parameters.poses, lensCount_);
    addCoupledPoints();
    forEachIndex(system_.size(), 1, [&](size_t row) {
      damp(system_.at(row, row), damping);
      subtractPoints(row);
    });
    // An inexact step will do, since the next iteration corrects it.
    return movedBy(system_.solve(1e-3, 500));
  }

 private:
  struct Link {
    uint32_t row, point;
  };
  struct PointEquations {
    Eigen::Matrix3d matrix;  // the inverse of the damped Hessian; for a coupled point, the Hessian itself
    Eigen::Vector3d gradient;
  };
  // What one photo's observations add to its lens's row.
  struct LensShare {
    size_t lens = 0;
    Block hessian = Block::Zero();
    Part gradient = Part::Zero();
  };

  // Nothing for a point that is eliminated.
  [[nodiscard]] std::optional<uint32_t> rowOfPoint(uint32_t point) const {
    const auto found = std::ranges::lower_bound(coupled_, point);
    if (found == coupled_.end() || *found != point) return std::nullopt;
    return cameraRows_ + (found - coupled_.begin());
  }

  // Returns the rows that share a point with each row.
  std::vector<std::vector<uint32_t>> linkAll() {
    for (uint32_t point = 0; point < points_.size(); ++point) {
      std::set<uint32_t> rows;
      for (const Reprojection& seen : problem_.observationsOf(point)) rows.insert({seen.lens, lensCount_ + seen.photo});
      for (const uint32_t row : rows) {
        linksOfRows_[row].push_back(links_.size());
        links_.push_back({row, point});
      }
      firstLinks_.push_back(links_.size());
    }
    std::vector<std::vector<uint32_t>> columns(linksOfRows_.size());
    forEachIndex(columns.size(), 1, [&](size_t row) {
      std::set<uint32_t> others{static_cast<uint32_t>(row)};
      for (const size_t link : linksOfRows_[row]) {
        const uint32_t point = links_[link].point;
        for (size_t other = firstLinks_[point]; other < firstLinks_[point + 1]; ++other)
          others.insert(links_[other].row);
      }
      columns[row].assign(others.begin(), others.end());
    });
    const auto connect = [&](uint32_t first, uint32_t second) {
      for (const auto& [row, column] : {std::pair(first, second), {second, first}}) {
        const auto at = std::ranges::lower_bound(columns[row], column);
        if (at == columns[row].end() || *at != column) columns[row].insert(at, column);
      }
    };
    for (const uint32_t point : coupled_) {
      for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link)
        connect(*rowOfPoint(point), links_[link].row);
    }
    for (const DistanceResidual& each : problem_.distances) connect(*rowOfPoint(each.first), *rowOfPoint(each.second));
    return columns;
  }

  void eliminate(size_t point, double damping) {
    const auto couplingTo = [&](uint32_t row) -> Coupling& {
      size_t link = firstLinks_[point];
      while (links_[link].row != row) ++link;
      return couplings_[link];
    };
    std::fill_n(&couplings_[firstLinks_[point]], firstLinks_[point + 1] - firstLinks_[point], Coupling::Zero());
    Eigen::Matrix3d hessian = Eigen::Matrix3d::Zero();
    Eigen::Vector3d gradient = Eigen::Vector3d::Zero();
    for (const Reprojection& seen : problem_.observationsOf(point)) {
      const LinearisedObservation linear(problem_, seen, point, lossScale_);
      hessian += linear.byPoint.transpose().lazyProduct(linear.byPoint);
      gradient += linear.byPoint.transpose().lazyProduct(linear.residual);
      couplingTo(seen.lens) += linear.byLens.transpose().lazyProduct(linear.byPoint);
      couplingTo(lensCount_ + seen.photo) += linear.byPose.transpose().lazyProduct(linear.byPoint);
    }
    for (auto [prior, end] = pointPriors_.equal_range(point); prior != end; ++prior) {
      const auto& [index, mean, weight] = prior->second;
      for (int i = 0; i < 3; ++i) {
        hessian(i, i) += square(weight[i]);
        gradient[i] += square(weight[i]) * (problem_.parameters.points[point][i] - mean[i]);
      }
    }
    points_[point] = {hessian, gradient};
    if (rowOfPoint(point)) return;
    damp(hessian, damping);
    points_[point].matrix = hessian.inverse();
  }

  void addCoupledPoints() {
    for (const uint32_t point : coupled_) {
      const uint32_t row = *rowOfPoint(point);
      system_.at(row, row).topLeftCorner<3, 3>() += points_[point].matrix;
      system_.right(row).head<3>() -= points_[point].gradient;
      for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link)
        system_.at(row, links_[link].row).topRows<3>() += couplings_[link].transpose();
    }
    const std::vector<PointBlock>& points = problem_.parameters.points;
    for (const DistanceResidual& each : problem_.distances) {
      const auto [residual, byFirst] = each.linearise(points[each.first].data(), points[each.second].data());
      const Part jacobian{byFirst.x, byFirst.y, byFirst.z, 0, 0, 0};
      const Block hessian = jacobian.lazyProduct(jacobian.transpose());
      const uint32_t first = *rowOfPoint(each.first);
      const uint32_t second = *rowOfPoint(each.second);
      system_.at(first, first) += hessian;
      system_.at(second, second) += hessian;
      system_.at(greater(first, second), lesser(first, second)) -= hessian;
      system_.right(first) -= jacobian * residual;
      system_.right(second) += jacobian * residual;
    }
  }

  LensShare addObservations(size_t row) {
    system_.clearRow(row);
    LensShare share;
    if (row < lensCount_) return share;
    Block& own = system_.at(row, row);
    for (const size_t link : linksOfRows_[row]) {
      const uint32_t point = links_[link].point;
      const std::span<const Reprojection> observations = problem_.observationsOf(point);
      const Reprojection& seen = *std::ranges::find(observations, row - lensCount_, &Reprojection::photo);
      const LinearisedObservation linear(problem_, seen, point, lossScale_);
      own += linear.byPose.transpose().lazyProduct(linear.byPose);
      system_.at(row, seen.lens) += linear.byPose.transpose().lazyProduct(linear.byLens);
      system_.right(row) -= linear.byPose.transpose().lazyProduct(linear.residual);
      share.lens = seen.lens;
      share.hessian += linear.byLens.transpose().lazyProduct(linear.byLens);
      share.gradient += linear.byLens.transpose().lazyProduct(linear.residual);
    }
    return share;
  }

  template <class Values>
  void addPriors(const std::vector<PriorResidual<Values>>& priors, const std::vector<Values>& blocks, size_t firstRow) {
    for (const auto& [index, mean, weight] : priors) {
      for (int i = 0; i < std::ssize(mean); ++i) {
        system_.at(firstRow + index, firstRow + index)(i, i) += square(weight[i]);
        system_.right(firstRow + index)[i] -= square(weight[i]) * (blocks[index][i] - mean[i]);
      }
    }
  }

  void subtractPoints(size_t row) {
    for (const size_t link : linksOfRows_[row]) {
      const uint32_t point = links_[link].point;
      if (rowOfPoint(point)) continue;
      const Coupling through = couplings_[link].lazyProduct(points_[point].matrix);
      system_.right(row) += through.lazyProduct(points_[point].gradient);
      for (size_t other = firstLinks_[point]; other <= link; ++other)
        system_.at(row, links_[other].row) -= through.lazyProduct(couplings_[other].transpose());
    }
  }

  [[nodiscard]] BundleParameters movedBy(const std::vector<Part>& changes) const {
    BundleParameters moved = problem_.parameters;
    const auto add = [](auto& values, const auto& change) {
      for (int i = 0; i < std::ssize(values); ++i) values[i] += change[i];
    };
    for (size_t lens = 0; lens < lensCount_; ++lens) add(moved.lenses[lens], changes[lens]);
    for (size_t photo = 0; photo < moved.poses.size(); ++photo) add(moved.poses[photo], changes[lensCount_ + photo]);
    forEachIndex(points_.size(), 256, [&](size_t point) {
      if (const std::optional<uint32_t> row = rowOfPoint(point)) return add(moved.points[point], changes[*row]);
      Eigen::Vector3d gradient = points_[point].gradient;
      for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link)
        gradient += couplings_[link].transpose().lazyProduct(changes[links_[link].row]);
      add(moved.points[point], Eigen::Vector3d(-points_[point].matrix.lazyProduct(gradient)));
    });
    return moved;
  }

  const BundleAdjustmentProblem& problem_;
  double lossScale_;
  uint32_t lensCount_;
  uint32_t cameraRows_;
  std::vector<uint32_t> coupled_;
  std::multimap<uint32_t, PriorResidual<PointBlock>> pointPriors_;
  std::vector<Link> links_;  // by point, and then by row
  std::vector<size_t> firstLinks_{0};
  std::vector<std::vector<size_t>> linksOfRows_;
  std::vector<PointEquations> points_;
  BlockSystem system_;
  std::vector<Coupling> couplings_;  // per link
};

}  // namespace

BundleSummary solveIterativeSchur(BundleAdjustmentProblem& problem, const BundleSolverOptions& options) {
  constexpr double kLeastDamping = 1e-9;  // some must stay, since the gauge is free
  ReducedCameraSystem system(problem, options.lossScale);
  const double initialCost = problem.costAt(problem.parameters, options.lossScale);
  BundleSummary summary{BundleSolver::IterativeSchur, 0, false, initialCost, initialCost, problem.observations.size()};
  double damping = 1e-6;  // the start is good, so the first step is nearly Gauss-Newton's
  for (; summary.iterations < options.maxIterations && !summary.converged; ++summary.iterations) {
    BundleParameters moved = system.step(damping);
    const double gain = summary.finalCost - problem.costAt(moved, options.lossScale);
    damping = gain > 0 ? greater(damping / 5, kLeastDamping) : 10 * damping;
    if (!(gain > 0)) continue;
    problem.parameters = std::move(moved);
    summary.converged = gain < options.functionTolerance * summary.finalCost;
    summary.finalCost -= gain;
  }
  return summary;
}

}  // namespace resurface
