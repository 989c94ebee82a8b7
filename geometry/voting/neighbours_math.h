// Building and traversing the bounding volume hierarchy (BVH) of neighbours.h, on either device.
#pragma once

#include <array>

#include "geometry/voting/sites.h"
#include "gpu/launch/lanes.h"

namespace resurface::kernels {

// An implicit BVH over points in Morton order: a box of level 0 bounds 8 points, and any other box bounds 8 boxes.
struct BoxTreeView {
  static constexpr uint32_t kBranches = 8;
  static constexpr int kMaxLevels = 11;  // enough for 2^32 points

  const float* points;
  uint32_t stride;  // floats from one point to the next
  uint32_t pointCount;
  int dimensions;
  const float* boxes;  // the low corner, then the high one
  int topLevel;
  std::array<uint32_t, kMaxLevels + 1> levelStarts;

  [[nodiscard]] RS_SHARED const float* point(uint32_t i) const { return points + static_cast<size_t>(i) * stride; }
  [[nodiscard]] RS_SHARED uint32_t boxCount(int level) const { return levelStarts[level + 1] - levelStarts[level]; }
  [[nodiscard]] RS_SHARED const float* box(int level, uint32_t i) const {
    return boxes + static_cast<size_t>(levelStarts[level] + i) * 2 * dimensions;
  }

  // Stackless traversal: calls visit(i), in ascending order, for the points under every box that isNear(box) accepts.
  // That order is the same for every query, so sums over neighbours do not depend on how queries share SIMD lanes.
  template <class IsNear, class Visit>
  RS_SHARED void search(const IsNear& isNear, const Visit& visit) const {
    int level = topLevel;
    uint32_t node = 0;
    const auto advance = [&] {
      for (++node; level <= topLevel && (node % kBranches == 0 || node == boxCount(level)); ++level) {
        node = (node + kBranches - 1) / kBranches;
      }
    };
    while (true) {
      // The descent is a loop of its own, so that the threads of a warp reconverge before they visit points.
      while (level <= topLevel) {
        if (!isNear(box(level, node))) {
          advance();
          continue;
        }
        if (level == 0) break;
        --level;
        node *= kBranches;
      }
      if (level > topLevel) return;
      const uint32_t end = lesser(pointCount, (node + 1) * kBranches);
      RS_NO_UNROLL
      for (uint32_t i = node * kBranches; i < end; ++i) visit(i);
      advance();
    }
  }

  // Calls visit(i, squared distance) for the points within `limitSquared`, which `visit` may lower as it goes.
  template <class Visit>
  RS_SHARED void forEachWithin(const float* centre, const float& limitSquared, const Visit& visit) const {
    const auto distanceSquared = [&](const float* low, const float* high) {
      float sum = 0;
      for (int k = 0; k < dimensions; ++k) sum += square(centre[k] - clampTo(centre[k], low[k], high[k]));
      return sum;
    };
    search([&](const float* corners) { return distanceSquared(corners, corners + dimensions) < limitSquared; },
           [&](uint32_t i) {
             const float found = distanceSquared(point(i), point(i));
             if (found < limitSquared) visit(i, found);
           });
  }
};

// Up to L::kCount receivers that search together. Each measures lengths in its own sigma.
template <class L, int D>
struct Receivers {
  using Float = typename L::Float;
  using Vector = std::array<Float, D>;

  Vector position;
  Float inverseSigma;

  // Calls visit(i, offset from point i, its squared length, mask of the lanes near it) for the points within `reach`
  // sigmas of any lane. In the other lanes the offset is 0, so that a far point cannot overflow.
  template <class Visit>
  RS_SHARED void forEachVoter(const BoxTreeView& tree, float reach, const Visit& visit) const {
    const auto isNear = [&](const float* box) {
      Float sum{};
      RS_UNROLL
      for (int k = 0; k < D; ++k) {
        sum += square((position[k] - lesser(greater(position[k], L::all(box[k])), L::all(box[D + k]))) * inverseSigma);
      }
      return L::any(sum < reach * reach);
    };
    tree.search(isNear, [&](uint32_t i) {
      Vector offset;
      Float lengthSquared{};
      RS_UNROLL
      for (int k = 0; k < D; ++k) {
        offset[k] = (position[k] - tree.point(i)[k]) * inverseSigma;
        lengthSquared += square(offset[k]);
      }
      const typename L::Mask near = lengthSquared < reach * reach;
      if (!L::any(near)) return;
      RS_UNROLL
      for (int k = 0; k < D; ++k) offset[k] = near ? offset[k] : Float{};
      visit(i, offset, near ? lengthSquared : Float{}, near);
    });
  }
};

// The Morton key of a site's cell in a grid with 63 / D bits per axis. Sites beyond the grid go to its boundary.
struct KeySites {
  const float* coordinates;
  int dimensions;
  std::array<float, kMostDimensions> corner;
  float inverseSide;
  uint64_t* keys;

  RS_SHARED void operator()(uint32_t i) const {
    const int bits = lesser(63 / dimensions, 22);
    uint64_t key = 0;
    for (int k = 0; k < dimensions; ++k) {
      const float fraction = (coordinates[static_cast<size_t>(i) * dimensions + k] - corner[k]) * inverseSide;
      const auto cells = static_cast<float>(1 << bits);
      const auto cell = static_cast<uint64_t>(clampTo(fraction * cells, 0.0F, cells - 1));
      for (int bit = 0; bit < bits; ++bit) key |= (cell >> bit & 1U) << (bit * dimensions + k);
    }
    keys[i] = key;
  }
};

// Computes the boxes of one level, from the level below it.
struct BoundBranches {
  BoxTreeView tree;
  int level;
  float* boxes;

  RS_SHARED void operator()(uint32_t i) const {
    const int dimensions = tree.dimensions;
    const uint32_t first = i * BoxTreeView::kBranches;
    const uint32_t end =
        lesser(first + BoxTreeView::kBranches, level == 0 ? tree.pointCount : tree.boxCount(level - 1));
    float* box = boxes + static_cast<size_t>(tree.levelStarts[level] + i) * 2 * dimensions;
    for (int k = 0; k < dimensions; ++k) {
      float low = INFINITY;
      float high = -INFINITY;
      for (uint32_t child = first; child < end; ++child) {
        const float* corners = level == 0 ? tree.point(child) : tree.box(level - 1, child);
        low = lesser(low, corners[k]);
        high = greater(high, corners[level == 0 ? k : dimensions + k]);
      }
      box[k] = low;
      box[dimensions + k] = high;
    }
  }
};

// k-nearest-neighbour search, with each row kept sorted by insertion.
struct FindNeighbours {
  BoxTreeView tree;
  const uint32_t* members;
  int count;
  uint32_t* neighbours;
  float* distances;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t member = members == nullptr ? i : members[i];
    uint32_t* nearest = neighbours + static_cast<size_t>(i) * count;
    float* squaredDistances = distances + static_cast<size_t>(i) * count;
    for (int k = 0; k < count; ++k) {
      nearest[k] = member;
      squaredDistances[k] = INFINITY;
    }
    float limit = INFINITY;
    const auto insert = [&](uint32_t other, float squared) {
      int k = count - 1;
      for (; k > 0 && squaredDistances[k - 1] > squared; --k) {
        squaredDistances[k] = squaredDistances[k - 1];
        nearest[k] = nearest[k - 1];
      }
      squaredDistances[k] = squared;
      nearest[k] = other;
      limit = squaredDistances[count - 1];
    };
    // The member's neighbours in Morton order give a first limit, without which the search would see every point.
    const uint32_t span = lesser<uint32_t>(tree.pointCount, 2 * count + 1);
    const uint32_t first = lesser(member - lesser<uint32_t>(member, count), tree.pointCount - span);
    for (uint32_t other = first; other < first + span; ++other) {
      float squared = 0;
      for (int k = 0; k < tree.dimensions; ++k) squared += square(tree.point(member)[k] - tree.point(other)[k]);
      if (other != member && squared < limit) insert(other, squared);
    }
    tree.forEachWithin(tree.point(member), limit, [&](uint32_t other, float squared) {
      if (other - first >= span) insert(other, squared);
    });
    for (int k = 0; k < count; ++k) squaredDistances[k] = sqrtf(squaredDistances[k]);
  }
};

}  // namespace resurface::kernels
