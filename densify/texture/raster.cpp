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
  for (const Vertex& vertex : mesh.vertices) vertices_.push_back(projectVertex(camera, vertex.position));
}

std::optional<ProjectedFace> ProjectedMesh::face(size_t index) const {
  const ProjectedFace projected = ProjectedFace::of(vertices_.data(), mesh_.faces[index]);
  return projected.isCulled(camera_.width, camera_.height) ? std::nullopt : std::optional(projected);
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
