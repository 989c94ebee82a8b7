// Brute-force descriptor matching. Distances are exact, in integer arithmetic, so every device finds the same.
#pragma once

#include <array>
#include <span>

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

// The two nearest among two sets of candidates. The lower index wins a tie.
RS_SHARED NearestTwo nearestOfBoth(const NearestTwo& a, const NearestTwo& b) {
  const bool isFirst = a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
  return {isFirst ? a.index : b.index, lesser(a.distance, b.distance),
          lesser(greater(a.distance, b.distance), lesser(a.runnerUpDistance, b.runnerUpDistance))};
}

// Features of one photo that look for their nearest among some of another's.
struct DescriptorSearch {
  DescriptorSet queries;
  int firstQuery, endQuery;
  DescriptorSet candidates;
  int firstCandidate, endCandidate;
  Mat3f fundamental;
  float halfWidth;  // of the band about each query's epipolar line; 0 for no band
};

// The band about the epipolar line of one query per lane.
template <class L>
struct QueryBand {
  using Float = typename L::Float;

  Vec3<Float> line;
  Float limit;

  static RS_SHARED QueryBand of(const DescriptorSearch& search, typename L::Int query) {
    const Vec2f* positions = search.queries.positions;
    Vec3<Float> point =
        homogeneous(Vec2<Float>{L::gatherFloat(positions, query * 2), L::gatherFloat(positions, query * 2 + 1)});
    if (search.queries.forwards != nullptr) point.z = L::gatherFloat(search.queries.forwards, query);
    const Vec3<Float> line = search.fundamental * point;
    // Among bearings the line is a plane through the camera's centre.
    const Float third = search.candidates.forwards != nullptr ? line.z * line.z : Float{};
    return {line, L::sqrt(line.x * line.x + line.y * line.y + third) * search.halfWidth};
  }

  [[nodiscard]] RS_SHARED typename L::Mask holds(const DescriptorSet& candidates, int candidate) const {
    const Vec2f position = candidates.positions[candidate];
    const Float offset = candidates.forwards != nullptr ? line.z * candidates.forwards[candidate] : line.z;
    return magnitude(line.x * position.x + line.y * position.y + offset) < limit;
  }
};

// Runs the searches on the GPU's tensor cores, and writes their results one after another, in query order.
void findNearestOnGpu(std::span<const DescriptorSearch> searches, uint32_t dimensions, NearestTwo* nearest);

// The search on a CPU, for the listed queries. A lane is a query. Candidates are visited in order, so the first wins a
// tie. `Words` is the descriptor's length in 32-bit words.
template <int Words, bool HasVnni>
struct FindNearest {
  DescriptorSearch search;
  const uint32_t* queryIndices;
  int queryCount;
  NearestTwo* nearest;

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Int = typename L::Int;
    const DescriptorSet& queries = search.queries;
    const DescriptorSet& candidates = search.candidates;
    const Int slot = L::laneIndex() + first;
    const Int query = L::gatherInt(queryIndices, lesser(slot, Int{} + (queryCount - 1)));

    // The dot product instructions need one unsigned operand, so kDescriptorBound is added to each byte of the query.
    std::array<Int, Words> unsignedQuery;
    RS_UNROLL
    for (int word = 0; word < Words; ++word) {
      const auto bytes = bitCast<typename L::Bits>(L::gatherInt(queries.descriptors, query * Words + word));
      unsignedQuery[word] = bitCast<Int>((bytes ^ 0x80808080U) - (128U - kDescriptorBound) * 0x01010101U);
    }
    const auto band = QueryBand<L>::of(search, query);

    Int best = Int{} + kNoCandidateDistance;
    Int runnerUp = best;
    Int bestIndex = Int{} - 1;
    for (int candidate = search.firstCandidate; candidate < search.endCandidate; ++candidate) {
      typename L::Mask isInBand = slot >= 0;
      if (search.halfWidth > 0) {
        isInBand = band.holds(candidates, candidate);
        if (!L::any(isInBand)) continue;
      }
      const int32_t* words =
          static_cast<const int32_t*>(candidates.descriptors) + static_cast<size_t>(candidate) * Words;
      Int product{};
      RS_UNROLL
      for (int word = 0; word < Words; ++word) {
        if constexpr (HasVnni && L::kCount == 16) {
          // Some processors with AVX-512 lack this instruction, so the compiler is not told of it.
          asm("vpdpbusd %2%{1to16%}, %1, %0" : "+v"(product) : "v"(unsignedQuery[word]), "m"(words[word]));
        } else {
          product = L::dotBytes(unsignedQuery[word], words[word], product);
        }
      }
      const Vec2<int32_t> sums = candidates.sums[candidate];
      // |c|^2 - 2 q.c, with the query's offset taken out again. |q|^2 does not change the order, and is added last.
      const Int distance =
          isInBand ? sums.x + 2 * kDescriptorBound * sums.y - (product + product) : Int{} + kNoCandidateDistance;
      runnerUp = lesser(runnerUp, greater(best, distance));
      bestIndex = distance < best ? Int{} + candidate : bestIndex;
      best = lesser(best, distance);
    }
    const Int querySquaredNorm = L::gatherInt(queries.sums, query * 2);
    L::scatter(nearest, slot * 3, bestIndex, slot < queryCount);
    L::scatter(nearest, slot * 3 + 1, best + querySquaredNorm, slot < queryCount);
    L::scatter(nearest, slot * 3 + 2, runnerUp + querySquaredNorm, slot < queryCount);
  }
};

}  // namespace resurface::kernels
