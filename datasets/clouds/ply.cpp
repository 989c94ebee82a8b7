#include "datasets/clouds/ply.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace resurface {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kStart = "ply\nformat binary_little_endian 1.0\n";
constexpr std::string_view kNormal = "property float nx\nproperty float ny\nproperty float nz\n";
constexpr std::string_view kColour = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

template <class T, class ToRow>
void writeRows(OutputFile& file, const Buffer<T>& items, const ToRow& toRow) {
  std::vector<std::invoke_result_t<ToRow, T>> rows;
  forEachChunk(items, [&](std::span<const T> chunk) {
    rows.resize(chunk.size());
    std::transform(chunk.begin(), chunk.end(), rows.begin(), toRow);
    file.write(bytesOf(std::span(rows)));
  });
}

Rgb opaque(Rgba colour) { return {colour.r, colour.g, colour.b}; }

std::string positionProperties(const Vec3d& origin) {
  return fmt::format("property {0} x\nproperty {0} y\nproperty {0} z\n", norm(origin) == 0 ? "float" : "double");
}

// Writes toRow(position, item) for each item, with `origin` added to the position.
template <class T, class ToRow>
void writeWithOrigin(OutputFile& file, const Buffer<T>& items, const Vec3d& origin, const ToRow& toRow) {
  if (norm(origin) == 0) return writeRows(file, items, [&](const T& item) { return toRow(item.position, item); });
  writeRows(file, items, [&](const T& item) { return toRow(item.position.template as<double>() + origin, item); });
}

}  // namespace

void writePly(const Path& path, const PointCloud& points, const Vec3d& origin) {
  writePly(path, CloudInParts{1, points.size(), [&](size_t /*part*/) { return borrowed(points); }}, origin);
}

void writePly(const Path& path, const Mesh& mesh, const Vec3d& origin) {
  writePly(
      path,
      MeshInParts{1, mesh.vertices.size(), mesh.faces.size(), [&](size_t /*part*/) { return borrowed(mesh.vertices); },
                  [&](size_t /*part*/) { return borrowed(mesh.faces); }},
      origin);
}

void writePly(const Path& path, const CloudInParts& cloud, const Vec3d& origin) {
  OutputFile file(path);
  file.write(fmt::format("{}element vertex {}\n{}{}{}end_header\n", kStart, cloud.pointCount,
                         positionProperties(origin), kNormal, kColour));
  for (size_t part = 0; part < cloud.partCount; ++part) {
    writeWithOrigin(file, *cloud.points(part), origin, [](const auto& position, const Point& point) {
      return packed(position, point.normal, opaque(point.colour));
    });
  }
  file.commit();
}

void writePly(const Path& path, const MeshInParts& mesh, const Vec3d& origin) {
  OutputFile file(path);
  file.write(
      fmt::format("{}element vertex {}\n{}{}element face {}\nproperty list uchar int vertex_indices\nend_header\n",
                  kStart, mesh.vertexCount, positionProperties(origin), kColour, mesh.faceCount));
  for (size_t part = 0; part < mesh.partCount; ++part) {
    writeWithOrigin(file, *mesh.vertices(part), origin,
                    [](const auto& position, const Vertex& vertex) { return packed(position, opaque(vertex.colour)); });
  }
  for (size_t part = 0; part < mesh.partCount; ++part)
    writeRows(file, *mesh.faces(part), [](const Face& face) { return packed(uint8_t{3}, face); });
  file.commit();
}

}  // namespace resurface
