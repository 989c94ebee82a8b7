// The kernels of votes.h.
#pragma once

#include "geometry/voting/decomposition_math.h"
#include "geometry/voting/neighbours_math.h"
#include "geometry/voting/vote_field_math.h"

namespace resurface::kernels {

// The voters and the receivers of one pass of voting.
struct VotingPass {
  BoxTreeView voters;
  const float* tensors;
  const float* matrices;
  const float* receivers;
  int receiverCount;
  float sigma;
  const float* sigmaFactors;  // per receiver, or null

  // Calls visit(voter, offset, its squared length, 1 in the lanes that the vote reaches and else 0). A voter that
  // coincides with the receiver has no direction to it, and casts no vote.
  template <class L, int D, class Visit>
  RS_SHARED void collect(const LaneRows<L>& rows, const Visit& visit) const {
    using Float = typename L::Float;
    Receivers<L, D> lanes;
    RS_UNROLL
    for (int k = 0; k < D; ++k) lanes.position[k] = rows.load(receivers, D, k);
    lanes.inverseSigma = 1.0F / (sigmaFactors == nullptr ? L::all(sigma) : sigma * rows.load(sigmaFactors, 1, 0));
    lanes.forEachVoter(voters, kVoteReach,
                       [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, typename L::Mask) {
                         visit(i, offset, lengthSquared, lengthSquared > 1e-10F ? L::all(1) : Float{});
                       });
  }
};

template <int D>
struct SumVotes {
  VotingPass pass;
  float* sums;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    const LaneRows<L> rows{first, pass.receiverCount};
    std::array<Float, triangleSize(D)> sum{};
    pass.collect<L, D>(rows, [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, Float voteMask) {
      addVote<D>(pass.tensors + i * tensorSize(D), pass.matrices + i * triangleSize(D), offset, lengthSquared, voteMask,
                 sum);
    });
    forEachEntry<D>([&](int entry, int, int) { rows.store(sums, triangleSize(D), entry, sum[entry]); });
  }
};

// One receiver's row of PlaneFits::sums: the total weight, the weighted squared residuals, and the right-hand side of
// the normal equations.
struct PullView {
  const float* values;
  int dimensions;

  static RS_SHARED constexpr int size(int dimensions) { return dimensions + 2; }

  [[nodiscard]] RS_SHARED float weight() const { return values[0]; }
  [[nodiscard]] RS_SHARED float squaredDistances() const { return values[1]; }
  [[nodiscard]] RS_SHARED const float* pull() const { return values + 2; }
};

template <int D>
struct SumPulls {
  VotingPass pass;
  const float* ownMatrices;  // per receiver, or null
  float* hessians;
  float* pulls;

  // `matrix` is a lower triangle.
  template <class Float, class Matrix>
  static RS_SHARED std::array<Float, D> product(const Matrix& matrix, const std::array<Float, D>& vector) {
    std::array<Float, D> result{};
    forEachEntry<D>([&](int entry, int row, int column) {
      result[row] += matrix[entry] * vector[column];
      if (row != column) result[column] += matrix[entry] * vector[row];
    });
    return result;
  }

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    const LaneRows<L> rows{first, pass.receiverCount};
    std::array<Float, triangleSize(D)> own{};
    forEachEntry<D>([&](int entry, int row, int column) {
      own[entry] =
          ownMatrices == nullptr ? L::all(row == column ? 1 : 0) : rows.load(ownMatrices, triangleSize(D), entry);
    });
    std::array<Float, triangleSize(D)> hessian{};
    std::array<Float, PullView::size(D)> sums{};
    pass.collect<L, D>(rows, [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, Float voteMask) {
      const float largestEigenvalue = TensorView{pass.tensors + i * tensorSize(D), D}.eigenvalue(0);
      if (largestEigenvalue == 0) return;
      const float* matrix = pass.matrices + i * triangleSize(D);
      std::array<Float, D> correctedOffset = product(own, offset);
      RS_UNROLL
      for (int k = 0; k < D; ++k) correctedOffset[k] = 0.5F * (correctedOffset[k] + offset[k]);
      const std::array<Float, D> normalOffset = product(matrix, correctedOffset);
      Float distanceSquared{};
      RS_UNROLL
      for (int k = 0; k < D; ++k) distanceSquared += normalOffset[k] * correctedOffset[k];
      const Float weight = voteMask * decay(lengthSquared + distanceSquared * (2 / largestEigenvalue));
      forEachEntry<D>([&](int entry, int, int) { hessian[entry] += weight * matrix[entry]; });
      sums[0] += weight * largestEigenvalue;
      sums[1] += weight * distanceSquared;
      RS_UNROLL
      for (int k = 0; k < D; ++k) sums[2 + k] -= weight * normalOffset[k];
    });

    forEachEntry<D>([&](int entry, int, int) { rows.store(hessians, triangleSize(D), entry, hessian[entry]); });
    for (int k = 0; k < PullView::size(D); ++k) rows.store(pulls, PullView::size(D), k, sums[k]);
  }
};

}  // namespace resurface::kernels
