// The textured model as 3D Tiles. Each level is the whole model with a quarter of the next one's faces and texels, cut
// along a quadtree and painted anew.
#include <fmt/core.h>

#include "datasets/meshes/tileset.h"
#include "densify/texture/normals.h"
#include "densify/texture/rebake.h"
#include "densify/texture/simplify.h"
#include "geometry/statistics.h"
#include "pipeline/export/atlases.h"
#include "pipeline/export/georeference.h"

namespace resurface {
namespace {

// Of a usual tile.
constexpr double kTileFaces = 30000;
constexpr double kTileTexels = 2e6;

// The mesh's faces on either side of a line in plan.
std::array<HostMesh, 2> halvesOf(const HostMesh& mesh, int axis, float middle) {
  std::array<HostMesh, 2> halves;
  std::vector<std::array<uint32_t, 2>> numbers(mesh.vertices.size());  // in each half, from 1
  for (size_t i = 0; i < mesh.faces.size(); ++i) {
    const size_t side = mesh.centreOf(i)[axis] < middle ? 0 : 1;
    HostMesh& half = halves.at(side);
    for (uint32_t& corner : half.faces.emplace_back(mesh.faces[i])) {
      uint32_t& number = numbers[corner].at(side);
      if (number == 0) {
        half.vertices.push_back(mesh.vertices[corner]);
        number = half.vertices.size();
      }
      corner = number - 1;
    }
  }
  return halves;
}

Box boxRound(const HostMesh& mesh) {
  Box box = Box::empty();
  for (const Vertex& vertex : mesh.vertices) box.include(vertex.position);
  return box;
}

// A tile's own mesh, and then those of each finer level within it.
using Levels = std::vector<HostMesh>;

// At the median of the finest faces, across the longer side, so that tiles weigh alike in a site of any shape.
std::array<Levels, 2> halvesOf(std::span<const HostMesh> levels) {
  const HostMesh& finest = levels.back();
  const Box box = boxRound(finest);
  const Vec3f size = box.high - box.low;
  const int axis = std::ranges::max(std::array{0, 1, 2}, {}, [&](int k) { return size[k]; });
  std::vector<float> places{0};
  for (size_t i = 0; i < finest.faces.size(); ++i) places.push_back(finest.centreOf(i)[axis]);
  const float middle = median(places);
  std::array<Levels, 2> halves;
  for (const HostMesh& mesh : levels) {
    auto [low, high] = halvesOf(mesh, axis, middle);
    halves[0].push_back(std::move(low));
    halves[1].push_back(std::move(high));
  }
  return halves;
}

class TileWriter {
 public:
  TileWriter(const ExportJob& job, const FineSurface& fine, size_t leaves)
      : folder_(job.output), fine_(fine), progress_(job.console.progressOf("tiles")), total_((4 * leaves - 1) / 3) {}

  TileNode write(const Levels& levels, const std::string& name) {
    TileNode node = writeOwn(levels[0], levels.size() - 1, name);
    if (levels.size() == 1) return node;
    for (const Levels& half : halvesOf(std::span(levels).subspan(1))) {
      for (const Levels& quarter : halvesOf(half)) {
        TileNode child = write(quarter, name + std::to_string(node.children.size()));
        if (child.file.empty() && child.children.empty()) continue;
        node.box.include(child.box.low);
        node.box.include(child.box.high);
        node.geometricError = greater(node.geometricError, 1.5 * child.geometricError);
        node.children.push_back(std::move(child));
      }
    }
    // One with nothing to draw must give way to its children at once.
    if (node.file.empty() && !node.children.empty()) node.geometricError += norm(node.box.high - node.box.low);
    return node;
  }

  [[nodiscard]] size_t count() const { return count_; }

 private:
  TileNode writeOwn(const HostMesh& mesh, size_t finerLevels, const std::string& name) {
    // Viewers refine where the error spans 16 pixels, and a texel should then span two.
    constexpr double kErrorInTexels = 8;
    const CoarseSurface coarse = mesh.faces.empty() ? CoarseSurface{} : unwrapped(fine_, mesh);
    if (coarse.charts.empty()) return {};
    const float resolution = std::ldexp(1.0F, -static_cast<int>(finerLevels));
    TexturedMesh parts;
    for (NormalMappedPart& part : rebake(fine_, coarse, resolution, BakedMaps::Colours))
      parts.push_back({std::move(part.mesh), std::move(part.uvs), std::move(part.atlas)});
    const std::string file = name + ".glb";
    writeFile(folder_ / file, encodeGlb(encodeAtlases(std::move(parts)), {0, 0, 1}));
    progress_(++count_, total_);
    const double texel = 1 / greater(median(coarse.densities) * resolution, 1e-6F);
    return {file, boxRound(mesh), finerLevels == 0 ? 0 : kErrorInTexels * texel};
  }

  Path folder_;
  const FineSurface& fine_;
  Progress progress_;
  size_t total_;
  size_t count_ = 0;
};

// The way from the tiles' frame onto the globe, which over one site is affine.
std::pair<Mat3d, Vec3d> placeOnGlobe(ExportJob& job, const Mat3d& upright) {
  constexpr double kReach = 100;
  const WorldFrame frame = job.run.worldFrame();
  if (!frame.geodeticOrigin &&
      (frame.coordinateSystem != WorldFrame::CoordinateSystem::Given || job.run.report().crs.empty())) {
    job.console.line("warning: the model is not placed on the Earth, so the tiles are not on the globe.");
    job.useLocalOrigin();
    job.rotation = upright;
    return {Mat3d::identity(), {}};
  }
  ExportRequest geocentric = job.request;
  geocentric.crs = "EPSG:4978";
  ExportJob placing{job.run, geocentric, job.format, job.output, true, job.scale, job.console};
  const Vec3d origin = frame.localOrigin * job.scale;
  std::array probes{origin, origin + upright.x * kReach, origin + upright.y * kReach, origin + upright.z * kReach};
  enterCoordinateSystem(placing).value().apply(probes);
  job.coordinateSystem = placing.coordinateSystem;
  job.datumAccuracy = placing.datumAccuracy;
  job.heights = placing.heights;
  return {Mat3d{probes[1] - probes[0], probes[2] - probes[0], probes[3] - probes[0]}.transposed() * (1 / kReach),
          probes[0]};
}

}  // namespace

std::string exportTiles(ExportJob& job) {
  const Vec3d up = job.run.worldFrame().up;
  const Mat3d upright = rotationToZUp(up);
  TexturedMesh parts = decodeAtlases(readGlb(job.run.product("model.glb"), up));
  const auto [axes, origin] = placeOnGlobe(job, upright);
  HostMesh shape;
  double texels = 0;
  for (TexturedPart& part : parts) {
    for (Vertex& vertex : part.mesh.vertices)
      vertex.position = (upright * vertex.position.as<double>() * job.scale).as<float>();
    appendMesh(shape, part.mesh);
    texels += static_cast<double>(part.atlas.pixels.size()) / 2;  // the rest is padding
  }
  const double wanted = greater(static_cast<double>(shape.faces.size()) / kTileFaces, texels / kTileTexels);
  const FineSurface fine(std::move(shape), std::move(parts));
  Levels levels{fine.weldedMesh()};
  size_t leaves = 1;
  for (; static_cast<double>(leaves) < wanted; leaves *= 4)
    levels.insert(levels.begin(), simplify(levels[0], levels[0].faces.size() / 4 + 100));
  TileWriter writer(job, fine, leaves);
  writeFile(job.output / "tileset.json", encodeTileset(writer.write(levels, "tile"), axes, origin));
  return fmt::format("{} tiles in {} levels of detail", writer.count(), levels.size());
}

}  // namespace resurface
