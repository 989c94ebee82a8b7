#include "densify/texture/rebake.h"

#include <numeric>

#include "densify/atlas/unwrap.h"
#include "densify/texture/charts.h"
#include "densify/texture/normals.h"
#include "densify/texture/pull_push.h"
#include "densify/texture/simplify.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// The far side of a thin part wins only if the near one is off by half the size of the coarse face.
FaceQuery queryFor(const std::array<Vec3f, 3>& corners) {
  const Vec3f normal = areaNormalOf(corners);
  return {blend(corners, Vec3f{1, 1, 1} / 3), normalized(normal), std::sqrt(norm(normal)) / 2};
}

std::vector<float> densitiesOver(const FineSurface& fine, const HostMesh& mesh) {
  return gpu::collect<float>(mesh.faces.size(), [&](size_t face, std::vector<float>& densities) {
    densities.push_back(fine.densityAt(queryFor(mesh.cornersOf(face))));
  });
}

float areaOfFace(const HostMesh& mesh, size_t face) { return norm(areaNormalOf(mesh.cornersOf(face))) / 2; }

// The direction on the surface in which only u grows: the one that a viewer derives where a file has no tangents.
std::vector<Vec3f> tangentsOf(const NormalMappedPart& part) {
  std::vector<Vec3f> tangents(part.uvs.size());
  for (size_t face = 0; face < part.mesh.faces.size(); ++face) {
    const auto [a, b, c] = part.mesh.cornersOf(face);
    const auto [u, v, w] = atCorners(part.uvs, part.mesh.faces[face]);
    const Vec3f along = normalized((c - a) * (v.y - u.y) - (b - a) * (w.y - u.y)) * areaOfFace(part.mesh, face);
    for (const uint32_t vertex : part.mesh.faces[face]) tangents[vertex] += along;
  }
  for (size_t vertex = 0; vertex < tangents.size(); ++vertex) {
    const Vec3f& normal = part.normals[vertex];
    Vec3f across = cross(normal, normalized(tangents[vertex]));
    if (!(norm(across) > 1e-3F)) across = cross(normal, magnitude(normal.x) < 0.5F ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0});
    tangents[vertex] = normalized(cross(across, normal));
  }
  return tangents;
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

// Paints the maps of one part, and its normal map only if it has tangents. Alpha is 0 where nothing is painted yet.
class TexelBaker {
 public:
  TexelBaker(const FineSurface& fine, NormalMappedPart& part, const Vec2<int>& size)
      : fine_(fine),
        part_(part),
        colours_(size.x, size.y, Buffer<Rgba>::zeros(Device::Cpu, size_t{1} * size.x * size.y)),
        normals_(part.tangents.empty() ? Image<Rgba>{} : colours_.copyTo(Device::Cpu)) {}

  // Faces may share texels, so the tasks take bands of rows.
  void bake() {
    std::vector<std::vector<uint32_t>> bands((colours_.height - 1) / kBandRows + 1);
    for (uint32_t face = 0; face < part_.mesh.faces.size(); ++face) {
      const auto [a, b, c] = texelsOf(face, 0);
      const auto [top, bottom] = std::minmax({a.y, b.y, c.y});
      const auto bandOf = [&](float y) { return clampTo(static_cast<int>(y), 0, colours_.height - 1) / kBandRows; };
      for (int band = bandOf(top); band <= bandOf(bottom + 1); ++band) bands[band].push_back(face);
    }
    gpu::forEachTask(bands.size(), [&](size_t band) {
      FineSurface::Sampler sampler(fine_);
      for (const uint32_t face : bands[band]) bakeFace(face, static_cast<int>(band) * kBandRows, sampler);
    });
    part_.atlas = withGapsFilled(colours_);
    if (!part_.tangents.empty()) part_.normalMap = withGapsFilled(normals_);
  }

 private:
  static constexpr int kBandRows = 64;

  [[nodiscard]] std::array<Vec2f, 3> texelsOf(uint32_t face, int firstRow) const {
    const Vec2f size = Vec2<int>{colours_.width, colours_.height}.as<float>();
    std::array<Vec2f, 3> texels = atCorners(part_.uvs, part_.mesh.faces[face]);
    for (Vec2f& at : texels) at = {at.x * size.x - 0.5F, at.y * size.y - 0.5F - static_cast<float>(firstRow)};
    return texels;
  }

  void bakeFace(uint32_t face, int firstRow, FineSurface::Sampler& sampler) {
    const std::array<Vec3f, 3> corners = part_.mesh.cornersOf(face);
    const std::array<Vec2f, 3> texels = texelsOf(face, firstRow);
    FaceQuery query = queryFor(corners);
    const float ownTexels = greater(magnitude(ProjectedFace{texels, {}}.area()), 1e-6F);
    const float filterWidth =
        greater(fine_.densityAt(query) * std::sqrt(areaOfFace(part_.mesh, face) / ownTexels), 0.1F);
    const auto paint = [&](int x, int y, const Vec3f& weights) {
      query.point = blend(corners, weights);
      colours_.view()(x, firstRow + y) = paintedTexel(sampler.colourAt(query, filterWidth));
      if (part_.tangents.empty()) return;
      const auto blended = [&](const std::vector<Vec3f>& axes) {
        return normalized(blend(atCorners(axes, part_.mesh.faces[face]), weights));
      };
      const Vec3f local = inTangentSpace(sampler.normalAt(query), blended(part_.tangents), blended(part_.normals));
      normals_.view()(x, firstRow + y) = paintedTexel((local + Vec3f{1, 1, 1}) * 127.5F);
    };
    const int rows = lesser(kBandRows, colours_.height - firstRow);
    forEachPixelIn(texels, colours_.width, rows, paint);
    // A sliver may hold no texel's centre.
    const Vec3f middle = Vec3f{1, 1, 1} / 3;
    const Vec2<int> at{roundToInt(blend(texels, middle).x), roundToInt(blend(texels, middle).y)};
    const bool isInBand = at.x >= 0 && at.x < colours_.width && at.y >= 0 && at.y < rows;
    if (isInBand && colours_.view()(at.x, firstRow + at.y).a == 0) paint(at.x, at.y, middle);
  }

  const FineSurface& fine_;
  NormalMappedPart& part_;
  Image<Rgba> colours_, normals_;
};

std::vector<NormalMappedPart> bakePages(const FineSurface& fine, const CoarseSurface& coarse,
                                        const PackedCharts& packed, BakedMaps maps) {
  const std::vector<Vec3f> normals = vertexNormals(coarse.mesh);
  std::vector<NormalMappedPart> parts(packed.pageSizes.size());
  for (size_t i = 0; i < coarse.charts.size(); ++i) {
    const UvChart& chart = coarse.charts[i];
    const PackedCharts::Place& place = packed.places[i];
    NormalMappedPart& part = parts[place.page];
    const Vec2f size = packed.pageSizes[place.page].as<float>();
    const auto first = static_cast<uint32_t>(part.uvs.size());
    for (const auto& [a, b, c] : chart.corners) part.mesh.faces.push_back({first + a, first + b, first + c});
    for (size_t vertex = 0; vertex < chart.vertices.size(); ++vertex) {
      const Vec2f at = place(chart.places[vertex]);
      part.uvs.push_back({at.x / size.x, at.y / size.y});
      part.mesh.vertices.push_back(coarse.mesh.vertices[chart.vertices[vertex]]);
      part.normals.push_back(normals[chart.vertices[vertex]]);
    }
  }
  for (size_t page = 0; page < parts.size(); ++page) {
    if (maps == BakedMaps::ColoursAndNormals) parts[page].tangents = tangentsOf(parts[page]);
    TexelBaker(fine, parts[page], packed.pageSizes[page]).bake();
  }
  return parts;
}

// The median by area.
float usualDensityOf(const CoarseSurface& coarse) {
  std::vector<std::pair<float, float>> charts(coarse.charts.size());
  double rest = 0;
  for (size_t i = 0; i < charts.size(); ++i) {
    charts[i] = {coarse.densities[i], coarse.charts[i].area};
    rest += charts[i].second / 2;
  }
  std::ranges::sort(charts);
  for (const auto& [density, area] : charts) {
    if ((rest -= area) <= 0) return density;
  }
  return charts.back().first;
}

}  // namespace

CoarseSurface coarsen(const FineSurface& fine, size_t faces) {
  // In one step, a smooth mesh would keep only half of the budget.
  return unwrapped(fine, simplify(simplify(fine.weldedMesh(), 2 * faces), faces));
}

// Near parts of a scene keep more texels than far ones, as in the photos.
CoarseSurface unwrapped(const FineSurface& fine, HostMesh mesh) {
  const std::vector<float> densities = densitiesOver(fine, mesh);
  CoarseSurface coarse;
  coarse.charts = unwrap(mesh, densities);
  for (const UvChart& chart : coarse.charts) {
    double texels = 0;
    for (const uint32_t face : chart.faces) texels += square(densities[face]) * areaOfFace(mesh, face);
    coarse.densities.push_back(chart.area > 0 ? static_cast<float>(std::sqrt(texels / chart.area)) : 0);
    coarse.texels += texels;
  }
  coarse.mesh = std::move(mesh);
  return coarse;
}

std::vector<NormalMappedPart> rebake(const FineSurface& fine, const CoarseSurface& coarse, float resolution,
                                     BakedMaps maps) {
  std::vector<float> scales = coarse.densities;
  for (float& scale : scales) scale *= resolution;
  return bakePages(fine, coarse, packIntoPages(coarse.charts, scales), maps);
}

std::optional<NormalMappedPart> rebakeIntoSquare(const FineSurface& fine, const CoarseSurface& coarse, int side,
                                                 BakedMaps maps) {
  std::vector<float> scales = coarse.densities;
  for (const float usual = usualDensityOf(coarse); float& scale : scales) scale = greater(scale, usual);
  const std::optional<PackedCharts> packed = packIntoSquare(coarse.charts, scales, side);
  if (!packed) return std::nullopt;
  return std::move(bakePages(fine, coarse, *packed, maps).front());
}

int atlasSideFor(double texels) {
  int side = 256;
  while (side < 8192 && 0.7 * square(1.0 * side) < texels) side *= 2;
  return side;
}

void bakeColours(const FineSurface& fine, TexturedPart& part) {
  const std::vector<float> densities = densitiesOver(fine, part.mesh);
  double texels = 0;
  double covered = 0;
  for (size_t face = 0; face < densities.size(); ++face) {
    texels += square(densities[face]) * areaOfFace(part.mesh, face);
    covered += magnitude(ProjectedFace{atCorners(part.uvs, part.mesh.faces[face]), {}}.area());
  }
  const int side = atlasSideFor(0.7 * texels / clampTo(covered, 0.1, 1.0));
  NormalMappedPart baked{std::move(part), {}, {}, {}};
  TexelBaker(fine, baked, {side, side}).bake();
  part = {std::move(baked.mesh), std::move(baked.uvs), std::move(baked.atlas)};
}

}  // namespace resurface
