#include "densify/raster/surface_model.h"

#include <bit>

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
  // A hash table with linear probing, from the mesh's vertices to the part's.
  constexpr uint32_t kFree = UINT32_MAX;
  std::vector<std::pair<uint32_t, uint32_t>> slots(std::bit_ceil(4 * faces.size()), {kFree, 0});
  const size_t mask = slots.size() - 1;
  HostMesh part;
  part.faces.reserve(faces.size());
  for (const uint32_t face : faces) {
    for (uint32_t& corner : part.faces.emplace_back(mesh.faces[face])) {
      size_t slot = mixBits(corner) & mask;
      while (slots[slot].first != corner && slots[slot].first != kFree) slot = (slot + 1) & mask;
      if (slots[slot].first == kFree) {
        slots[slot] = {corner, part.vertices.size()};
        part.vertices.push_back(mesh.vertices[corner]);
      }
      corner = slots[slot].second;
    }
  }
  part.vertices.shrink_to_fit();
  return part;
}

}  // namespace

RasterGrid coarseGridOver(const Extent& extent, double groundPixel) {
  constexpr double kMaxCells = 4e6;
  return RasterGrid::covering(extent, greater(8 * groundPixel, std::sqrt(extent.area() / kMaxCells)));
}

SurfaceModel::SurfaceModel(const HostMesh& mesh, const MapFrame& frame, double groundPixel, double widestMouth,
                           float ceiling)
    : frame_(frame), groundPixel_(groundPixel), ceiling_(ceiling) {
  sortIntoBins(mesh);
  const RasterGrid grid = coarseGridOver(extent_, groundPixel);
  coarse_ = {grid, withHolesClosed(topFaces(grid), static_cast<int>(widestMouth / grid.pixel))};
}

void SurfaceModel::sortIntoBins(const HostMesh& mesh) {
  constexpr double kFacesPerBin = 2000;
  constexpr size_t kBatch = 16384;
  std::vector<Vec2d> positions(mesh.vertices.size());
  gpu::forEachTask(positions.size() / kBatch + 1, [&](size_t batch) {
    for (size_t i = batch * kBatch; i < lesser((batch + 1) * kBatch, positions.size()); ++i)
      positions[i] = planOf(frame_.toMap(mesh.vertices[i].position.as<double>()));
  });
  for (const Vec2d& position : positions) extent_.include(position);
  const double side = std::sqrt(extent_.area() * kFacesPerBin / static_cast<double>(mesh.faces.size()));
  const RasterGrid grid = RasterGrid::covering(extent_, greater(side, 8 * groundPixel_));
  std::vector<std::vector<uint32_t>> members(static_cast<size_t>(grid.width) * grid.height);
  // By the faces, since a vertex that none uses may be NaN.
  for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
    const Vec2d& position = positions[mesh.faces[face][0]];
    const Vec2<int> cell = (Vec2d{position.x - grid.corner.x, grid.corner.y - position.y} * (1 / grid.pixel)).as<int>();
    members[lesser(cell.y, grid.height - 1) * grid.width + lesser(cell.x, grid.width - 1)].push_back(face);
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
  // A tile is one task, and a wide grid is shared among the threads.
  const int bandRows = grid.width > 256 ? 48 : 256;
  Image<float> top = filledImage(grid.width, grid.height, NAN);
  gpu::forEachTask((grid.height + bandRows - 1) / bandRows, [&](size_t index) {
    const int firstRow = static_cast<int>(index) * bandRows;
    const RasterGrid band = grid.window(0, firstRow, grid.width, bandRows);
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
                         if (float& kept = top.view()(x, firstRow + y); !(kept >= height) && height <= ceiling_)
                           kept = height;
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
