#include "geometry/bundle/rig_system.h"

#include <map>
#include <set>

#include "geometry/model/rig.h"

namespace resurface {
namespace {

// a^T b. Eigen's products round differently from one processor to the next.
template <class Matrix>
Matrix transposedTimes(const BlockSystem::Block& a, const Matrix& b) {
  Matrix product;
  for (int column = 0; column < b.cols(); ++column) {
    for (int row = 0; row < 6; ++row) product(row, column) = dotSix(a.data() + 6 * row, b.data() + 6 * column);
  }
  return product;
}

// Rows and columns hold the rotation first, and then the centre.
BlockSystem::Block lowerTriangularBlock(const Mat3d& rotations, const Mat3d& centreByRotation, const Mat3d& centres) {
  BlockSystem::Block block = BlockSystem::Block::Zero();
  const auto set = [&](int top, int left, const Mat3d& part) {
    const std::array rows{part.x, part.y, part.z};
    for (int k = 0; k < 9; ++k) block(top + k / 3, left + k % 3) = rows.at(k / 3)[k % 3];
  };
  set(0, 0, rotations);
  set(3, 0, centreByRotation);
  set(3, 3, centres);
  return block;
}

// The derivative of the camera's own rotation vector by the first three values of its block.
Mat3d turnByStep(const PreparedPose& pose) { return (Mat3d::identity() + crossMatrix(pose.step)) * pose.stepFactor; }

Pose poseOf(const PreparedPose& pose) { return {pose.rotation, pose.centre}; }

}  // namespace

void makeRigid(const BundleAdjustmentProblem& problem, BundleParameters& at) {
  const auto poseAt = [&](uint32_t photo) { return poseOf({at.poses[photo].data(), problem.startRotations[photo]}); };
  std::map<uint32_t, std::vector<Pose>> found;
  for (const RigLink& link : problem.rig)
    found[link.mount].push_back(mountBetween(poseAt(link.reference), poseAt(link.photo)));
  std::map<uint32_t, Pose> mounts;
  for (const auto& [mount, poses] : found) mounts[mount] = meanOfMounts(poses);
  for (const RigLink& link : problem.rig) {
    const auto [rotation, centre] = poseOnMount(poseAt(link.reference), mounts[link.mount]);
    const auto [w, v] = toQuaternion(rotation * problem.startRotations[link.photo].transposed());
    at.poses[link.photo] = {v.x / w, v.y / w, v.z / w, centre.x, centre.y, centre.z};
  }
}

RigSystem::RigSystem(const BundleAdjustmentProblem& problem, const std::vector<uint32_t>& rowsOfPoses,
                     const BlockSystem& alone)
    : links_(problem.rig), rowsOfPoses_(rowsOfPoses), terms_(termsFor(alone.size())), system_(columnsFor(alone)) {}

std::vector<std::vector<RigSystem::Term>> RigSystem::termsFor(size_t rows) const {
  std::vector<bool> isLinked(rows);
  for (const RigLink& link : links_) isLinked[rowsOfPoses_[link.photo]] = true;
  // The mounts come first, like the lenses, which also meet most other rows.
  std::map<uint32_t, uint32_t> rowsOfMounts;
  for (const RigLink& link : links_) rowsOfMounts.emplace(link.mount, rowsOfMounts.size());
  std::vector<std::vector<Term>> terms(rows);
  auto next = static_cast<uint32_t>(rowsOfMounts.size());
  for (size_t row = 0; row < rows; ++row) {
    if (!isLinked[row]) terms[row] = {{next++}};
  }
  for (const RigLink& link : links_)
    terms[rowsOfPoses_[link.photo]] = {terms[rowsOfPoses_[link.reference]].at(0), {rowsOfMounts[link.mount]}};
  return terms;
}

std::vector<std::vector<uint32_t>> RigSystem::columnsFor(const BlockSystem& alone) const {
  std::map<uint32_t, std::set<uint32_t>> met;
  for (size_t row = 0; row < alone.size(); ++row) {
    for (const uint32_t column : alone.columnsOf(row)) {
      for (const Term& left : terms_[row]) {
        for (const Term& right : terms_[column]) met[left.row].insert(right.row);
      }
    }
  }
  std::vector<std::vector<uint32_t>> columns;
  columns.reserve(met.size());
  for (const auto& [row, others] : met) columns.emplace_back(others.begin(), others.end());
  return columns;
}

BlockSystem& RigSystem::reduce(BlockSystem& alone, const PreparedCameras& cameras) {
  for (const RigLink& link : links_) {
    const PreparedPose& reference = cameras.poses[link.reference];
    const PreparedPose& own = cameras.poses[link.photo];
    const Pose mount = mountBetween(poseOf(reference), poseOf(own));
    const Mat3d toWorld = reference.rotation.transposed();
    const Mat3d stepByTurn = turnByStep(own).inverse();
    std::vector<Term>& terms = terms_[rowsOfPoses_[link.photo]];
    terms[0].factor =
        lowerTriangularBlock(stepByTurn * mount.rotation * turnByStep(reference),
                             toWorld * crossMatrix(mount.centre) * turnByStep(reference), Mat3d::identity());
    terms[1].factor = lowerTriangularBlock(stepByTurn, {}, toWorld);
  }
  for (size_t row = 0; row < system_.size(); ++row) system_.clearRow(row);
  for (size_t row = 0; row < alone.size(); ++row) {
    for (const Term& left : terms_[row]) {
      system_.right(left.row) += transposedTimes(left.factor, alone.right(row));
      // Only the blocks up to the diagonal are set, so each one below it also stands for its mirror image.
      for (const uint32_t column : alone.columnsOf(row)) {
        if (column > row) break;
        const BlockSystem::Block half = transposedTimes(alone.at(row, column), left.factor);
        for (const Term& right : terms_[column]) {
          const BlockSystem::Block product = transposedTimes(half, right.factor);
          if (right.row <= left.row) system_.at(left.row, right.row) += product;
          if (right.row >= left.row && column < row) system_.at(right.row, left.row) += product.transpose();
        }
      }
    }
  }
  return system_;
}

std::vector<BlockSystem::Part> RigSystem::expand(const std::vector<BlockSystem::Part>& steps) const {
  std::vector<BlockSystem::Part> expanded(terms_.size(), BlockSystem::Part::Zero());
  for (size_t row = 0; row < terms_.size(); ++row) {
    for (const Term& term : terms_[row]) expanded[row] += transposedTimes(term.factor.transpose(), steps[term.row]);
  }
  return expanded;
}

}  // namespace resurface
