#pragma once

#include "geometry/voting/decomposition_math.h"
#include "geometry/voting/neighbours_math.h"
#include "geometry/voting/vote_field_math.h"

namespace resurface::kernels {

// Who votes, and where the votes are collected.
struct Ballot {
  BoxTreeView voters;
  const float* tensors;
  const float* matrices;
  const float* receivers;
  int receiverCount;
  float sigma;
  const float* sigmaFactors;  // per receiver, or null

  // hear(voter, offset, its squared length, 1 in the lanes that the vote reaches and else 0).
  // A voter at the receiver's own place has no direction to it, and stays silent.
  template <class L, int D, class Hear>
  RS_SHARED void collect(const LaneRows<L>& rows, const Hear& hear) const {
    using Float = typename L::Float;
    Receivers<L, D> lanes;
    RS_UNROLL
    for (int k = 0; k < D; ++k) lanes.position[k] = rows.load(receivers, D, k);
    lanes.perSigma = 1.0F / (sigmaFactors == nullptr ? L::all(sigma) : sigma * rows.load(sigmaFactors, 1, 0));
    lanes.forEachVoter(voters, kVoteReach,
                       [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, typename L::Mask) {
                         hear(i, offset, lengthSquared, lengthSquared > 1e-10F ? L::all(1) : Float{});
                       });
  }
};

template <int D>
struct SumVotes {
  Ballot ballot;
  float* sums;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    const LaneRows<L> rows{first, ballot.receiverCount};
    std::array<Float, triangleSize(D)> sum{};
    ballot.collect<L, D>(rows, [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, Float audible) {
      addVote<D>(ballot.tensors + i * tensorSize(D), ballot.matrices + i * triangleSize(D), offset, lengthSquared,
                 audible, sum);
    });
    forEachEntry<D>([&](int entry, int, int) { rows.store(sums, triangleSize(D), entry, sum[entry]); });
  }
};

// A row of the pulls of votes.h.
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
  Ballot ballot;
  const float* ownMatrices;  // per receiver, or null
  float* stiffnesses;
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
    const LaneRows<L> rows{first, ballot.receiverCount};
    std::array<Float, triangleSize(D)> own{};
    forEachEntry<D>([&](int entry, int row, int column) {
      own[entry] =
          ownMatrices == nullptr ? L::all(row == column ? 1 : 0) : rows.load(ownMatrices, triangleSize(D), entry);
    });
    std::array<Float, triangleSize(D)> stiffness{};
    std::array<Float, PullView::size(D)> sums{};
    ballot.collect<L, D>(rows, [&](size_t i, const std::array<Float, D>& offset, Float lengthSquared, Float audible) {
      const float size = TensorView{ballot.tensors + i * tensorSize(D), D}.eigenvalue(0);
      if (size == 0) return;
      const float* matrix = ballot.matrices + i * triangleSize(D);
      std::array<Float, D> bent = product(own, offset);
      RS_UNROLL
      for (int k = 0; k < D; ++k) bent[k] = 0.5F * (bent[k] + offset[k]);
      const std::array<Float, D> across = product(matrix, bent);
      Float distanceSquared{};
      RS_UNROLL
      for (int k = 0; k < D; ++k) distanceSquared += across[k] * bent[k];
      const Float weight = audible * decay(lengthSquared + distanceSquared * (2 / size));
      forEachEntry<D>([&](int entry, int, int) { stiffness[entry] += weight * matrix[entry]; });
      sums[0] += weight * size;
      sums[1] += weight * distanceSquared;
      RS_UNROLL
      for (int k = 0; k < D; ++k) sums[2 + k] -= weight * across[k];
    });

    forEachEntry<D>([&](int entry, int, int) { rows.store(stiffnesses, triangleSize(D), entry, stiffness[entry]); });
    for (int k = 0; k < PullView::size(D); ++k) rows.store(pulls, PullView::size(D), k, sums[k]);
  }
};

}  // namespace resurface::kernels
