#include "densify/surface/holes.h"

#include <algorithm>

#include "densify/surface/corner_lists.h"
#include "densify/surface/holes_math.h"

namespace resurface {
namespace {

using Rim = std::vector<kernels::OpenEdge>;

// One open edge leaves each vertex of a rim.
std::vector<Rim> rimsOf(const Mesh& mesh) {
  const Device device = mesh.vertices.device();
  Buffer<uint32_t> flags(device, 3 * mesh.faces.size());
  gpu::forEach(device, flags.size(), kernels::FlagOpenEdges{CornerLists(mesh).view(), flags.data()});
  const Buffer<uint32_t> corners = gpu::indicesOf(std::move(flags));
  Buffer<kernels::OpenEdge> described(device, corners.size());
  gpu::forEach(device, corners.size(),
               kernels::DescribeOpenEdges{mesh.vertices.data(), mesh.faces.data(), corners.data(), described.data()});
  std::vector<kernels::OpenEdge> edges = described.download();
  std::ranges::stable_sort(edges, {}, &kernels::OpenEdge::from);
  std::vector<Rim> rims;
  std::vector<bool> isTaken(edges.size());
  for (size_t first = 0; first < edges.size(); ++first) {
    if (!isTaken[first]) rims.emplace_back();
    for (size_t at = first; at < edges.size() && !isTaken[at];) {
      isTaken[at] = true;
      rims.back().push_back(edges[at]);
      at = std::ranges::lower_bound(edges, edges[at].to, {}, &kernels::OpenEdge::from) - edges.begin();
    }
  }
  return rims;
}

kernels::Lid lidFor(const Rim& rim) {
  const auto count = static_cast<float>(rim.size());
  Vec3f offset{};
  for (const kernels::OpenEdge& edge : rim) offset += (edge.start.position - rim[0].start.position) / count;
  kernels::Lid lid{{rim[0].start.position + offset, rim[0].start.colour}, 0};
  lid.middle.colour.a = 0;  // no point supports it
  for (const kernels::OpenEdge& edge : rim) lid.radius += norm(edge.start.position - lid.middle.position) / count;
  return lid;
}

// A lid on the outer rim of a piece would face the other way, and one on a winding rim would fold.
bool surroundsHole(const Rim& rim) {
  const Vec3f middle = lidFor(rim).middle.position;
  Vec3f around{};
  Vec3f lid{};
  float unfolded = 0;
  for (size_t i = 0; i < rim.size(); ++i) {
    const Vec3f area = cross(rim[(i + 1) % rim.size()].start.position - middle, rim[i].start.position - middle);
    around += rim[i].faceNormal;
    lid += area;
    unfolded += norm(area);
  }
  return dot(lid, around) > 0 && norm(lid) > 0.3F * unfolded;
}

template <class T>
void append(Buffer<T>& buffer, const std::vector<T>& values) {
  const Device device = buffer.device();
  std::vector<Buffer<T>> parts;
  parts.push_back(std::move(buffer));
  parts.push_back(upload(device, values));
  buffer = concatenate(device, std::move(parts));
}

// Ear clipping. A fan folds where the rim turns away from its middle, so the ear with the shortest diagonal comes off
// until the fan no longer folds.
void clipEars(Rim& rim, std::vector<Face>& faces) {
  const auto at = [&](size_t i) { return rim[i % rim.size()].start.position; };
  const auto areaOf = [](const Vec3f& a, const Vec3f& b, const Vec3f& c) { return cross(b - a, c - a); };
  Vec3f normal{};
  for (size_t i = 0; i < rim.size(); ++i) normal += areaOf(at(0), at(i), at(i + 1));
  normal = normalized(normal);
  while (rim.size() > 3) {
    const Vec3f middle = lidFor(rim).middle.position;
    bool folds = false;
    size_t best = rim.size();
    float shortest = INFINITY;
    for (size_t i = 0; i < rim.size(); ++i) {
      folds |= dot(areaOf(middle, at(i), at(i + 1)), normal) < 0;
      const float length = norm(at(i + 2) - at(i));
      if (length >= shortest || dot(areaOf(at(i), at(i + 1), at(i + 2)), normal) <= 0) continue;
      best = i;
      shortest = length;
    }
    if (!folds || best == rim.size()) return;
    const size_t tip = (best + 1) % rim.size();
    faces.push_back({rim[tip].to, rim[tip].from, rim[best].from});
    rim[best].to = rim[tip].to;
    rim.erase(rim.begin() + static_cast<std::ptrdiff_t>(tip));
  }
}

void putLids(Mesh& mesh, const std::vector<Rim>& rims, std::vector<Face> faces = {}) {
  std::vector<Vertex> middles;
  for (const Rim& rim : rims) {
    for (const kernels::OpenEdge& edge : rim)
      faces.push_back({edge.to, edge.from, static_cast<uint32_t>(mesh.vertices.size() + middles.size())});
    middles.push_back(lidFor(rim).middle);
  }
  append(mesh.vertices, middles);
  append(mesh.faces, faces);
}

}  // namespace

void closeHoles(Mesh& mesh, size_t maxEdges, const HeldSights& sights) {
  const Device device = mesh.vertices.device();
  std::vector<Rim> rims = rimsOf(mesh);
  std::erase_if(rims, [&](const Rim& rim) { return rim.size() > maxEdges || !surroundsHole(rim); });
  std::vector<kernels::Lid> lids(rims.size());
  std::ranges::transform(rims, lids.begin(), lidFor);
  const Buffer<kernels::Lid> lidsOnDevice = upload(device, lids);
  Buffer<uint8_t> wanted(device, lids.size());
  gpu::forEach(device, lids.size(),
               kernels::JudgeLids{lidsOnDevice.data(), sights.views(), sights.count(), wanted.data()});
  std::vector<Rim> closed;
  const std::vector<uint8_t> verdicts = wanted.download();
  for (size_t i = 0; i < rims.size(); ++i) {
    if (verdicts[i] != 0) closed.push_back(std::move(rims[i]));
  }
  std::vector<Face> ears;
  for (Rim& rim : closed) clipEars(rim, ears);
  putLids(mesh, closed, std::move(ears));
}

void closeAllRims(Mesh& mesh) { putLids(mesh, rimsOf(mesh)); }

}  // namespace resurface
