// The kernels of hole filling: they list the boundary edges, and test each cap, the fan that would close a hole,
// against the lines of sight.
#pragma once

#include "densify/surface/cleanup_math.h"

namespace resurface::kernels {

struct OpenEdge {
  uint32_t from, to;
  Vertex start;
  Vec3f faceNormal;
};

struct FlagOpenEdges {
  CornersAtVertices at;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t corner) const {
    flags[corner] = at.across(at.vertexAfter(corner, 0), corner, 1) == corner ? 1 : 0;
  }
};

struct DescribeOpenEdges {
  const Vertex* vertices;
  const Face* faces;
  const uint32_t* corners;
  OpenEdge* edges;

  RS_SHARED void operator()(uint32_t i) const {
    const auto vertexAfter = [&](uint32_t steps) { return faces[corners[i] / 3][(corners[i] + steps) % 3]; };
    const Vertex start = vertices[vertexAfter(0)];
    edges[i] = {
        vertexAfter(0), vertexAfter(1), start,
        cross(vertices[vertexAfter(1)].position - start.position, vertices[vertexAfter(2)].position - start.position)};
  }
};

struct Cap {
  Vertex middle;
  float radius;
};

struct JudgeCaps {
  const Cap* caps;
  const SightView* views;
  int viewCount;
  uint8_t* wanted;

  RS_SHARED void operator()(uint32_t i) const {
    const Vec3f middle = caps[i].middle.position;
    int through = 0;
    for (int view = 0; view < viewCount; ++view) {
      const Vec3f local = views[view].camera.toCamera(middle);
      const auto seen = views[view].camera.nearestPixel<gpu::OneLane>(local);
      through += seen.inside && views[view].depths[seen.index] > local.z + 2 * caps[i].radius ? 1 : 0;
    }
    const MaskCount count = countMasks(views, viewCount, middle);
    // One line of sight through a cap may be a stray depth; two are believed.
    wanted[i] = through < 2 && 2 * count.masked <= count.framed ? 1 : 0;
  }
};

}  // namespace resurface::kernels
