#include "densify/surface/holes.h"

#include <algorithm>

#include "densify/surface/corner_lists.h"
#include "densify/surface/holes_math.h"

namespace resurface {
namespace {

using Boundary = std::vector<kernels::OpenEdge>;

// One open edge leaves each vertex of a boundary.
std::vector<Boundary> boundariesOf(const Mesh& mesh) {
  const Device device = mesh.vertices.device();
  Buffer<uint32_t> flags(device, 3 * mesh.faces.size());
  gpu::forEach(device, flags.size(), kernels::FlagOpenEdges{CornerLists(mesh).view(), flags.data()});
  const Buffer<uint32_t> corners = gpu::indicesOf(std::move(flags));
  Buffer<kernels::OpenEdge> described(device, corners.size());
  gpu::forEach(device, corners.size(),
               kernels::DescribeOpenEdges{mesh.vertices.data(), mesh.faces.data(), corners.data(), described.data()});
  std::vector<kernels::OpenEdge> edges = described.download();
  std::ranges::stable_sort(edges, {}, &kernels::OpenEdge::from);
  std::vector<Boundary> boundaries;
  std::vector<bool> isTaken(edges.size());
  for (size_t first = 0; first < edges.size(); ++first) {
    if (!isTaken[first]) boundaries.emplace_back();
    for (size_t at = first; at < edges.size() && !isTaken[at];) {
      isTaken[at] = true;
      boundaries.back().push_back(edges[at]);
      at = std::ranges::lower_bound(edges, edges[at].to, {}, &kernels::OpenEdge::from) - edges.begin();
    }
  }
  return boundaries;
}

kernels::Cap capFor(const Boundary& boundary) {
  const auto count = static_cast<float>(boundary.size());
  Vec3f offset{};
  for (const kernels::OpenEdge& edge : boundary) offset += (edge.start.position - boundary[0].start.position) / count;
  kernels::Cap cap{{boundary[0].start.position + offset, boundary[0].start.colour}, 0};
  cap.middle.colour.a = 0;  // no point supports it
  for (const kernels::OpenEdge& edge : boundary) cap.radius += norm(edge.start.position - cap.middle.position) / count;
  return cap;
}

// A cap on the outer boundary of a piece would face the other way, and one on a winding boundary would fold.
bool surroundsHole(const Boundary& boundary) {
  const Vec3f middle = capFor(boundary).middle.position;
  Vec3f around{};
  Vec3f cap{};
  float unfolded = 0;
  for (size_t i = 0; i < boundary.size(); ++i) {
    const Vec3f area =
        cross(boundary[(i + 1) % boundary.size()].start.position - middle, boundary[i].start.position - middle);
    around += boundary[i].faceNormal;
    cap += area;
    unfolded += norm(area);
  }
  return dot(cap, around) > 0 && norm(cap) > 0.3F * unfolded;
}

template <class T>
void append(Buffer<T>& buffer, const std::vector<T>& values) {
  const Device device = buffer.device();
  std::vector<Buffer<T>> parts;
  parts.push_back(std::move(buffer));
  parts.push_back(upload(device, values));
  buffer = concatenate(device, std::move(parts));
}

// Ear clipping. A fan folds where the boundary turns away from its middle, so the ear with the shortest diagonal comes
// off until the fan no longer folds.
void clipEars(Boundary& boundary, std::vector<Face>& faces) {
  const auto at = [&](size_t i) { return boundary[i % boundary.size()].start.position; };
  const auto areaOf = [](const Vec3f& a, const Vec3f& b, const Vec3f& c) { return cross(b - a, c - a); };
  Vec3f normal{};
  for (size_t i = 0; i < boundary.size(); ++i) normal += areaOf(at(0), at(i), at(i + 1));
  normal = normalized(normal);
  while (boundary.size() > 3) {
    const Vec3f middle = capFor(boundary).middle.position;
    bool folds = false;
    size_t best = boundary.size();
    float shortest = INFINITY;
    for (size_t i = 0; i < boundary.size(); ++i) {
      folds |= dot(areaOf(middle, at(i), at(i + 1)), normal) < 0;
      const float length = norm(at(i + 2) - at(i));
      if (length >= shortest || dot(areaOf(at(i), at(i + 1), at(i + 2)), normal) <= 0) continue;
      best = i;
      shortest = length;
    }
    if (!folds || best == boundary.size()) return;
    const size_t tip = (best + 1) % boundary.size();
    faces.push_back({boundary[tip].to, boundary[tip].from, boundary[best].from});
    boundary[best].to = boundary[tip].to;
    boundary.erase(boundary.begin() + static_cast<std::ptrdiff_t>(tip));
  }
}

void putCaps(Mesh& mesh, const std::vector<Boundary>& boundaries, std::vector<Face> faces = {}) {
  std::vector<Vertex> middles;
  for (const Boundary& boundary : boundaries) {
    for (const kernels::OpenEdge& edge : boundary)
      faces.push_back({edge.to, edge.from, static_cast<uint32_t>(mesh.vertices.size() + middles.size())});
    middles.push_back(capFor(boundary).middle);
  }
  append(mesh.vertices, middles);
  append(mesh.faces, faces);
}

}  // namespace

void closeHoles(Mesh& mesh, size_t maxEdges, const HeldSights& sights) {
  const Device device = mesh.vertices.device();
  std::vector<Boundary> boundaries = boundariesOf(mesh);
  std::erase_if(boundaries,
                [&](const Boundary& boundary) { return boundary.size() > maxEdges || !surroundsHole(boundary); });
  std::vector<kernels::Cap> caps(boundaries.size());
  std::ranges::transform(boundaries, caps.begin(), capFor);
  const Buffer<kernels::Cap> capsOnDevice = upload(device, caps);
  Buffer<uint8_t> wanted(device, caps.size());
  gpu::forEach(device, caps.size(),
               kernels::JudgeCaps{capsOnDevice.data(), sights.views(), sights.count(), wanted.data()});
  std::vector<Boundary> closed;
  const std::vector<uint8_t> verdicts = wanted.download();
  for (size_t i = 0; i < boundaries.size(); ++i) {
    if (verdicts[i] != 0) closed.push_back(std::move(boundaries[i]));
  }
  std::vector<Face> ears;
  for (Boundary& boundary : closed) clipEars(boundary, ears);
  putCaps(mesh, closed, std::move(ears));
}

void closeAllBoundaries(Mesh& mesh) { putCaps(mesh, boundariesOf(mesh)); }

}  // namespace resurface
