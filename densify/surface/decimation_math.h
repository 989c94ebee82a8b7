// The kernels of decimation: half-edge collapses of an independent set of vertices, which can all be done at once.
#pragma once

#include "densify/surface/cleanup_math.h"

namespace resurface::kernels {

enum class VertexState : uint8_t { Free, Fixed, Removed };

// Fixes the boundaries and the border between measured and inferred surface. A vertex's tolerance follows its longest
// edge, as that follows the points' footprint and uncertainty.
struct PrepareCollapses {
  CornersAtVertices at;
  const Vertex* vertices;
  float flatness;
  VertexState* states;
  uint8_t* isInterior;
  float* tolerances;

  RS_SHARED void operator()(uint32_t vertex) const {
    float longest = 0;
    bool isMixed = false;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      const Vertex& other = vertices[at.vertexAfter(at.corners[i], 1)];
      longest = greater(longest, norm(other.position - vertices[vertex].position));
      isMixed |= other.colour.a != vertices[vertex].colour.a;
    }
    isInterior[vertex] = at.isInterior(vertex) ? 1 : 0;
    states[vertex] = isInterior[vertex] != 0 && !isMixed ? VertexState::Free : VertexState::Fixed;
    tolerances[vertex] = flatness * longest;
  }
};

RS_SHARED bool areJoined(const CornersAtVertices& at, uint32_t vertex, uint32_t other) {
  for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
    if (at.vertexAfter(at.corners[i], 1) == other) return true;
  }
  return false;
}

// A free vertex that draws a lower number than its free neighbours chooses the one to move onto. A vertex that stays is
// its own target.
struct ChooseCollapses {
  static constexpr uint32_t kMaxValence = 12;
  static constexpr float kMinShape = 0.12F;  // a face's height over its longest side

  CornersAtVertices at;
  const Vertex* vertices;
  const VertexState* states;
  const uint8_t* isInterior;
  const float* tolerances;
  uint32_t salt;
  uint32_t* targets;
  uint8_t* isStuck;

  RS_SHARED void operator()(uint32_t vertex) const {
    targets[vertex] = vertex;
    isStuck[vertex] = 0;
    if (states[vertex] != VertexState::Free) return;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      const uint32_t other = at.vertexAfter(at.corners[i], 1);
      if (states[other] == VertexState::Free && mixBits(other ^ salt) < mixBits(vertex ^ salt)) return;
    }
    uint32_t best = UINT32_MAX;
    float bestError = tolerances[vertex];
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      // An edge between two boundary vertices might be made by the next tile too.
      const uint32_t other = at.vertexAfter(at.corners[i], 1);
      const float error = isInterior[other] != 0 ? errorOf(vertex, other) : INFINITY;
      if (!(error < bestError || (error == bestError && other < best)) || !keepsTopology(vertex, other)) continue;
      best = other;
      bestError = error;
    }
    isStuck[vertex] = best == UINT32_MAX ? 1 : 0;
    if (best != UINT32_MAX) targets[vertex] = best;
  }

  // How far the vertex lies from the planes of the faces that replace its own. Infinite if one is a sliver, or tips.
  [[nodiscard]] RS_SHARED float errorOf(uint32_t vertex, uint32_t target) const {
    // In these units the squares of areas neither overflow nor underflow.
    const auto offsetOf = [&](uint32_t other) {
      return (vertices[other].position - vertices[target].position) / tolerances[vertex];
    };
    const Vec3f own = offsetOf(vertex);
    float worst = 0;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      const uint32_t from = at.vertexAfter(at.corners[i], 1);
      const uint32_t to = at.vertexAfter(at.corners[i], 2);
      if (from == target || to == target) continue;
      const Vec3f a = offsetOf(from);
      const Vec3f b = offsetOf(to);
      const Vec3f normal = cross(a, b);
      const Vec3f before = cross(a - own, b - own);
      const float doubleArea = norm(normal);
      const float longestSquared = greater(greater(dot(a, a), dot(b, b)), dot(a - b, a - b));
      if (!(doubleArea > kMinShape * longestSquared && dot(normal, before) > 0.7F * doubleArea * norm(before)))
        return INFINITY;
      worst = greater(worst, magnitude(dot(normal, own)) / doubleArea);
    }
    return worst * tolerances[vertex];
  }

  // The link condition: the two share no neighbour but those of their two faces. A tetrahedron passes it, and so has
  // a rule of its own.
  [[nodiscard]] RS_SHARED bool keepsTopology(uint32_t vertex, uint32_t target) const {
    const uint32_t valence = at.firsts[vertex + 1] - at.firsts[vertex] + at.firsts[target + 1] - at.firsts[target] - 4;
    int shared = 0;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i)
      shared += areJoined(at, target, at.vertexAfter(at.corners[i], 1)) ? 1 : 0;
    return shared == 2 && valence >= 3 && valence <= kMaxValence;
  }
};

// Two collapses that share no face can still spoil one another on a thin part, where both make the same edge or fold
// a tetrahedron flat. So a vertex waits if an earlier one moves that has its target and another of its neighbours too,
// unless those two are joined by an edge that both fans border on.
struct ConfirmCollapses {
  CornersAtVertices at;
  const uint32_t* chosen;
  const uint8_t* isStuck;
  uint32_t* targets;
  VertexState* states;

  RS_SHARED void operator()(uint32_t vertex) const {
    targets[vertex] = vertex;
    if (isStuck[vertex] != 0) states[vertex] = VertexState::Fixed;
    const uint32_t target = chosen[vertex];
    if (target == vertex) return;
    for (uint32_t i = at.firsts[target]; i < at.firsts[target + 1]; ++i) {
      const uint32_t rival = at.vertexAfter(at.corners[i], 1);
      if (rival < vertex && chosen[rival] != rival && clashes(vertex, target, rival)) return;
    }
    targets[vertex] = target;
    states[vertex] = VertexState::Removed;
  }

  [[nodiscard]] RS_SHARED bool clashes(uint32_t vertex, uint32_t target, uint32_t rival) const {
    int shared = 0;
    for (uint32_t i = at.firsts[vertex]; i < at.firsts[vertex + 1]; ++i) {
      const uint32_t other = at.vertexAfter(at.corners[i], 1);
      if (other == target || !areJoined(at, rival, other)) continue;
      if (++shared > 1 || !areJoined(at, target, other)) return true;
    }
    return false;
  }
};

// Also flags the faces that still have three corners.
struct RenumberCorners {
  const uint32_t* numbers;
  Face* faces;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const {
    const Face face{numbers[faces[i][0]], numbers[faces[i][1]], numbers[faces[i][2]]};
    faces[i] = face;
    flags[i] = face[0] != face[1] && face[1] != face[2] && face[2] != face[0] ? 1 : 0;
  }
};

struct FlagRemainingVertices {
  const VertexState* states;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t vertex) const { flags[vertex] = states[vertex] != VertexState::Removed ? 1 : 0; }
};

}  // namespace resurface::kernels
