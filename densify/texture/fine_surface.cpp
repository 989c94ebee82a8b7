#include "densify/texture/fine_surface.h"

#include "densify/texture/charts.h"
#include "densify/texture/normals.h"
#include "densify/texture/simplify.h"

namespace resurface {
namespace {

constexpr float kTexelsPerColouredFace = 2;
constexpr size_t kMaxShapeFaces = 3'000'000;  // bounds the memory and the time

// A box filter, whose taps stay within a chart's padding.
Vec3f meanColourAround(const ImageView<const Rgb>& atlas, const Vec2f& at, float width) {
  const float side = lesser(width, 2.0F * kChartPadding);
  const int taps = static_cast<int>(std::ceil(0.67F * side));
  const float step = side / static_cast<float>(taps);
  const Vec2f first = at - Vec2f{0.5F, 0.5F} * (side - step);
  Vec3f sum{};
  for (int y = 0; y < taps; ++y) {
    for (int x = 0; x < taps; ++x) sum += sampleColour(atlas, first + Vec2<int>{x, y}.as<float>() * step);
  }
  return sum / static_cast<float>(square(taps));
}

}  // namespace

FineSurface::Paint::Paint(TexturedMesh parts) {
  for (TexturedPart& part : parts) {
    appendMesh(mesh, part.mesh);
    if (part.uvs.empty()) continue;
    const Vec2f size = Vec2<int>{part.atlas.width, part.atlas.height}.as<float>();
    for (const Vec2f& uv : part.uvs) texels.push_back({uv.x * size.x - 0.5F, uv.y * size.y - 0.5F});
    pages.resize(mesh.faces.size(), atlases.size());
    atlases.push_back(std::move(part.atlas));
  }
}

FineSurface::FineSurface(HostMesh shape, TexturedMesh paint)
    : shape_(shape.faces.size() > kMaxShapeFaces ? simplify(std::move(shape), kMaxShapeFaces) : std::move(shape)),
      normals_(vertexNormals(shape_)),
      paint_(std::move(paint)),
      shapeTree_(shape_),
      paintTree_(paint_.mesh) {}

HostMesh FineSurface::weldedMesh() const {
  return joinPieces(1, [this](size_t /*piece*/) { return borrowed(paint_.mesh); });
}

float FineSurface::densityAt(const FaceQuery& query) const {
  const uint32_t face = paintTree_.nearest(query).face;
  const float area = norm(areaNormalOf(paint_.mesh.cornersOf(face))) / 2;
  const float texels = paint_.atlases.empty()
                           ? kTexelsPerColouredFace
                           : magnitude(ProjectedFace{atCorners(paint_.texels, paint_.mesh.faces[face]), {}}.area());
  return area > 0 ? std::sqrt(texels / area) : 0;
}

Vec3f FineSurface::Sampler::colourAt(const FaceQuery& query, float width) {
  const Paint& paint = surface_.paint_;
  onPaint_ = surface_.paintTree_.nearest(query, onPaint_.face);
  const Face& face = paint.mesh.faces[onPaint_.face];
  if (paint.atlases.empty()) {
    const auto [a, b, c] = atCorners(paint.mesh.vertices, face);
    return blend<Vec3f>({toVector(a.colour), toVector(b.colour), toVector(c.colour)}, onPaint_.weights);
  }
  return meanColourAround(paint.atlases[paint.pages[onPaint_.face]].view(),
                          blend(atCorners(paint.texels, face), onPaint_.weights), width);
}

Vec3f FineSurface::Sampler::normalAt(const FaceQuery& query) {
  onShape_ = surface_.shapeTree_.nearest(query, onShape_.face);
  return normalized(blend(atCorners(surface_.normals_, surface_.shape_.faces[onShape_.face]), onShape_.weights));
}

}  // namespace resurface
