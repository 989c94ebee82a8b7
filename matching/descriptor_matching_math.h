#pragma once

#include <array>

#include "features/keypoints/features.h"
#include "gpu/launch/lanes.h"

namespace resurface::kernels {

inline constexpr int32_t kFarAway = 1 << 28;

struct NearestTwo {
  int32_t index;  // -1 if nothing competed
  int32_t distance;
  int32_t runnerUpDistance;  // both squared
};

struct DescriptorSet {
  const void* descriptors;
  const Vec2<int32_t>* sums;
  const Vec2f* positions;
};

// Each lane is a query, and each row a slice of the candidates. They are walked in order, so of equally near ones
// the first wins.
template <int Words>
struct FindNearest {
  DescriptorSet queries;
  const uint32_t* queryIndices;
  int queryCount;
  DescriptorSet candidates;
  int firstCandidate;
  int endCandidate;
  int sliceLength;
  Mat3f toLine;
  float halfWidth;      // 0 for no band
  NearestTwo* nearest;  // queryCount per slice

  template <class L>
  RS_SHARED void run(int first, int slice) const {
    using Int = typename L::Int;
    using Float = typename L::Float;
    const Int slot = L::laneIndex() + first;
    const Int query = L::gatherInt(queryIndices, lesser(slot, Int{} + (queryCount - 1)));

    // The byte instructions want one side unsigned, so the query is lifted by the bound.
    std::array<Int, Words> lifted;
    RS_UNROLL
    for (int word = 0; word < Words; ++word) {
      const auto bytes = bitCast<typename L::Bits>(L::gatherInt(queries.descriptors, query * Words + word));
      lifted[word] = bitCast<Int>((bytes ^ 0x80808080U) - (128U - kDescriptorBound) * 0x01010101U);
    }
    const Vec3<Float> line = toLine * homogeneous(Vec2<Float>{L::gatherFloat(queries.positions, query * 2),
                                                              L::gatherFloat(queries.positions, query * 2 + 1)});
    const Float reach = L::sqrt(line.x * line.x + line.y * line.y) * halfWidth;

    Int best = Int{} + kFarAway;
    Int runnerUp = best;
    Int bestIndex = Int{} - 1;
    const int begin = firstCandidate + slice * sliceLength;
    const int end = lesser(begin + sliceLength, endCandidate);
    for (int candidate = begin; candidate < end; ++candidate) {
      typename L::Mask competes = slot >= 0;
      if (halfWidth > 0) {
        const Vec2f at = candidates.positions[candidate];
        competes = magnitude(line.x * at.x + line.y * at.y + line.z) < reach;
        if (!L::any(competes)) continue;
      }
      const int32_t* words =
          static_cast<const int32_t*>(candidates.descriptors) + static_cast<size_t>(candidate) * Words;
      Int product{};
      RS_UNROLL
      for (int word = 0; word < Words; ++word) product = L::dotBytes(lifted[word], words[word], product);
      const Vec2<int32_t> sums = candidates.sums[candidate];
      const Int distance = competes ? sums.x + 2 * kDescriptorBound * sums.y - (product + product) : Int{} + kFarAway;
      runnerUp = lesser(runnerUp, greater(best, distance));
      bestIndex = distance < best ? Int{} + candidate : bestIndex;
      best = lesser(best, distance);
    }
    NearestTwo* results = nearest + static_cast<size_t>(slice) * queryCount;
    const Int ownSquares = L::gatherInt(queries.sums, query * 2);
    L::scatter(results, slot * 3, bestIndex, slot < queryCount);
    L::scatter(results, slot * 3 + 1, best + ownSquares, slot < queryCount);
    L::scatter(results, slot * 3 + 2, runnerUp + ownSquares, slot < queryCount);
  }
};

// Into the first slice's results.
struct MergeSlices {
  NearestTwo* nearest;
  size_t queryCount;
  int sliceCount;

  RS_SHARED void operator()(uint32_t query) const {
    NearestTwo all = nearest[query];
    for (int slice = 1; slice < sliceCount; ++slice) {
      const NearestTwo part = nearest[slice * queryCount + query];
      all = {part.distance < all.distance ? part.index : all.index, lesser(part.distance, all.distance),
             lesser(greater(part.distance, all.distance), lesser(part.runnerUpDistance, all.runnerUpDistance))};
    }
    nearest[query] = all;
  }
};

}  // namespace resurface::kernels
