#include "densify/surface/pieces.h"

#include <algorithm>
#include <map>
#include <set>

#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr uint32_t kUnused = UINT32_MAX;

using PositionBits = std::array<uint32_t, 3>;
using Edge = std::pair<uint32_t, uint32_t>;

PositionBits positionBitsOf(const Vertex& vertex) { return bitCast<PositionBits>(vertex.position); }

// Numbers the vertices of pieces in turn.
class VertexNumbers {
 public:
  Weld::Joint add(const PieceOutline& outline) {
    std::map<uint32_t, std::pair<Vertex, Vec3f>> onSeam;
    for (size_t i = 0; i < outline.seam.size(); ++i) {
      const SeamEdge& edge = outline.seam[i];
      const auto [start, end] =
          outline.smoothedEnds.empty() ? std::array{edge.start.position, edge.end.position} : outline.smoothedEnds[i];
      onSeam.insert({{edge.from, {edge.start, start}}, {edge.to, {edge.end, end}}});
    }
    Weld::Joint joint{static_cast<uint32_t>(count_), {}};
    for (const auto& [own, vertex] : onSeam) {
      const auto [known, isNew] = known_.insert(
          {positionBitsOf(vertex.first), {static_cast<uint32_t>(count_ + own - joint.shared.size()), vertex.second}});
      if (isNew) continue;
      joint.shared.push_back({own, known->second.number});
      joint.sharedPositions.push_back(known->second.smoothed);
    }
    count_ += outline.vertexCount - joint.shared.size();
    if (count_ > INT32_MAX) {
      throw Error(Error::Kind::OutOfResource,
                  "the mesh has more vertices than a PLY file can number. Raise mesh.cell, or lower --quality.");
    }
    return joint;
  }

  [[nodiscard]] uint32_t of(const Vertex& vertex) const { return known_.at(positionBitsOf(vertex)).number; }
  [[nodiscard]] Vec3f smoothed(const Vertex& vertex) const { return known_.at(positionBitsOf(vertex)).smoothed; }
  [[nodiscard]] uint64_t count() const { return count_; }

 private:
  struct Known {
    uint32_t number;
    Vec3f smoothed;
  };

  std::map<PositionBits, Known> known_;
  uint64_t count_ = 0;
};

// Adds a fan of faces about a new vertex. Every edge of its boundary is a seam edge.
void addCap(std::span<const Vertex> boundary, const VertexNumbers& numbers, HostMesh& caps, PieceOutline& outline) {
  const auto first = static_cast<uint32_t>(caps.vertices.size());
  const auto size = static_cast<uint32_t>(boundary.size());
  Vec3f offset{};
  for (uint32_t i = 0; i < size; ++i) {
    const uint32_t next = (i + 1) % size;
    caps.vertices.push_back({numbers.smoothed(boundary[i]), boundary[i].colour});
    caps.faces.push_back({first + next, first + i, first + size});
    outline.seam.push_back({first + next, first + i, boundary[next], boundary[i]});
    offset += (caps.vertices.back().position - boundary[0].position) / static_cast<float>(size);
  }
  caps.vertices.push_back({boundary[0].position + offset, boundary[0].colour});
}

// Walks along the edges, and puts a cap on each loop as it closes.
PieceOutline closeLoops(std::map<Edge, Vertex> open, const VertexNumbers& numbers, HostMesh& caps) {
  PieceOutline outline;
  while (!open.empty()) {
    std::vector<uint32_t> path;
    std::vector<Vertex> vertices;
    for (auto edge = open.begin(); edge != open.end() && (path.empty() || edge->first.first == path.back());) {
      const auto [from, to] = edge->first;
      if (path.empty()) path.push_back(from);
      vertices.push_back(edge->second);
      open.erase(edge);
      const size_t again = std::ranges::find(path, to) - path.begin();
      if (again < path.size()) {
        addCap(std::span(vertices).subspan(again), numbers, caps, outline);
        vertices.resize(again);
        path.resize(again);
      }
      path.push_back(to);
      edge = open.lower_bound({to, 0});
    }
  }
  outline.vertexCount = caps.vertices.size();
  return outline;
}

}  // namespace

Piece pieceWithin(const Box& tile, const HostMesh& mesh) { return pieceWithin(tile, mesh, mesh.vertices); }

Piece pieceWithin(const Box& tile, const HostMesh& mesh, std::span<const Vertex> smoothed) {
  constexpr uint8_t kOurs = 1;
  constexpr uint8_t kTheirs = 2;
  std::vector<uint8_t> owners(mesh.faces.size());
  std::vector<uint8_t> users(mesh.vertices.size());
  for (size_t face = 0; face < owners.size(); ++face) {
    owners[face] = tile.owns(mesh.centreOf(face)) ? kOurs : kTheirs;
    for (const uint32_t vertex : mesh.faces[face]) users[vertex] |= owners[face];
  }
  Piece piece;
  std::vector<uint32_t> numbers(users.size(), kUnused);
  piece.mesh.vertices.reserve(users.size());
  for (size_t vertex = 0; vertex < users.size(); ++vertex) {
    if ((users[vertex] & kOurs) == 0) continue;
    numbers[vertex] = piece.mesh.vertices.size();
    piece.mesh.vertices.push_back(smoothed[vertex]);
  }
  std::array<std::set<Edge>, 2> nearSeam;
  piece.mesh.faces.reserve(owners.size());
  for (size_t i = 0; i < owners.size(); ++i) {
    const Face& face = mesh.faces[i];
    if (owners[i] == kOurs) piece.mesh.faces.push_back({numbers[face[0]], numbers[face[1]], numbers[face[2]]});
    for (int k = 0; k < 3; ++k) {
      if ((users[face[k]] & users[face[(k + 1) % 3]]) == (kOurs | kTheirs))
        nearSeam.at(owners[i] - 1).emplace(face[k], face[(k + 1) % 3]);
    }
  }
  piece.outline = {
      static_cast<uint32_t>(piece.mesh.vertices.size()), static_cast<uint32_t>(piece.mesh.faces.size()), {}};
  for (const auto& [from, to] : nearSeam[0]) {
    if (!nearSeam[1].contains({to, from})) continue;
    piece.outline.seam.push_back({numbers[from], numbers[to], mesh.vertices[from], mesh.vertices[to]});
    piece.outline.smoothedEnds.push_back({smoothed[from].position, smoothed[to].position});
  }
  return piece;
}

Weld::Weld(size_t pieceCount, const ItemSource<PieceOutline>& outlines) {
  VertexNumbers numbers;
  std::map<Edge, Vertex> open;  // with the vertex that each starts at
  for (size_t piece = 0; piece < pieceCount; ++piece) {
    const Held<PieceOutline> outline = outlines(piece);
    joints.push_back(numbers.add(*outline));
    faceCount += outline->faceCount;
    seamEdges += outline->seam.size();
    for (const SeamEdge& edge : outline->seam) {
      const Edge ends{numbers.of(edge.start), numbers.of(edge.end)};
      if (open.erase({ends.second, ends.first}) == 0 && ends.first != ends.second) open.emplace(ends, edge.start);
    }
  }
  joints.push_back(numbers.add(closeLoops(open, numbers, caps)));
  vertexCount = numbers.count();
  faceCount += caps.faces.size();
  openSeamEdges = open.size() - caps.faces.size();
}

std::vector<Vertex> Weld::verticesOf(size_t piece, const HostMesh& mesh) const {
  std::vector<Vertex> vertices;
  vertices.reserve(mesh.vertices.size());
  auto next = mesh.vertices.begin();
  for (const SharedVertex& shared : joints[piece].shared) {
    vertices.insert(vertices.end(), next, mesh.vertices.begin() + shared.own);
    next = mesh.vertices.begin() + shared.own + 1;
  }
  vertices.insert(vertices.end(), next, mesh.vertices.end());
  return vertices;
}

std::vector<Face> Weld::facesOf(size_t piece, const HostMesh& mesh) const {
  std::vector<uint32_t> numbers(mesh.vertices.size(), kUnused);
  for (const auto& [own, whole] : joints[piece].shared) numbers[own] = whole;
  uint32_t next = joints[piece].firstVertex;
  for (uint32_t& number : numbers) number = number == kUnused ? next++ : number;
  std::vector<Face> faces = mesh.faces;
  for (Face& face : faces) face = {numbers[face[0]], numbers[face[1]], numbers[face[2]]};
  return faces;
}

HostMesh Weld::aligned(size_t piece, HostMesh mesh) const {
  const Joint& joint = joints[piece];
  for (size_t i = 0; i < joint.sharedPositions.size(); ++i)
    mesh.vertices[joint.shared[i].own].position = joint.sharedPositions[i];
  return mesh;
}

HostMesh Weld::whole(const ItemSource<Piece>& pieces) const {
  HostMesh all;
  const auto append = [&](size_t piece, const HostMesh& mesh) {
    std::ranges::copy(verticesOf(piece, mesh), std::back_inserter(all.vertices));
    std::ranges::copy(facesOf(piece, mesh), std::back_inserter(all.faces));
  };
  for (size_t piece = 0; piece + 1 < joints.size(); ++piece) append(piece, pieces(piece)->mesh);
  append(joints.size() - 1, caps);
  return all;
}

}  // namespace resurface
