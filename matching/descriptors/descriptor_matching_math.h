// The kernels of brute-force descriptor matching. Distances are exact, in integer arithmetic.
#pragma once

#include <array>

#include "features/keypoints/features.h"
#include "gpu/launch/lanes.h"

namespace resurface::kernels {

// Above any squared distance between descriptors, and low enough that adding a squared norm cannot overflow.
inline constexpr int32_t kNoCandidateDistance = 1 << 28;

struct NearestTwo {
  int32_t index;             // -1 if there was no candidate
  int32_t distance;          // squared
  int32_t runnerUpDistance;  // squared
};

struct DescriptorSet {
  const void* descriptors;
  const Vec2<int32_t>* sums;
  const Vec2f* positions;
  const float* forwards;  // the positions' z; null where it is 1
};

// Finds each query's two nearest candidates. A lane is a query, and a row is a slice of the candidates. Candidates are
// visited in order, so the first wins a tie. `Words` is the descriptor's length in 32-bit words.
template <int Words>
struct FindNearest {
  DescriptorSet queries;
  const uint32_t* queryIndices;
  int queryCount;
  DescriptorSet candidates;
  int firstCandidate;
  int endCandidate;
  int sliceLength;
  Mat3f fundamental;
  float halfWidth;      // 0 for no band
  NearestTwo* nearest;  // queryCount per slice

  template <class L>
  RS_SHARED void run(int first, int slice) const {
    using Int = typename L::Int;
    using Float = typename L::Float;
    const Int slot = L::laneIndex() + first;
    const Int query = L::gatherInt(queryIndices, lesser(slot, Int{} + (queryCount - 1)));

    // The dot product instructions need one unsigned operand, so kDescriptorBound is added to each byte of the query.
    std::array<Int, Words> unsignedQuery;
    RS_UNROLL
    for (int word = 0; word < Words; ++word) {
      const auto bytes = bitCast<typename L::Bits>(L::gatherInt(queries.descriptors, query * Words + word));
      unsignedQuery[word] = bitCast<Int>((bytes ^ 0x80808080U) - (128U - kDescriptorBound) * 0x01010101U);
    }
    Vec3<Float> point = homogeneous(
        Vec2<Float>{L::gatherFloat(queries.positions, query * 2), L::gatherFloat(queries.positions, query * 2 + 1)});
    if (queries.forwards != nullptr) point.z = L::gatherFloat(queries.forwards, query);
    const Vec3<Float> line = fundamental * point;
    // Among bearings the line is a plane through the camera's centre.
    const bool isPlane = candidates.forwards != nullptr;
    const Float bandLimit =
        L::sqrt(line.x * line.x + line.y * line.y + (isPlane ? line.z * line.z : Float{})) * halfWidth;

    Int best = Int{} + kNoCandidateDistance;
    Int runnerUp = best;
    Int bestIndex = Int{} - 1;
    const int begin = firstCandidate + slice * sliceLength;
    const int end = lesser(begin + sliceLength, endCandidate);
    for (int candidate = begin; candidate < end; ++candidate) {
      typename L::Mask isInBand = slot >= 0;
      if (halfWidth > 0) {
        const Vec2f position = candidates.positions[candidate];
        const Float offset = isPlane ? line.z * candidates.forwards[candidate] : line.z;
        isInBand = magnitude(line.x * position.x + line.y * position.y + offset) < bandLimit;
        if (!L::any(isInBand)) continue;
      }
      const int32_t* words =
          static_cast<const int32_t*>(candidates.descriptors) + static_cast<size_t>(candidate) * Words;
      Int product{};
      RS_UNROLL
      for (int word = 0; word < Words; ++word) product = L::dotBytes(unsignedQuery[word], words[word], product);
      const Vec2<int32_t> sums = candidates.sums[candidate];
      // |c|^2 - 2 q.c, with the query's offset taken out again. |q|^2 does not change the order, and is added last.
      const Int distance =
          isInBand ? sums.x + 2 * kDescriptorBound * sums.y - (product + product) : Int{} + kNoCandidateDistance;
      runnerUp = lesser(runnerUp, greater(best, distance));
      bestIndex = distance < best ? Int{} + candidate : bestIndex;
      best = lesser(best, distance);
    }
    NearestTwo* results = nearest + static_cast<size_t>(slice) * queryCount;
    const Int querySquaredNorm = L::gatherInt(queries.sums, query * 2);
    L::scatter(results, slot * 3, bestIndex, slot < queryCount);
    L::scatter(results, slot * 3 + 1, best + querySquaredNorm, slot < queryCount);
    L::scatter(results, slot * 3 + 2, runnerUp + querySquaredNorm, slot < queryCount);
  }
};

// Merges the two nearest of every slice into the first slice's results.
struct MergeSlices {
  NearestTwo* nearest;
  size_t queryCount;
  int sliceCount;

  RS_SHARED void operator()(uint32_t query) const {
    NearestTwo merged = nearest[query];
    for (int slice = 1; slice < sliceCount; ++slice) {
      const NearestTwo part = nearest[slice * queryCount + query];
      merged = {
          part.distance < merged.distance ? part.index : merged.index, lesser(part.distance, merged.distance),
          lesser(greater(part.distance, merged.distance), lesser(part.runnerUpDistance, merged.runnerUpDistance))};
    }
    nearest[query] = merged;
  }
};

}  // namespace resurface::kernels
