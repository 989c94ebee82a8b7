#include "datasets/clouds/ply.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <charconv>
#include <fstream>

#include "gpu/launch/tasks.h"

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

std::string meshHeader(size_t vertices, size_t faces, const Vec3d& origin) {
  return fmt::format(
      "{}element vertex {}\n{}{}property float confidence\nelement face {}\n"
      "property list uchar int vertex_indices\nend_header\n",
      kStart, vertices, positionProperties(origin), kColour, faces);
}

// Calls read(bytes, item) for each item, a block at a time on all threads. Returns false if any call does.
template <class T, class Read>
bool readRows(const Path& path, size_t start, size_t rowBytes, std::vector<T>& items, const Read& read) {
  constexpr size_t kBlockRows = 1 << 16;
  std::atomic<bool> isSound = true;
  gpu::forEachTask(items.size() / kBlockRows + 1, [&](size_t block) {
    const size_t first = block * kBlockRows;
    std::string bytes(lesser(kBlockRows, items.size() - first) * rowBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    bool isRead =
        !file.seekg(static_cast<std::streamoff>(start + first * rowBytes)).read(bytes.data(), std::ssize(bytes)).fail();
    for (size_t i = 0; isRead && i * rowBytes < bytes.size(); ++i)
      isRead = read(&bytes[i * rowBytes], items[first + i]);
    if (!isRead) isSound = false;
  });
  return isSound;
}

template <class T>
T unpacked(const char* bytes) {
  T value;
  memcpy(&value, bytes, sizeof(T));
  return value;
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
  file.write(meshHeader(mesh.vertexCount, mesh.faceCount, origin));
  for (size_t part = 0; part < mesh.partCount; ++part) {
    writeWithOrigin(file, *mesh.vertices(part), origin, [](const auto& position, const Vertex& vertex) {
      return packed(position, opaque(vertex.colour), vertex.colour.a == 0 ? 0.0F : 1.0F);
    });
  }
  for (size_t part = 0; part < mesh.partCount; ++part)
    writeRows(file, *mesh.faces(part), [](const Face& face) { return packed(uint8_t{3}, face); });
  file.commit();
}

std::optional<HostMesh> readWrittenPly(const Path& path, const Vec3d& origin) {
  std::string start(512, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const auto countOf = [&](std::string_view element) {
    uint32_t count = 0;
    if (const size_t at = start.find(element); at != std::string::npos)
      std::from_chars(&start[at + element.size()], &start[start.size()], count);
    return size_t{count};
  };
  const size_t vertices = countOf("element vertex ");
  const size_t faces = countOf("element face ");
  const std::string header = meshHeader(vertices, faces, origin);
  const bool isDouble = norm(origin) != 0;
  const size_t positionBytes = isDouble ? sizeof(Vec3d) : sizeof(Vec3f);
  const size_t vertexBytes = positionBytes + sizeof(Rgb) + sizeof(float);
  const size_t facesStart = header.size() + vertices * vertexBytes;
  if (!start.starts_with(header) || std::filesystem::file_size(path) != facesStart + faces * (1 + sizeof(Face)))
    return std::nullopt;
  HostMesh mesh{std::vector<Vertex>(vertices), std::vector<Face>(faces)};
  const auto readVertex = [&](const char* row, Vertex& vertex) {
    const auto [r, g, b] = unpacked<Rgb>(row + positionBytes);
    vertex = {isDouble ? (unpacked<Vec3d>(row) - origin).as<float>() : unpacked<Vec3f>(row), {r, g, b, 255}};
    return std::isfinite(vertex.position.x + vertex.position.y + vertex.position.z);
  };
  const auto readFace = [&](const char* row, Face& face) {
    face = unpacked<Face>(row + 1);
    return *row == 3 && std::ranges::max(face) < vertices;
  };
  if (readRows(path, header.size(), vertexBytes, mesh.vertices, readVertex) &&
      readRows(path, facesStart, 1 + sizeof(Face), mesh.faces, readFace))
    return mesh;
  return std::nullopt;
}

}  // namespace resurface
