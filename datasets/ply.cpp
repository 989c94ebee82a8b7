#include "datasets/ply.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace resurface {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kStart = "ply\nformat binary_little_endian 1.0\n";
constexpr std::string_view kPosition = "property float x\nproperty float y\nproperty float z\n";
constexpr std::string_view kNormal = "property float nx\nproperty float ny\nproperty float nz\n";
constexpr std::string_view kColour = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

template <class... Fields>
auto packed(const Fields&... fields) {
  std::array<char, (sizeof(Fields) + ...)> row{};
  char* next = row.data();
  ((memcpy(next, &fields, sizeof(fields)), next += sizeof(fields)), ...);
  return row;
}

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

}  // namespace

void writePly(const Path& path, const PointCloud& points) {
  OutputFile file(path);
  file.write(
      fmt::format("{}element vertex {}\n{}{}{}end_header\n", kStart, points.size(), kPosition, kNormal, kColour));
  writeRows(file, points,
            [](const Point& point) { return packed(point.position, point.normal, opaque(point.colour)); });
  file.commit();
}

void writePly(const Path& path, const Mesh& mesh) {
  OutputFile file(path);
  file.write(
      fmt::format("{}element vertex {}\n{}{}element face {}\nproperty list uchar int vertex_indices\nend_header\n",
                  kStart, mesh.vertices.size(), kPosition, kColour, mesh.faces.size()));
  writeRows(file, mesh.vertices, [](const Vertex& vertex) { return packed(vertex.position, opaque(vertex.colour)); });
  writeRows(file, mesh.faces, [](const Face& face) { return packed(uint8_t{3}, face); });
  file.commit();
}

}  // namespace resurface
