#include "densify/texture/rebake.h"

#include <map>

#include "densify/texture/charts.h"
#include "densify/texture/normals.h"
#include "densify/texture/pull_push.h"
#include "densify/texture/simplify.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kChartMargin = 2 * kChartPadding + 2;  // texels that a rectangle is larger than its chart

// The far side of a thin part wins only if the near one is off by half the size of the coarse face.
FaceQuery queryFor(const std::array<Vec3f, 3>& corners) {
  const Vec3f normal = areaNormalOf(corners);
  return {blend(corners, Vec3f{1, 1, 1} / 3), normalized(normal), std::sqrt(norm(normal)) / 2};
}

// The direction on the surface in which only u grows: the one that a viewer derives where a file has no tangents.
Vec3f tangentOf(const PlanarChart& chart, const Vec3f& normal) {
  const Vec3f tangent = cross(chart.up, normal);
  return norm(tangent) > 1e-3F ? normalized(tangent) : chart.right;
}

// Interpolated axes are not quite perpendicular, so this inverts them as they are.
Vec3f inTangentSpace(const Vec3f& direction, const Vec3f& tangent, const Vec3f& normal) {
  const Vec3f local = Mat3f{tangent, cross(normal, tangent), normal}.cofactors() * direction;
  return normalized(Vec3f{local.x, local.y, greater(local.z, 0.05F * norm(local) + 1e-9F)});
}

Rgba paintedTexel(const Vec3f& values) {
  const auto [r, g, b] = toColour(values);
  return {r, g, b, 255};
}

struct ChartOnPage {
  const PlanarChart& chart;
  float scale;  // texels to a unit of length
  PackedRectangles::Place place;

  [[nodiscard]] Vec2f texelOf(const Vec3f& point) const {
    return (chart.project(point) - chart.low) * scale + place.corner.as<float>() + Vec2f{kChartPadding, kChartPadding};
  }
};

// Alpha is 0 where nothing is painted yet.
struct PageCanvas {
  explicit PageCanvas(const Vec2<int>& size)
      : colours(size.x, size.y, Buffer<Rgba>::zeros(Device::Cpu, size_t{1} * size.x * size.y)),
        normals(colours.copyTo(Device::Cpu)) {}

  Image<Rgba> colours, normals;
};

class TexelBaker {
 public:
  TexelBaker(const FineSurface& fine, const CoarseSurface& coarse, float resolution, PageCanvas& canvas)
      : sampler_(fine), coarse_(coarse), filterWidth_(1 / resolution), canvas_(canvas) {}

  void bake(const ChartOnPage& placed) {
    for (const uint32_t face : placed.chart.faces) bakeFace(placed, face);
  }

 private:
  void bakeFace(const ChartOnPage& placed, uint32_t face) {
    const std::array<Vec3f, 3> corners = coarse_.mesh.cornersOf(face);
    std::array<Vec3f, 3> normals{};
    std::array<Vec3f, 3> tangents{};
    std::array<Vec2f, 3> texels{};
    for (int k = 0; k < 3; ++k) {
      normals[k] = coarse_.normals[coarse_.mesh.faces[face][k]];
      tangents[k] = tangentOf(placed.chart, normals[k]);
      texels[k] = placed.texelOf(corners[k]);
    }
    FaceQuery query = queryFor(corners);
    const auto paint = [&](int x, int y, const Vec3f& weights) {
      query.point = blend(corners, weights);
      canvas_.colours.view()(x, y) = paintedTexel(sampler_.colourAt(query, filterWidth_));
      const Vec3f local = inTangentSpace(sampler_.normalAt(query), normalized(blend(tangents, weights)),
                                         normalized(blend(normals, weights)));
      canvas_.normals.view()(x, y) = paintedTexel((local + Vec3f{1, 1, 1}) * 127.5F);
    };
    forEachPixelIn(texels, canvas_.colours.width, canvas_.colours.height, paint);
    // A sliver may hold no texel's centre.
    const Vec3f middle = Vec3f{1, 1, 1} / 3;
    const Vec2<int> at = (blend(texels, middle) + Vec2f{0.5F, 0.5F}).as<int>();
    if (canvas_.colours.view()(at.x, at.y).a == 0) paint(at.x, at.y, middle);
  }

  FineSurface::Sampler sampler_;
  const CoarseSurface& coarse_;
  float filterWidth_;
  PageCanvas& canvas_;
};

void addChartGeometry(const CoarseSurface& coarse, const ChartOnPage& placed, NormalMappedPart& part) {
  const Vec2f size = Vec2<int>{part.atlas.width, part.atlas.height}.as<float>();
  std::map<uint32_t, uint32_t> copies;
  for (const uint32_t face : placed.chart.faces) {
    for (uint32_t& vertex : part.mesh.faces.emplace_back(coarse.mesh.faces[face])) {
      const auto [copy, isNew] = copies.try_emplace(vertex, part.uvs.size());
      if (isNew) {
        const Vec2f at = placed.texelOf(part.mesh.vertices.emplace_back(coarse.mesh.vertices[vertex]).position);
        part.uvs.push_back({(at.x + 0.5F) / size.x, (at.y + 0.5F) / size.y});
        part.tangents.push_back(tangentOf(placed.chart, part.normals.emplace_back(coarse.normals[vertex])));
      }
      vertex = copy->second;
    }
  }
}

NormalMappedPart bakePage(const FineSurface& fine, const CoarseSurface& coarse, float resolution,
                          const std::vector<ChartOnPage>& charts, const Vec2<int>& size) {
  PageCanvas canvas(size);
  gpu::forEachTask(charts.size(), [&](size_t i) { TexelBaker(fine, coarse, resolution, canvas).bake(charts[i]); });
  NormalMappedPart part;
  part.atlas = withGapsFilled(canvas.colours);
  part.normalMap = withGapsFilled(canvas.normals);
  for (const ChartOnPage& placed : charts) addChartGeometry(coarse, placed, part);
  return part;
}

}  // namespace

CoarseSurface coarsen(const FineSurface& fine, size_t faces) {
  // In one step, a smooth mesh would keep only half of the budget.
  return unwrapped(fine, simplify(simplify(fine.weldedMesh(), 2 * faces), faces));
}

CoarseSurface unwrapped(const FineSurface& fine, HostMesh mesh) {
  CoarseSurface coarse;
  coarse.mesh = std::move(mesh);
  coarse.normals = vertexNormals(coarse.mesh);
  coarse.charts = growPlanarCharts(coarse.mesh, coarse.normals);
  // Near parts of a scene keep more texels than far ones, as in the photos.
  coarse.densities = gpu::collect<float>(coarse.charts.size(), [&](size_t i, std::vector<float>& densities) {
    std::vector<float> ofFaces;
    for (const uint32_t face : coarse.charts[i].faces)
      ofFaces.push_back(fine.densityAt(queryFor(coarse.mesh.cornersOf(face))));
    densities.push_back(median(ofFaces));
  });
  for (size_t i = 0; i < coarse.charts.size(); ++i) {
    for (const uint32_t face : coarse.charts[i].faces)
      coarse.texels += square(coarse.densities[i]) * norm(areaNormalOf(coarse.mesh.cornersOf(face))) / 2;
  }
  return coarse;
}

std::vector<NormalMappedPart> rebake(const FineSurface& fine, const CoarseSurface& coarse, float resolution) {
  std::vector<float> scales;
  std::vector<Vec2<int>> sizes;
  for (size_t i = 0; i < coarse.charts.size(); ++i) {
    const Vec2f extent = coarse.charts[i].high - coarse.charts[i].low;
    const float toFillPage = (kLargestPage - kChartMargin) / greater(extent.x, extent.y);
    scales.push_back(lesser(toFillPage, resolution * coarse.densities[i]));
    sizes.push_back((extent * scales[i]).as<int>() + Vec2<int>{kChartMargin, kChartMargin});
  }
  const auto [places, pageSizes] = packRectangles(sizes);
  std::vector<std::vector<ChartOnPage>> pages(pageSizes.size());
  for (size_t i = 0; i < places.size(); ++i) pages[places[i].page].push_back({coarse.charts[i], scales[i], places[i]});
  std::vector<NormalMappedPart> parts;
  for (size_t i = 0; i < pages.size(); ++i) parts.push_back(bakePage(fine, coarse, resolution, pages[i], pageSizes[i]));
  return parts;
}

}  // namespace resurface
