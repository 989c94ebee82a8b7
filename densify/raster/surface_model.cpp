#include "densify/raster/surface_model.h"

#include "densify/raster/inpainting.h"
#include "densify/texture/raster.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// False if all the box's corners lie beyond one side of the camera's frustum.
bool mayBeSeen(const Box& box, const Pinhole& camera) {
  std::array<bool, 4> isAnyWithin{};
  for (int k = 0; k < 8; ++k) {
    const Vec3f local = camera.toCamera(Vec3f{(k % 2 == 0 ? box.low : box.high).x,
                                              (k / 2 % 2 == 0 ? box.low : box.high).y, (k < 4 ? box.low : box.high).z});
    const Vec2f scaled{local.x * camera.fx + local.z * camera.cx, local.y * camera.fy + local.z * camera.cy};
    isAnyWithin[0] |= scaled.x >= 0;
    isAnyWithin[1] |= scaled.y >= 0;
    isAnyWithin[2] |= scaled.x <= local.z * static_cast<float>(camera.width);
    isAnyWithin[3] |= scaled.y <= local.z * static_cast<float>(camera.height);
  }
  return std::ranges::count(isAnyWithin, false) == 0;
}

HostMesh partOf(const HostMesh& mesh, std::span<const uint32_t> faces) {
  std::vector<uint32_t> used;
  for (const uint32_t face : faces) used.insert(used.end(), mesh.faces[face].begin(), mesh.faces[face].end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  HostMesh part;
  part.vertices.reserve(used.size());
  part.faces.reserve(faces.size());
  for (const uint32_t vertex : used) part.vertices.push_back(mesh.vertices[vertex]);
  for (const uint32_t face : faces) {
    for (uint32_t& corner : part.faces.emplace_back(mesh.faces[face]))
      corner = std::ranges::lower_bound(used, corner) - used.begin();
  }
  return part;
}

}  // namespace

RasterGrid coarseGridOver(const Extent& extent, double groundPixel) {
  constexpr double kMostCells = 4e6;
  return RasterGrid::covering(extent, greater(8 * groundPixel, std::sqrt(extent.area() / kMostCells)));
}

SurfaceModel::SurfaceModel(const HostMesh& mesh, const MapFrame& frame, double groundPixel, double widestMouth)
    : frame_(frame), groundPixel_(groundPixel) {
  sortIntoBins(mesh);
  const RasterGrid grid = coarseGridOver(extent_, groundPixel);
  coarse_ = {grid, withHolesClosed(topFaces(grid), static_cast<int>(widestMouth / grid.pixel))};
}

void SurfaceModel::sortIntoBins(const HostMesh& mesh) {
  constexpr double kFacesPerBin = 2000;
  const auto positions = gpu::collect<Vec2d>(mesh.vertices.size(), [&](size_t i, std::vector<Vec2d>& found) {
    found.push_back(planOf(frame_.toMap(mesh.vertices[i].position.as<double>())));
  });
  for (const Face& face : mesh.faces) {
    for (const uint32_t corner : face) extent_.include(positions[corner]);
  }
  const double side = std::sqrt(extent_.area() * kFacesPerBin / static_cast<double>(mesh.faces.size()));
  const RasterGrid grid = RasterGrid::covering(extent_, greater(side, 8 * groundPixel_));
  std::vector<std::vector<uint32_t>> members(static_cast<size_t>(grid.width) * grid.height);
  const ImageView<std::vector<uint32_t>> byCell{members.data(), grid.width, grid.height};
  for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
    const Vec2f at = grid.pixelAt(positions[mesh.faces[face][0]]);
    byCell.clamped(roundToInt(at.x), roundToInt(at.y)).push_back(face);
  }
  std::erase_if(members, [](const std::vector<uint32_t>& faces) { return faces.empty(); });
  bins_.resize(members.size());
  gpu::forEachTask(bins_.size(), [&](size_t i) {
    Bin& bin = bins_[i];
    bin.mesh = partOf(mesh, members[i]);
    for (const Vertex& vertex : bin.mesh.vertices) {
      bin.box.include(vertex.position);
      bin.extent.include(planOf(frame_.toMap(vertex.position.as<double>())));
    }
  });
}

Image<float> SurfaceModel::topFaces(const RasterGrid& grid) const {
  constexpr int kBandRows = 256;
  Image<float> top = filledImage(grid.width, grid.height, NAN);
  gpu::forEachTask((grid.height + kBandRows - 1) / kBandRows, [&](size_t index) {
    const int firstRow = static_cast<int>(index) * kBandRows;
    const RasterGrid band = grid.window(0, firstRow, grid.width, kBandRows);
    std::vector<Vec2f> pixels;
    std::vector<float> heights;
    for (const Bin& bin : bins_) {
      if (!bin.extent.meets(band.extent())) continue;
      pixels.clear();
      heights.clear();
      for (const Vertex& vertex : bin.mesh.vertices) {
        const Vec3d onMap = frame_.toMap(vertex.position.as<double>());
        pixels.push_back(band.pixelAt(planOf(onMap)));
        heights.push_back(static_cast<float>(onMap.z));
      }
      for (const Face& face : bin.mesh.faces) {
        const float base = heights[face[0]];
        const Vec3f rises{0, heights[face[1]] - base, heights[face[2]] - base};
        forEachPixelIn({pixels[face[0]], pixels[face[1]], pixels[face[2]]}, band.width, band.height,
                       [&](int x, int y, const Vec3f& weights) {
                         const float height = base + dot(weights, rises);
                         if (float& kept = top.view()(x, firstRow + y); !(kept >= height)) kept = height;
                       });
      }
    }
  });
  return top;
}

Image<float> SurfaceModel::heights(const RasterGrid& grid) const {
  Image<float> top = topFaces(grid);
  const Extent inner{extent_.low + Vec2d{1, 1} * coarse_.grid.pixel, extent_.high - Vec2d{1, 1} * coarse_.grid.pixel};
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      if (!std::isnan(top.view()(x, y))) continue;
      if (const Vec2d at = grid.centreOf(x, y); inner.meets({at, at})) top.view()(x, y) = coarse_.at(at);
    }
  }
  return top;
}

Image<float> SurfaceModel::inverseDepths(const Pinhole& camera) const {
  Image<float> zBuffer = filledImage(camera.width, camera.height, 0.0F);
  for (const Bin& bin : bins_) {
    if (mayBeSeen(bin.box, camera)) ProjectedMesh(bin.mesh, camera).drawInverseDepths(zBuffer.view());
  }
  return zBuffer;
}

}  // namespace resurface
