// Two-step mesh denoising: a bilateral filter on the normals, then vertices fitted to those normals.
#pragma once

#include "densify/surface/cleanup_math.h"
#include "densify/surface/contour_math.h"

namespace resurface::kernels {

// The two other vertices of a face at a vertex, counter-clockwise.
struct FanEdge {
  uint32_t from, to;
};

struct Fans {
  const uint32_t* firsts;     // per vertex, and one more
  const FanEdge* edges;       // in the order of their faces, so that sums have a fixed order
  const FanEdge* boundaries;  // per vertex: its two neighbours along the boundary, or itself twice

  [[nodiscard]] RS_SHARED bool isOnBoundary(uint32_t vertex) const { return boundaries[vertex].from != vertex; }

  [[nodiscard]] RS_SHARED Vec3f smoothedAlongBoundary(const Vec3f* positions, uint32_t vertex) const {
    return positions[vertex] * 0.5F + (positions[boundaries[vertex].from] + positions[boundaries[vertex].to]) * 0.25F;
  }
};

struct ListNeighbours {
  CornersAtVertices at;
  const Vertex* vertices;
  FanEdge* edges;
  FanEdge* boundaries;
  Vec3f* positions;
  uint32_t* isUnsupported;

  RS_SHARED void operator()(uint32_t vertex) const {
    const uint32_t first = at.firsts[vertex];
    const uint32_t end = at.firsts[vertex + 1];
    for (uint32_t i = first; i < end; ++i) {
      uint32_t rank = first;
      for (uint32_t j = first; j < end; ++j) rank += at.corners[j] < at.corners[i] ? 1 : 0;
      edges[rank] = {at.vertexAfter(at.corners[i], 1), at.vertexAfter(at.corners[i], 2)};
    }
    FanEdge boundary{vertex, vertex};
    for (uint32_t i = first; i < end; ++i) {
      bool followsOne = false;
      bool precedesOne = false;
      for (uint32_t j = first; j < end; ++j) {
        followsOne |= edges[j].to == edges[i].from;
        precedesOne |= edges[j].from == edges[i].to;
      }
      boundary = {followsOne ? boundary.from : edges[i].from, precedesOne ? boundary.to : edges[i].to};
    }
    boundaries[vertex] = boundary;
    positions[vertex] = vertices[vertex].position;
    isUnsupported[vertex] = vertices[vertex].colour.a <= kOverruled ? 1 : 0;
  }
};

// Laplacian smoothing of the vertices that no point supports.
struct RelaxUnsupported {
  Fans fans;
  const uint32_t* unsupported;
  const Vec3f* positions;
  Vec3f* relaxed;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t vertex = unsupported[i];
    if (fans.isOnBoundary(vertex)) {
      relaxed[vertex] = fans.smoothedAlongBoundary(positions, vertex);
      return;
    }
    Vec3f sum{};
    for (uint32_t n = fans.firsts[vertex]; n < fans.firsts[vertex + 1]; ++n)
      sum += positions[fans.edges[n].from] - positions[vertex];
    relaxed[vertex] = positions[vertex] + sum / static_cast<float>(fans.firsts[vertex + 1] - fans.firsts[vertex] + 1);
  }
};

struct FindVertexNormals {
  Fans fans;
  const Vec3f* positions;
  Vec3f* normals;

  RS_SHARED void operator()(uint32_t vertex) const {
    Vec3f sum{};
    for (uint32_t n = fans.firsts[vertex]; n < fans.firsts[vertex + 1]; ++n)
      sum += cross(positions[fans.edges[n].from] - positions[vertex], positions[fans.edges[n].to] - positions[vertex]);
    // Scaled first, or the square of a tiny area could underflow.
    normals[vertex] = normalized(sum / (magnitude(sum.x) + magnitude(sum.y) + magnitude(sum.z) + 1e-37F));
  }
};

// The bilateral filter's range weight: near 1 on one smooth surface, and near 0 across a crease.
RS_SHARED float rangeWeight(const Vec3f& normal, const Vec3f& other) {
  constexpr float kPerCosine = 8;  // a quarter is left at 29 degrees; more keeps noise, and less rounds creases
  return 1 / square(1 + (1 - dot(normal, other)) * kPerCosine);
}

struct FilterNormals {
  Fans fans;
  const Vec3f* normals;
  Vec3f* filtered;

  RS_SHARED void operator()(uint32_t vertex) const {
    Vec3f sum = normals[vertex];
    for (uint32_t n = fans.firsts[vertex]; n < fans.firsts[vertex + 1]; ++n) {
      const Vec3f& other = normals[fans.edges[n].from];
      sum += other * rangeWeight(normals[vertex], other);
    }
    filtered[vertex] = normalized(sum);
  }
};

// Along its normal a vertex moves to where it shares a circle with each neighbour, so curved parts do not shrink; on a
// crease it moves onto the neighbours' planes instead. In its tangent plane it moves to the middle of the neighbours
// with like normals, which removes the slivers of marching cubes.
struct FitVertices {
  Fans fans;
  const Vec3f* normals;
  const Vec3f* positions;
  Vec3f* fitted;

  RS_SHARED void operator()(uint32_t vertex) const {
    if (fans.isOnBoundary(vertex)) {
      fitted[vertex] = fans.smoothedAlongBoundary(positions, vertex);
      return;
    }
    const Vec3f normal = normals[vertex];
    Vec3f offsets{};
    float heights = 0;
    float total = 1;
    float minimum = 1;
    for (uint32_t n = fans.firsts[vertex]; n < fans.firsts[vertex + 1]; ++n) {
      const uint32_t other = fans.edges[n].from;
      const Vec3f offset = positions[other] - positions[vertex];
      const float weight = rangeWeight(normal, normals[other]);
      offsets += offset * weight;
      heights += weight * dot(normals[other] + (normal - normals[other]) * (0.5F * weight), offset);
      total += weight;
      minimum = lesser(minimum, weight);
    }
    const Vec3f tangential = (offsets - normal * dot(normal, offsets)) * (0.5F * minimum);
    fitted[vertex] = positions[vertex] + (tangential + normal * heights) / total;
  }
};

struct CopyPositions {
  const Vec3f* positions;
  Vertex* vertices;

  RS_SHARED void operator()(uint32_t vertex) const {
    vertices[vertex].position = positions[vertex];
    uint8_t& alpha = vertices[vertex].colour.a;
    alpha = alpha == 0 || alpha == kOnInferredPoints ? 0 : 255;
  }
};

}  // namespace resurface::kernels
