// Levenberg-Marquardt with the points eliminated, and the cameras' equations solved by conjugate gradients (Agarwal,
// Snavely, Seitz and Szeliski, "Bundle Adjustment in the Large", 2010).
#include <Eigen/LU>
#include <numeric>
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

// One observation about the present unknowns, weighted by its loss. A lens has a sixth unknown that nothing moves.
struct LinearTerm {
  Eigen::Matrix<double, 2, 6, Eigen::RowMajor> byPose, byLens;
  Eigen::Matrix<double, 2, 3, Eigen::RowMajor> byPoint;
  Eigen::Vector2d residual;

  LinearTerm(const BundleProblem& problem, const Reprojection& term, size_t point, double lossScale) {
    const BundleUnknowns& at = problem.unknowns;
    Eigen::Matrix<double, 2, 5, Eigen::RowMajor> lens;
    std::array jacobians{byPose.data(), lens.data(), byPoint.data()};
    problem.evaluate(
        term, std::array{at.poses[term.photo].data(), at.lenses[term.lens].data(), at.points[point].data()}.data(),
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

// The rows are the lenses and then the poses. A link joins a point to a row that sees it.
class ReducedSystem {
 public:
  ReducedSystem(const BundleProblem& problem, double lossScale)
      : problem_(problem),
        lossScale_(lossScale),
        lensCount_(problem.unknowns.lenses.size()),
        linksOfRows_(lensCount_ + problem.unknowns.poses.size()),
        points_(problem.unknowns.points.size()),
        system_(linkAll()),
        couplings_(links_.size()) {}

  BundleUnknowns step(double damping) {
    forEachIndex(points_.size(), 256, [&](size_t point) { eliminate(point, damping); });
    std::vector<LensShare> shares(system_.size());
    forEachIndex(system_.size(), 1, [&](size_t row) { shares[row] = addObservations(row); });
    for (const LensShare& share : shares) {
      system_.at(share.lens, share.lens) += share.squares;
      system_.right(share.lens) -= share.slope;
    }
    addPriors(problem_.lensPriors, problem_.unknowns.lenses, 0);
    addPriors(problem_.posePriors, problem_.unknowns.poses, lensCount_);
    forEachIndex(system_.size(), 1, [&](size_t row) {
      damp(system_.at(row, row), damping);
      subtractPoints(row);
    });
    return movedBy(system_.solve(1e-3, 500));
  }

 private:
  struct Link {
    uint32_t row, point;
  };
  struct EliminatedPoint {
    Eigen::Matrix3d inverse;
    Eigen::Vector3d slope;
  };
  // What one photo's observations add to its lens's row.
  struct LensShare {
    size_t lens = 0;
    Block squares = Block::Zero();
    Part slope = Part::Zero();
  };

  [[nodiscard]] std::span<const Reprojection> termsOf(size_t point) const {
    return {&problem_.terms[problem_.firstTerms[point]], problem_.firstTerms[point + 1] - problem_.firstTerms[point]};
  }

  // Returns the rows that share a point with each row.
  std::vector<std::vector<uint32_t>> linkAll() {
    for (uint32_t point = 0; point < points_.size(); ++point) {
      std::set<uint32_t> rows;
      for (const Reprojection& term : termsOf(point)) rows.insert({term.lens, lensCount_ + term.photo});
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
    return columns;
  }

  void eliminate(size_t point, double damping) {
    const auto couplingTo = [&](uint32_t row) -> Coupling& {
      size_t link = firstLinks_[point];
      while (links_[link].row != row) ++link;
      return couplings_[link];
    };
    std::fill_n(&couplings_[firstLinks_[point]], firstLinks_[point + 1] - firstLinks_[point], Coupling::Zero());
    Eigen::Matrix3d squares = Eigen::Matrix3d::Zero();
    Eigen::Vector3d slope = Eigen::Vector3d::Zero();
    for (const Reprojection& term : termsOf(point)) {
      const LinearTerm linear(problem_, term, point, lossScale_);
      squares += linear.byPoint.transpose().lazyProduct(linear.byPoint);
      slope += linear.byPoint.transpose().lazyProduct(linear.residual);
      couplingTo(term.lens) += linear.byLens.transpose().lazyProduct(linear.byPoint);
      couplingTo(lensCount_ + term.photo) += linear.byPose.transpose().lazyProduct(linear.byPoint);
    }
    damp(squares, damping);
    points_[point] = {squares.inverse(), slope};
  }

  LensShare addObservations(size_t row) {
    system_.clearRow(row);
    LensShare share;
    if (row < lensCount_) return share;
    Block& own = system_.at(row, row);
    for (const size_t link : linksOfRows_[row]) {
      const uint32_t point = links_[link].point;
      const std::span<const Reprojection> terms = termsOf(point);
      const Reprojection& term = *std::ranges::find(terms, row - lensCount_, &Reprojection::photo);
      const LinearTerm linear(problem_, term, point, lossScale_);
      own += linear.byPose.transpose().lazyProduct(linear.byPose);
      system_.at(row, term.lens) += linear.byPose.transpose().lazyProduct(linear.byLens);
      system_.right(row) -= linear.byPose.transpose().lazyProduct(linear.residual);
      share.lens = term.lens;
      share.squares += linear.byLens.transpose().lazyProduct(linear.byLens);
      share.slope += linear.byLens.transpose().lazyProduct(linear.residual);
    }
    return share;
  }

  template <class Values>
  void addPriors(const std::vector<Prior<Values>>& priors, const std::vector<Values>& blocks, size_t firstRow) {
    for (const auto& [index, usual, stiffness] : priors) {
      for (int i = 0; i < std::ssize(usual); ++i) {
        system_.at(firstRow + index, firstRow + index)(i, i) += square(stiffness[i]);
        system_.right(firstRow + index)[i] -= square(stiffness[i]) * (blocks[index][i] - usual[i]);
      }
    }
  }

  void subtractPoints(size_t row) {
    for (const size_t link : linksOfRows_[row]) {
      const uint32_t point = links_[link].point;
      const Coupling through = couplings_[link].lazyProduct(points_[point].inverse);
      system_.right(row) += through.lazyProduct(points_[point].slope);
      for (size_t other = firstLinks_[point]; other <= link; ++other)
        system_.at(row, links_[other].row) -= through.lazyProduct(couplings_[other].transpose());
    }
  }

  [[nodiscard]] BundleUnknowns movedBy(const std::vector<Part>& changes) const {
    BundleUnknowns moved = problem_.unknowns;
    const auto add = [](auto& values, const auto& change) {
      for (int i = 0; i < std::ssize(values); ++i) values[i] += change[i];
    };
    for (size_t lens = 0; lens < lensCount_; ++lens) add(moved.lenses[lens], changes[lens]);
    for (size_t photo = 0; photo < moved.poses.size(); ++photo) add(moved.poses[photo], changes[lensCount_ + photo]);
    forEachIndex(points_.size(), 256, [&](size_t point) {
      Eigen::Vector3d slope = points_[point].slope;
      for (size_t link = firstLinks_[point]; link < firstLinks_[point + 1]; ++link)
        slope += couplings_[link].transpose().lazyProduct(changes[links_[link].row]);
      add(moved.points[point], Eigen::Vector3d(-points_[point].inverse.lazyProduct(slope)));
    });
    return moved;
  }

  const BundleProblem& problem_;
  double lossScale_;
  uint32_t lensCount_;
  std::vector<Link> links_;  // by point, and then by row
  std::vector<size_t> firstLinks_{0};
  std::vector<std::vector<size_t>> linksOfRows_;
  std::vector<EliminatedPoint> points_;
  BlockSystem system_;
  std::vector<Coupling> couplings_;  // per link
};

double costOf(const BundleProblem& problem, const BundleUnknowns& at, double lossScale) {
  std::vector<double> costs(at.points.size());
  forEachIndex(costs.size(), 256, [&](size_t point) {
    for (size_t i = problem.firstTerms[point]; i < problem.firstTerms[point + 1]; ++i) {
      const Reprojection& term = problem.terms[i];
      Eigen::Vector2d residual;
      problem.evaluate(
          term, std::array{at.poses[term.photo].data(), at.lenses[term.lens].data(), at.points[point].data()}.data(),
          residual.data(), nullptr);
      costs[point] += residual.allFinite() ? robustLoss(residual.squaredNorm(), lossScale)[0] : INFINITY;
    }
  });
  const auto addPriors = [&](const auto& priors, const auto& blocks) {
    for (const auto& [index, usual, stiffness] : priors) {
      for (size_t i = 0; i < usual.size(); ++i) costs.push_back(square((blocks[index][i] - usual[i]) * stiffness[i]));
    }
  };
  addPriors(problem.lensPriors, at.lenses);
  addPriors(problem.posePriors, at.poses);
  return std::accumulate(costs.begin(), costs.end(), 0.0);
}

}  // namespace

void solveIteratively(BundleProblem& problem, const BundleOptions& options) {
  constexpr double kLeastDamping = 1e-9;  // some must stay, since frame and scale are free
  ReducedSystem system(problem, options.lossScale);
  double cost = costOf(problem, problem.unknowns, options.lossScale);
  double damping = 1e-6;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    BundleUnknowns moved = system.step(damping);
    const double gain = cost - costOf(problem, moved, options.lossScale);
    damping = gain > 0 ? greater(damping / 5, kLeastDamping) : 10 * damping;
    if (!(gain > 0)) continue;
    problem.unknowns = std::move(moved);
    if (gain < leastGainOf(options) * cost) return;
    cost -= gain;
  }
}

}  // namespace resurface
