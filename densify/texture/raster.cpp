#include "densify/texture/raster.h"

namespace resurface {
namespace {

class Canvas {
 public:
  explicit Canvas(const Pinhole& camera)
      : camera_(camera),
        nearest_(size_t{1} * camera.width * camera.height),
        colours_(camera.width, camera.height, Buffer<Rgba>::zeros(Device::Cpu, nearest_.size())) {}

  // Paints each visible pixel with colourAt(face, perspective-correct barycentric weights).
  template <class ColourAt>
  void draw(const HostMesh& mesh, const ColourAt& colourAt) {
    const ProjectedMesh projected(mesh, camera_);
    for (size_t i = 0; i < mesh.faces.size(); ++i) {
      const std::optional<ProjectedFace> face = projected.face(i);
      if (!face) continue;
      forEachPixelIn(face->pixels, camera_.width, camera_.height, [&](int x, int y, const Vec3f& weights) {
        const Vec3f& w = face->inverseDepths;
        const float inverseDepth = dot(weights, w);
        if (inverseDepth <= nearest_[y * camera_.width + x]) return;
        nearest_[y * camera_.width + x] = inverseDepth;
        const auto [r, g, b] =
            toColour(colourAt(mesh.faces[i], Vec3f{weights.x * w.x, weights.y * w.y, weights.z * w.z} / inverseDepth));
        colours_.view()(x, y) = {r, g, b, 255};
      });
    }
  }

  Image<Rgba> take() { return std::move(colours_); }

 private:
  Pinhole camera_;
  std::vector<float> nearest_;
  Image<Rgba> colours_;
};

}  // namespace

ProjectedMesh::ProjectedMesh(const HostMesh& mesh, const Pinhole& camera) : mesh_(mesh), camera_(camera) {
  vertices_.reserve(mesh.vertices.size());
  for (const Vertex& vertex : mesh.vertices) {
    const Vec3f local = camera.toCamera(vertex.position);
    const float w = local.z > 0 ? 1 / local.z : 0;
    vertices_.push_back({local.x * w * camera.fx + camera.cx, local.y * w * camera.fy + camera.cy, w});
  }
}

std::optional<ProjectedFace> ProjectedMesh::face(size_t index) const {
  const Vec3f& a = vertices_[mesh_.faces[index][0]];
  const Vec3f& b = vertices_[mesh_.faces[index][1]];
  const Vec3f& c = vertices_[mesh_.faces[index][2]];
  if (std::min({a.z, b.z, c.z}) == 0 || std::max({a.x, b.x, c.x}) < 0 || std::max({a.y, b.y, c.y}) < 0 ||
      std::min({a.x, b.x, c.x}) > static_cast<float>(camera_.width) ||
      std::min({a.y, b.y, c.y}) > static_cast<float>(camera_.height)) {
    return std::nullopt;
  }
  return ProjectedFace{{{{a.x, a.y}, {b.x, b.y}, {c.x, c.y}}}, {a.z, b.z, c.z}};
}

Image<float> ProjectedMesh::inverseDepths() const {
  Image<float> nearest(Device::Cpu, camera_.width, camera_.height);
  nearest.pixels.fillBytes(0);
  drawInverseDepths(nearest.view());
  return nearest;
}

void ProjectedMesh::drawInverseDepths(const ImageView<float>& view) const {
  for (size_t i = 0; i < mesh_.faces.size(); ++i) {
    const std::optional<ProjectedFace> projected = face(i);
    if (!projected) continue;
    forEachPixelIn(projected->pixels, view.width, view.height, [&](int x, int y, const Vec3f& weights) {
      view(x, y) = greater(view(x, y), dot(weights, projected->inverseDepths));
    });
  }
}

Image<Rgba> renderMesh(const HostMesh& mesh, const Pinhole& camera) {
  Canvas canvas(camera);
  canvas.draw(mesh, [&](const Face& face, const Vec3f& weights) {
    const auto colourAt = [&](int corner) { return toVector(mesh.vertices[face[corner]].colour); };
    return blend<Vec3f>({colourAt(0), colourAt(1), colourAt(2)}, weights);
  });
  return canvas.take();
}

Image<Rgba> renderMesh(const TexturedMesh& parts, const Pinhole& camera) {
  Canvas canvas(camera);
  for (const TexturedPart& part : parts) {
    const Vec2f size = Vec2<int>{part.atlas.width, part.atlas.height}.as<float>();
    canvas.draw(part.mesh, [&](const Face& face, const Vec3f& weights) {
      const auto uv = blend<Vec2f>({part.uvs[face[0]], part.uvs[face[1]], part.uvs[face[2]]}, weights);
      return sampleColour(part.atlas.view(), {uv.x * size.x - 0.5F, uv.y * size.y - 0.5F});
    });
  }
  return canvas.take();
}

}  // namespace resurface
