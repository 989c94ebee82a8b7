// Closest-point queries on a mesh, by a bounding volume hierarchy (BVH) over its faces.
#pragma once

#include <span>

#include "geometry/model/box.h"
#include "geometry/model/mesh.h"

namespace resurface {

struct PointOnFace {
  uint32_t face = 0;
  Vec3f weights{1, 0, 0};  // barycentric
};

struct FaceQuery {
  Vec3f point;
  // Faces turned away from `normal` count as `penalty` farther off, which keeps the two sides of a thin part apart.
  Vec3f normal{};
  float penalty = 0;
};

class FaceBvh {
 public:
  // The mesh must have a face, and must outlive this.
  explicit FaceBvh(const HostMesh& mesh);

  // `hint` is any face; a near one makes the search quick.
  [[nodiscard]] PointOnFace nearest(const FaceQuery& query, uint32_t hint = 0) const;

 private:
  struct Node {
    Box box;
    uint32_t first, count;  // in faces_
    uint32_t upper;         // 0 in a leaf; the lower half is the next node
  };
  struct Search;

  void build(uint32_t first, uint32_t count, std::span<const Vec3f> centres);
  void descend(uint32_t node, Search& search) const;

  const HostMesh& mesh_;
  std::vector<uint32_t> faces_;
  std::vector<Node> nodes_;
};

}  // namespace resurface
