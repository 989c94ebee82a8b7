#include "densify/texture/nearest_face.h"

#include <algorithm>
#include <numeric>

#include "densify/texture/normals.h"
#include "densify/texture/raster.h"

namespace resurface {
namespace {

constexpr uint32_t kFacesPerLeaf = 4;

float squaredLength(const Vec3f& v) { return dot(v, v); }

// Returns the barycentric weights of the triangle's point that is nearest to the origin.
Vec3f weightsNearestOrigin(const std::array<Vec3f, 3>& corners, const Vec3f& unitNormal) {
  const auto& [a, b, c] = corners;
  const Vec3f areas{dot(cross(b, c), unitNormal), dot(cross(c, a), unitNormal), dot(cross(a, b), unitNormal)};
  if (areas.x > 0 && areas.y > 0 && areas.z > 0) return areas / (areas.x + areas.y + areas.z);
  const auto along = [](const Vec3f& from, const Vec3f& to) {
    return clampTo(dot(from, from - to) / squaredLength(from - to), 0.0F, 1.0F);
  };
  const Vec3f t{along(a, b), along(b, c), along(c, a)};
  return std::ranges::min(std::array{Vec3f{1 - t.x, t.x, 0}, Vec3f{0, 1 - t.y, t.y}, Vec3f{t.z, 0, 1 - t.z}}, {},
                          [&](const Vec3f& weights) { return squaredLength(blend(corners, weights)); });
}

}  // namespace

struct FaceBvh::Search {
  FaceQuery query;
  PointOnFace best{};
  float cost = INFINITY;  // a squared distance

  [[nodiscard]] float costOf(const Box& box) const { return squaredLength(box.nearestTo(query.point) - query.point); }

  void consider(const HostMesh& mesh, uint32_t face) {
    std::array<Vec3f, 3> corners = mesh.cornersOf(face);
    Box box = Box::empty();
    for (const Vec3f& corner : corners) box.include(corner);
    if (costOf(box) >= cost) return;
    for (Vec3f& corner : corners) corner = corner - query.point;
    const Vec3f normal = normalized(areaNormalOf(corners));
    const Vec3f weights = weightsNearestOrigin(corners, normal);
    const float own = square(norm(blend(corners, weights)) + (dot(normal, query.normal) < 0 ? query.penalty : 0));
    if (own >= cost) return;
    cost = own;
    best = {face, weights};
  }
};

FaceBvh::FaceBvh(const HostMesh& mesh) : mesh_(mesh), faces_(mesh.faces.size()) {
  std::iota(faces_.begin(), faces_.end(), 0);
  std::vector<Vec3f> centres(faces_.size());
  for (const uint32_t face : faces_) centres[face] = mesh.centreOf(face);
  build(0, faces_.size(), centres);
}

void FaceBvh::build(uint32_t first, uint32_t count, std::span<const Vec3f> centres) {
  const std::span faces = std::span(faces_).subspan(first, count);
  Box box = Box::empty();
  for (const uint32_t face : faces) {
    for (const Vec3f& corner : mesh_.cornersOf(face)) box.include(corner);
  }
  const size_t own = nodes_.size();
  nodes_.push_back({box, first, count, 0});
  // Ties go by index and leaves are sorted, so the tree does not depend on how nth_element works.
  if (count <= kFacesPerLeaf) {
    std::ranges::sort(faces);
    return;
  }
  const Vec3f extent = box.high - box.low;
  const int axis = std::ranges::max(std::array{0, 1, 2}, {}, [&](int i) { return extent[i]; });
  std::ranges::nth_element(faces, faces.begin() + count / 2, {},
                           [&](uint32_t face) { return std::pair(centres[face][axis], face); });
  build(first, count / 2, centres);
  nodes_[own].upper = nodes_.size();
  build(first + count / 2, count - count / 2, centres);
}

void FaceBvh::descend(uint32_t node, Search& search) const {
  const Node& at = nodes_[node];
  if (at.upper == 0) {
    for (uint32_t i = at.first; i < at.first + at.count; ++i) search.consider(mesh_, faces_[i]);
    return;
  }
  std::pair nearer(search.costOf(nodes_[node + 1].box), node + 1);
  std::pair farther(search.costOf(nodes_[at.upper].box), at.upper);
  if (farther.first < nearer.first) std::swap(nearer, farther);
  if (nearer.first < search.cost) descend(nearer.second, search);
  if (farther.first < search.cost) descend(farther.second, search);
}

PointOnFace FaceBvh::nearest(const FaceQuery& query, uint32_t hint) const {
  Search search{query};
  search.consider(mesh_, hint);
  descend(0, search);
  return search.best;
}

}  // namespace resurface
