// The detailed surface that a coarser mesh takes its colours and normals from.
#pragma once

#include "densify/texture/nearest_face.h"

namespace resurface {

template <class T>
std::array<T, 3> atCorners(const std::vector<T>& values, const Face& face) {
  return {values[face[0]], values[face[1]], values[face[2]]};
}

class FineSurface {
 public:
  // `shape` gives the normals. `paint` is the same surface, perhaps with fewer faces, and gives the colours: those of
  // its vertices, if it has no atlases. Both must have faces.
  FineSurface(HostMesh shape, TexturedMesh paint);
  FineSurface(const FineSurface&) = delete;
  FineSurface& operator=(const FineSurface&) = delete;

  // The parts of `paint` as one mesh, with each vertex once.
  [[nodiscard]] HostMesh weldedMesh() const;

  // How many texels of `paint` lie along a unit of length there.
  [[nodiscard]] float densityAt(const FaceQuery& query) const;

  // For a run of queries near each other, on one thread.
  class Sampler {
   public:
    explicit Sampler(const FineSurface& surface) : surface_(surface) {}

    // The mean over a square of `width` texels of `paint`.
    Vec3f colourAt(const FaceQuery& query, float width);
    Vec3f normalAt(const FaceQuery& query);

   private:
    const FineSurface& surface_;
    PointOnFace onPaint_, onShape_;  // the last answers
  };

 private:
  struct Paint {
    explicit Paint(TexturedMesh parts);

    HostMesh mesh;
    std::vector<Vec2f> texels;    // per vertex, in its atlas
    std::vector<uint32_t> pages;  // per face
    std::vector<Image<Rgb>> atlases;
  };

  HostMesh shape_;
  std::vector<Vec3f> normals_;
  Paint paint_;
  FaceBvh shapeTree_, paintTree_;
};

}  // namespace resurface
