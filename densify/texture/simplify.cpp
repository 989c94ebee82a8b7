#include "densify/texture/simplify.h"

#include <meshoptimizer.h>

#include "densify/texture/blocks.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr size_t kBlockFaces = 40000;  // smaller blocks hold more of the mesh fixed at their borders
constexpr int kMaxRounds = 8;          // the error allowed doubles in each
// However flat it is, a block keeps this much of its share of the budget: one photo must see a face whole.
constexpr double kMinShare = 0.5;

// Some faces of a mesh, with their vertices numbered apart.
class Submesh {
 public:
  Submesh(const std::vector<Vertex>& vertices, const std::vector<Face>& faces) : corners_(3 * faces.size()) {
    const auto* all = reinterpret_cast<const uint32_t*>(faces.data());
    originals_.resize(meshopt_generateVertexRemap(corners_.data(), nullptr, corners_.size(), all, corners_.size(), 4));
    for (size_t i = 0; i < corners_.size(); ++i) originals_[corners_[i]] = all[i];
    for (const uint32_t vertex : originals_) positions_.push_back(vertices[vertex].position);
  }

  void simplify(size_t faces, float distance, unsigned options) {
    const float extent = meshopt_simplifyScale(&positions_[0].x, positions_.size(), sizeof(Vec3f));
    corners_.resize(meshopt_simplify(corners_.data(), corners_.data(), corners_.size(), &positions_[0].x,
                                     positions_.size(), sizeof(Vec3f), lesser(3 * faces, corners_.size()),
                                     lesser(distance / extent, 1.0F), options, nullptr));
  }

  // Vertex clustering ignores topology, so it always reaches the count.
  void cluster(size_t faces) {
    if (corners_.size() <= 3 * faces) return;
    corners_.resize(meshopt_simplifySloppy(corners_.data(), std::vector(corners_).data(), corners_.size(),
                                           &positions_[0].x, positions_.size(), sizeof(Vec3f), 3 * faces, 1, nullptr));
  }

  [[nodiscard]] const std::vector<uint32_t>& originals() const { return originals_; }

  [[nodiscard]] std::vector<Face> faces() const {
    std::vector<Face> faces(corners_.size() / 3);
    for (size_t i = 0; i < corners_.size(); ++i) faces[i / 3][i % 3] = originals_[corners_[i]];
    return faces;
  }

  [[nodiscard]] HostMesh detached(const std::vector<Vertex>& vertices) const {
    HostMesh mesh{{}, std::vector<Face>(corners_.size() / 3)};
    for (const uint32_t vertex : originals_) mesh.vertices.push_back(vertices[vertex]);
    for (size_t i = 0; i < corners_.size(); ++i) mesh.faces[i / 3][i % 3] = corners_[i];
    return mesh;
  }

 private:
  std::vector<uint32_t> corners_;
  std::vector<uint32_t> originals_;
  std::vector<Vec3f> positions_;
};

// Returns the length of one edge at each vertex. That follows the footprint, so far parts are allowed larger errors.
std::vector<float> spacingsOf(const HostMesh& mesh) {
  std::vector<float> spacings(mesh.vertices.size());
  for (const Face& face : mesh.faces) {
    const float length = norm(mesh.vertices[face[0]].position - mesh.vertices[face[1]].position);
    for (const uint32_t vertex : face) spacings[vertex] = length;
  }
  return spacings;
}

// The library works on one thread, so it gets blocks with their borders held.
void simplifyBlocks(HostMesh& mesh, size_t budget, const std::vector<float>& spacings, int round) {
  const std::vector<std::vector<uint32_t>> blocks = splitIntoBlocks(mesh, kBlockFaces, round);
  std::vector<std::vector<Face>> kept(blocks.size());
  gpu::forEachTask(blocks.size(), [&](size_t i) {
    for (const uint32_t face : blocks[i]) kept[i].push_back(mesh.faces[face]);
    Submesh block(mesh.vertices, kept[i]);
    std::vector<float> sample;
    for (const uint32_t vertex : evenSample(block.originals(), 200)) sample.push_back(spacings[vertex]);
    const double share = static_cast<double>(budget) / static_cast<double>(mesh.faces.size());
    block.simplify(static_cast<size_t>((round == 0 ? kMinShare : 1) * share * static_cast<double>(kept[i].size())),
                   0.2F * static_cast<float>(1 << round) * median(sample), meshopt_SimplifyLockBorder);
    kept[i] = block.faces();
  });
  mesh.faces = {};
  for (const std::vector<Face>& faces : kept) mesh.faces.insert(mesh.faces.end(), faces.begin(), faces.end());
}

void thinInBlocks(HostMesh& mesh, size_t budget, size_t enough) {
  if (mesh.faces.size() <= enough) return;
  const std::vector<float> spacings = spacingsOf(mesh);
  for (int round = 0; round < kMaxRounds && mesh.faces.size() > enough; ++round)
    simplifyBlocks(mesh, budget, spacings, round);
}

// The blocks stop above the budget, so that the last pass over the whole mesh chooses where the rest goes.
size_t enoughFor(size_t budget) { return budget + budget / 3 + kBlockFaces; }

HostMesh withoutUnusedVertices(HostMesh mesh) {
  std::vector<Vertex> used(mesh.vertices.size());
  used.resize(meshopt_optimizeVertexFetch(used.data(), reinterpret_cast<uint32_t*>(mesh.faces.data()),
                                          3 * mesh.faces.size(), mesh.vertices.data(), mesh.vertices.size(),
                                          sizeof(Vertex)));
  used.shrink_to_fit();
  return {std::move(used), std::move(mesh.faces)};
}

}  // namespace

HostMesh simplify(HostMesh mesh, size_t budget) {
  thinInBlocks(mesh, budget, enoughFor(budget));
  if (mesh.faces.size() > budget) {
    Submesh whole(mesh.vertices, mesh.faces);
    whole.simplify(budget, INFINITY, 0);
    whole.cluster(budget);
    mesh.faces = whole.faces();
  }
  return withoutUnusedVertices(std::move(mesh));
}

HostMesh thinPiece(HostMesh piece, size_t wholeFaces, size_t budget) {
  if (piece.faces.empty()) return {};
  const size_t faces = piece.faces.size();
  thinInBlocks(piece, budget * faces / wholeFaces, enoughFor(budget) * faces / wholeFaces);
  return withoutUnusedVertices(std::move(piece));
}

HostMesh clusterFaces(const std::vector<Vertex>& vertices, const std::vector<Face>& faces, size_t budget) {
  Submesh part(vertices, faces);
  part.cluster(budget);
  return withoutUnusedVertices(part.detached(vertices));
}

HostMesh joinPieces(size_t count, const ItemSource<HostMesh>& pieces) {
  HostMesh all;
  for (size_t i = 0; i < count; ++i) {
    const Held<HostMesh> piece = pieces(i);
    const auto first = static_cast<uint32_t>(all.vertices.size());
    all.vertices.insert(all.vertices.end(), piece->vertices.begin(), piece->vertices.end());
    for (const Face& face : piece->faces) all.faces.push_back({first + face[0], first + face[1], first + face[2]});
  }
  if (all.faces.empty()) return {};
  auto* corners = reinterpret_cast<uint32_t*>(all.faces.data());
  meshopt_generateShadowIndexBuffer(corners, corners, 3 * all.faces.size(), all.vertices.data(), all.vertices.size(),
                                    sizeof(Vec3f), sizeof(Vertex));
  std::erase_if(all.faces, [](const Face& f) { return f[0] == f[1] || f[1] == f[2] || f[2] == f[0]; });
  return all;
}

}  // namespace resurface
